"""A theme's primary model beside its baselines, in subgroups, and calibrated."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np
import pandas as pd

from mci_assets.analysis.theme_outcomes import Outcomes, predict_outcomes
from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.core.arrays import Floats
from mci_assets.evaluation.baselines import ConstantLearner, linear_baseline, with_ties
from mci_assets.evaluation.calibration import calibrate_fold
from mci_assets.evaluation.comparison import beside_baseline
from mci_assets.evaluation.effort import fit_is_brief
from mci_assets.evaluation.families import FamilyLearner, weight_name
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.subgroups import subgroup_metrics
from mci_assets.evaluation.validation import person_scores, pool, summarise
from mci_assets.store.steps import Step

CALIBRATE_FOLD = Step("fold_calibration", calibrate_fold, is_brief=fit_is_brief)


@dataclass(frozen=True)
class Evaluation:
    baselines: dict[str, Metrics]
    """Each with the primary model's `gain` in AUC over it."""
    outcomes: Outcomes
    families: dict[str, Metrics]
    subgroups: dict[str, Metrics]
    probabilities: Floats
    """For each recording, its visit's calibrated, out-of-fold probability of MCI."""


def evaluate(run: ThemeRun) -> Evaluation:
    return Evaluation(
        baselines=_baselines(run),
        outcomes=predict_outcomes(run),
        families=_families(run),
        subgroups=subgroup_metrics(run.primary_result.fits, run.training.cohort, run.training.traits),
        probabilities=_probabilities(run),
    )


def _baselines(run: ThemeRun) -> dict[str, Metrics]:
    cohort = run.training.cohort
    majority = ConstantLearner(calls_impaired=bool(cohort.class_sizes.argmax()))
    recipes: dict[str, tuple[Learner, pd.DataFrame]] = {"majority": (majority, run.training.inputs[[]])}
    recipes |= {
        name: (linear_baseline(table), table) for name, table in run.training.baseline_inputs().items()
    }
    plan = [
        (name, *recipe, split) for name, recipe in recipes.items() for split in run.splits_of(run.primary)
    ]
    metrics = {}
    for name, fits in run.fit_plan(plan).items():
        _, table = recipes[name]
        baseline = summarise(with_ties(fits, table), cohort, "diagnosis")
        scores = run.primary_scores, person_scores(baseline.fits, cohort)
        metrics[name] = beside_baseline(
            cohort.person_labels, *scores, run.primary_result.metrics, baseline.metrics
        )
    return metrics


def _families(run: ThemeRun) -> dict[str, Metrics]:
    """Give each family's own AUC, and its mean share of the weight, if the theme has a model of families."""
    for model, learner in run.model_set.models.items():
        if isinstance(learner, FamilyLearner) and learner.target == "diagnosis":
            alone, splits = dict[str, Learner](learner.each_alone()), run.splits_of(learner)
            plan = [(name, alone[name], run.training.inputs, split) for name in alone for split in splits]
            metrics: dict[str, Metrics] = {}
            for name, fits in run.fit_plan(plan).items():
                own = summarise(fits, run.training.cohort, learner.target).metrics
                weight = fmean(fit.history.choices[weight_name(name)] for fit in run.results[model].fits)
                metrics[name] = {key: own[key] for key in ("auc", "auc_low", "auc_high")} | {"weight": weight}
            return metrics
    return {}


def _probabilities(run: ThemeRun) -> Floats:
    inputs, cohort, (scores, _) = run.training.inputs, run.training.cohort, pool(run.primary_result.fits)
    calls = (
        CALIBRATE_FOLD(run.primary, inputs, cohort, split, scores, run.params.seed) for split in run.splits
    )
    means, probabilities = cohort.mean_per_visit(scores)[cohort.visit_of_row], np.empty(len(cohort))
    for split, calibration in zip(run.splits, run.values_of(calls), strict=True):
        probabilities[split.test] = calibration.probability(means[split.test])
    return probabilities
