"""A theme's primary model, put beside its baselines and beside chance."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mci_assets.analysis.theme_outcomes import ASSET, Outcomes, predict_outcomes
from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.core.arrays import Floats
from mci_assets.evaluation.baselines import ConstantLearner, linear_baseline, with_ties
from mci_assets.evaluation.calibration import calibrate_fold
from mci_assets.evaluation.chance import permutation_test, shuffled_aucs
from mci_assets.evaluation.comparison import beside_baseline
from mci_assets.evaluation.effort import fit_is_brief
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.settings import FEWEST_PER_CLASS
from mci_assets.evaluation.subgroups import subgroup_metrics
from mci_assets.evaluation.validation import ModelResult, person_scores, pool, summarise
from mci_assets.evaluation.verdict import Judgement, judge
from mci_assets.store.steps import Step

SHUFFLES = Step("shuffled_aucs", shuffled_aucs, is_brief=fit_is_brief)
CALIBRATE_FOLD = Step("fold_calibration", calibrate_fold, is_brief=fit_is_brief)
SHUFFLES_PER_CALL = 10
FIRST_SHUFFLES = 40
"""Most models that know nothing are found out within these."""


@dataclass(frozen=True)
class Evaluated:
    learner: Learner
    inputs: pd.DataFrame
    result: ModelResult


@dataclass(frozen=True)
class Evaluation:
    judgement: Judgement
    shuffles: int
    outcomes: Outcomes
    baselines: dict[str, Metrics]
    """Each with the primary model's `gain` in AUC over it."""
    subgroups: dict[str, Metrics]
    probabilities: Floats
    """For each recording, its visit's calibrated, out-of-fold probability of MCI."""


def evaluate(run: ThemeRun) -> Evaluation:
    cohort, name = run.training.cohort, run.model_set.primary
    primary = Evaluated(run.model_set.models[name], run.training.inputs, run.results[name])
    baselines = _baselines(run, primary.learner)
    judgement, shuffles = judge_theme(run)
    return Evaluation(
        judgement=judgement,
        shuffles=shuffles,
        outcomes=predict_outcomes(run),
        baselines={name: _with_gain(run, primary, b) for name, b in baselines.items()},
        subgroups=subgroup_metrics(primary.result.fits, cohort, run.training.traits),
        probabilities=_probabilities(run, primary),
    )


def judge_theme(run: ThemeRun) -> tuple[Judgement, int]:
    """Give the primary model's verdict, and the number of shuffles behind it."""
    cohort, name = run.training.cohort, run.model_set.primary
    learner, result = run.model_set.models[name], run.results[name]
    p, shuffles = None, 0
    if learner.cheap and run.shuffle_count and cohort.class_sizes.min() >= FEWEST_PER_CLASS:
        p, shuffles = permutation_test(
            result.metrics["auc"] or 0.0, _shuffled(run, learner), run.shuffle_count
        )
    judgement = judge(
        cohort,
        person_scores(result.fits, cohort),
        run.confounds,
        permutation_p=p,
        themes=run.themes_tested,
        measures=run.training.inputs.select_dtypes("number"),
    )
    return judgement, shuffles


def _baselines(run: ThemeRun, primary: Learner) -> dict[str, Evaluated]:
    majority = ConstantLearner(calls_impaired=bool(run.training.cohort.class_sizes.argmax()))
    recipes: dict[str, tuple[Learner, pd.DataFrame]] = {"majority": (majority, run.training.inputs[[]])}
    recipes |= {
        name: (linear_baseline(table), table) for name, table in run.training.baseline_inputs().items()
    }
    plan = [(name, *recipe, split) for name, recipe in recipes.items() for split in run.splits_of(primary)]
    fits = run.fit_plan(ASSET, plan)
    return {
        name: Evaluated(
            learner, inputs, summarise(with_ties(fits[name], inputs), run.training.cohort, learner.target)
        )
        for name, (learner, inputs) in recipes.items()
    }


def _with_gain(run: ThemeRun, primary: Evaluated, baseline: Evaluated) -> Metrics:
    cohort = run.training.cohort
    ours, theirs = (person_scores(evaluated.result.fits, cohort) for evaluated in (primary, baseline))
    labels = cohort.person_labels
    return beside_baseline(labels, ours, theirs, primary.result.metrics, baseline.result.metrics)


def _shuffled(run: ThemeRun, learner: Learner) -> Iterator[float]:
    """Shuffle in two rounds, each in parallel, and the second only if it is asked for."""
    inputs, cohort, folds, seed = run.training.inputs, run.training.cohort, len(run.splits), run.params.seed
    every = list(range(run.shuffle_count))
    for numbers in filter(None, (every[:FIRST_SHUFFLES], every[FIRST_SHUFFLES:])):
        calls = (
            SHUFFLES(learner, inputs, cohort, folds, seed, numbers[first : first + SHUFFLES_PER_CALL])
            for first in range(0, len(numbers), SHUFFLES_PER_CALL)
        )
        yield from (area for stored in run.runner.require(run.asset(ASSET), calls) for area in stored.value)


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
