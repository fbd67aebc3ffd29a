"""Whether to believe a model: against chance first, then against what else could explain it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from mci_assets.evaluation.chance import SIGNIFICANCE, p_value
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.comparison import partial_correlation
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.settings import FEWEST_PER_CLASS
from mci_assets.evaluation.validation import ModelResult, person_scores

Verdict = Literal["too_few", "no_signal", "confounded", "signal"]

Shuffler = Callable[[Learner, pd.DataFrame], Sequence[float]]
"""Gives a learner's AUCs on shuffled labels, or none where that is switched off."""


@dataclass(frozen=True)
class Evaluated:
    learner: Learner
    inputs: pd.DataFrame
    result: ModelResult


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    permutation_p: float | None = None
    confounds: list[str] = field(default_factory=list)
    """The confound baselines that beat chance."""
    partial_correlation: float | None = None


def judge(
    cohort: Cohort, model: Evaluated, confounds: Mapping[str, Evaluated], shuffler: Shuffler
) -> Judgement:
    if cohort.class_sizes.min() < FEWEST_PER_CLASS:
        return Judgement("too_few")
    p = _permutation_p(model, shuffler)
    if not (_interval_above_chance(model) if p is None else p <= SIGNIFICANCE):
        return Judgement(
            "no_signal", p, [name for name in confounds if _interval_above_chance(confounds[name])]
        )
    predictive = [name for name, baseline in confounds.items() if _beats_chance(baseline, shuffler)]
    if not predictive:
        return Judgement("signal", p)
    given = pd.concat([confounds[name].inputs for name in predictive], axis=1)
    left = partial_correlation(cohort, person_scores(model.result.fits, cohort).mean(axis=0), given)
    return Judgement("signal" if left.above_zero else "confounded", p, predictive, left.value)


def _permutation_p(evaluated: Evaluated, shuffler: Shuffler) -> float | None:
    shuffled = shuffler(evaluated.learner, evaluated.inputs) if evaluated.learner.cheap else []
    return p_value(evaluated.result.metrics["auc"] or 0.0, shuffled) if shuffled else None


def _interval_above_chance(evaluated: Evaluated) -> bool:
    return (evaluated.result.metrics["auc_low"] or 0.0) > 0.5


def _beats_chance(baseline: Evaluated, shuffler: Shuffler) -> bool:
    """Shuffle only where the baseline's own figures leave doubt."""
    if _interval_above_chance(baseline):
        return True
    p = _permutation_p(baseline, shuffler) if (baseline.result.metrics["auc"] or 0.0) > 0.5 else None
    return p is not None and p <= SIGNIFICANCE
