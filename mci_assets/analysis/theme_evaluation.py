"""A theme's primary model, put beside its baselines and beside chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.core.arrays import Floats
from mci_assets.evaluation.baselines import CONFOUNDS, ConstantLearner, linear_baseline
from mci_assets.evaluation.calibration import calibrate_fold
from mci_assets.evaluation.chance import FEWEST_PERMUTATIONS, shuffled_aucs
from mci_assets.evaluation.comparison import auc_difference
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.subgroups import subgroup_metrics
from mci_assets.evaluation.validation import person_scores, pool, summarise
from mci_assets.evaluation.verdict import Evaluated, Judgement, judge
from mci_assets.store.steps import Step

SHUFFLES = Step("shuffled_aucs", shuffled_aucs)
CALIBRATE_FOLD = Step("fold_calibration", calibrate_fold)
SHUFFLES_PER_CALL = 10
ASSET = "evaluation_reports"


@dataclass(frozen=True)
class Evaluation:
    judgement: Judgement
    baselines: dict[str, Metrics]
    """Each with the primary model's `gain` in AUC over it."""
    subgroups: dict[str, Metrics]
    probabilities: Floats
    """For each recording, its visit's calibrated, out-of-fold probability of MCI."""


def evaluate(run: ThemeRun) -> Evaluation:
    cohort, name = run.training.cohort, run.model_set.primary
    primary = Evaluated(run.model_set.models[name], run.training.inputs, run.results[name])
    baselines = _baselines(run, primary.learner)
    confounds = {name: baselines[name] for name in CONFOUNDS if name in baselines}
    return Evaluation(
        judgement=judge(cohort, primary, confounds, partial(_shuffled, run)),
        baselines={name: b.result.metrics | _gain(run, primary, b) for name, b in baselines.items()},
        subgroups=subgroup_metrics(primary.result.fits, cohort, run.training.traits),
        probabilities=_probabilities(run, primary),
    )


def _baselines(run: ThemeRun, primary: Learner) -> dict[str, Evaluated]:
    nothing = run.training.inputs[[]]
    recipes: dict[str, tuple[Learner, pd.DataFrame]] = {"majority": (ConstantLearner(), nothing)}
    recipes |= {
        name: (linear_baseline(table), table) for name, table in run.training.baseline_inputs().items()
    }
    if any(learner.target == "mmse" for learner in run.model_set.models.values()):
        recipes["mean_mmse"] = ConstantLearner(target="mmse"), nothing
    plan = [(name, *recipe, split) for name, recipe in recipes.items() for split in run.splits_of(primary)]
    fits = run.fit_plan(ASSET, plan)
    return {
        name: Evaluated(learner, inputs, summarise(fits[name], run.training.cohort, learner.target))
        for name, (learner, inputs) in recipes.items()
    }


def _gain(run: ThemeRun, primary: Evaluated, baseline: Evaluated) -> Metrics:
    if baseline.learner.target == "mmse":
        return {}
    cohort = run.training.cohort
    ours, theirs = (person_scores(evaluated.result.fits, cohort) for evaluated in (primary, baseline))
    return auc_difference(cohort.labels[cohort.first_rows], ours, theirs)


def _shuffled(run: ThemeRun, learner: Learner, inputs: pd.DataFrame) -> Sequence[float]:
    numbers = list(range(run.params.evaluation.permutations))
    if len(numbers) < FEWEST_PERMUTATIONS:
        return []
    cohort, folds, seed = run.training.cohort, len(run.splits), run.params.seed
    calls = (
        SHUFFLES(learner, inputs, cohort, folds, seed, numbers[first : first + SHUFFLES_PER_CALL])
        for first in numbers[::SHUFFLES_PER_CALL]
    )
    return [area for stored in run.runner.require(run.asset(ASSET), calls) for area in stored.value]


def _probabilities(run: ThemeRun, primary: Evaluated) -> Floats:
    cohort, (scores, _) = run.training.cohort, pool(primary.result.fits)
    calls = (
        CALIBRATE_FOLD(primary.learner, primary.inputs, cohort, s, scores, run.params.seed)
        for s in run.splits
    )
    means, probabilities = cohort.mean_per_visit(scores)[cohort.visit_of_row], np.empty(len(cohort))
    for split, calibration in zip(run.splits, run.runner.require(run.asset(ASSET), calls), strict=True):
        probabilities[split.test] = calibration.value.probability(means[split.test])
    return probabilities
