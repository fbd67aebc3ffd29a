"""Whether a score tells the groups apart among people who are alike in every known confound."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Bools, Floats, Ints
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.confounds import (
    AGE,
    CONDITIONS,
    Confounds,
    basis_of,
    difference_p,
    is_known,
    separation,
    spline,
    standardised,
    without,
)
from mci_assets.evaluation.look_alikes import look_alikes
from mci_assets.evaluation.metrics import CROSS_VALIDATION_WIDENING, Metrics, auc, mean_auc, mean_auc_interval
from mci_assets.evaluation.regression import full_columns, regress
from mci_assets.evaluation.settings import FEWEST_PER_CLASS

ALL_BUT_FIXED_AUC = 0.95
DIFFERENCE_LEVEL = 0.05
NEGATIVE_CONTROL_LEVEL = 0.02
LASTING = ("sex", "education", "language")
OF_THE_SPEAKER = ("level_dbfs",)
"""Conditions that illness changes too. They are adjusted for, but are no negative control."""
NO_ADJUSTED_AUC: Metrics = dict.fromkeys(["adjusted_auc", "adjusted_auc_low", "adjusted_auc_high"])

Obstacle = Literal["age_unknown", "fixes_label", "negative_control"]


@dataclass(frozen=True)
class Adjustment:
    people: int = 0
    """Those whom the check could use."""
    look_alikes: int = 0
    """People left out of it because they may be in the study twice."""
    checked: list[str] = field(default_factory=list)
    """The confounds that vary, and are known for enough people."""
    unchecked: list[str] = field(default_factory=list)
    """Confounds that are known for too few people."""
    differing: dict[str, float] = field(default_factory=dict)
    """The AUC of each confound in which the groups differ."""
    suspects: list[str] = field(default_factory=list)
    """Those of them that stand in the way, or that account for most of the score's difference."""
    obstacle: Obstacle | None = None
    p: float | None = None
    partial_correlation: float | None = None
    metrics: Metrics = field(default_factory=NO_ADJUSTED_AUC.copy)


def adjust(
    cohort: Cohort,
    scores: Floats,
    confounds: Confounds,
    *,
    cross_validated: bool = True,
    measures: pd.DataFrame | None = None,
) -> Adjustment:
    """Scores have a row per repeat and a column per person. `measures` can show who is in the study twice."""
    labels, values = cohort.person_labels, confounds.per_person(cohort)
    values = {AGE: np.full((len(labels), 1), np.nan)} | values
    unchecked = [name for name, columns in values.items() if not _enough(labels[is_known(columns)])]
    if AGE in unchecked:
        return Adjustment(unchecked=unchecked, suspects=[AGE], obstacle="age_unknown")
    used = usable_people(values, labels)
    twice = _twice(values, labels, cohort, measures) & used
    twice &= _enough(labels[used & ~twice])
    used &= ~twice
    labels, scores, blocks = labels[used], scores[:, used], design(values, used)
    differing = {
        name: separation(columns, labels)
        for name, columns in blocks.items()
        if difference_p(columns, labels) <= DIFFERENCE_LEVEL
    }
    checked = [name for name in blocks if name not in unchecked]
    found = Adjustment(len(labels), int(twice.sum()), checked, unchecked, differing)
    fixing = [name for name, area in differing.items() if area >= ALL_BUT_FIXED_AUC]
    fit = None if fixing else regress(scores, labels.astype(np.float64), blocks)
    if fit is None:
        return replace(
            found, suspects=fixing or list(differing), obstacle="fixes_label" if differing else None
        )
    metrics = _adjusted_auc(labels, fit.adjusted_scores, fit.variance_inflation, cross_validated)
    suspects = _suspects(scores, labels, {name: blocks[name] for name in differing})
    found = replace(found, p=fit.p, partial_correlation=fit.partial_correlation, metrics=metrics)
    is_explained = fit.p > DIFFERENCE_LEVEL and suspects and CONDITIONS not in suspects
    if CONDITIONS in values:
        controls = values[CONDITIONS][used][:, ~confounds.measured.columns.isin(OF_THE_SPEAKER)]
        area = _negative_control(standardised(controls), labels, scores.mean(axis=0), blocks)
        if area and not is_explained:
            differing = {CONDITIONS: area} | differing
            return replace(found, differing=differing, suspects=[CONDITIONS], obstacle="negative_control")
    return replace(found, suspects=suspects)


def usable_people(values: Mapping[str, Floats], labels: Ints) -> Bools:
    """Mark those whose age is known, and each stated confound in which the groups differ.

    A flag for a missing value would leave that difference standing among those who have the flag.
    """
    used = is_known(values[AGE])
    for name, columns in values.items():
        known = used & is_known(columns)
        can_narrow = name != CONDITIONS and (known != used).any() and _enough(labels[known])
        if can_narrow and difference_p(standardised(columns[known]), labels[known]) <= DIFFERENCE_LEVEL:
            used = known
    return used


def design(values: Mapping[str, Floats], used: Bools) -> dict[str, Floats]:
    """Give the standardised columns of each confound that varies. A number may act along a curve."""
    blocks = {
        name: standardised(spline(columns[used, 0]) if columns.shape[1] == 1 else columns[used])
        for name, columns in values.items()
    }
    return {name: columns for name, columns in blocks.items() if columns.size}


def _enough(labels: Ints) -> bool:
    return bool(np.bincount(labels, minlength=2).min() >= FEWEST_PER_CLASS)


def _twice(
    values: Mapping[str, Floats], labels: Ints, cohort: Cohort, measures: pd.DataFrame | None
) -> Bools:
    if measures is None or measures.empty:
        return np.zeros(len(labels), dtype=bool)
    lasting = np.hstack([values[AGE][:, :0], *(values[name] for name in LASTING if name in values)])
    return look_alikes(measures.to_numpy(np.float64)[cohort.first_rows], labels, values[AGE][:, 0], lasting)


def _negative_control(controls: Floats, labels: Ints, scores: Floats, blocks: Mapping[str, Floats]) -> float:
    """Give the conditions' AUC if they show a difference in recording that the tables do not explain, or 0.

    Conditions are only a trace of the room or device, and a model may hear that better than they do. So no
    adjustment for them can clear it, unless their trace is slight beside the score.
    """
    stated = {name: columns for name, columns in blocks.items() if name != CONDITIONS}
    marks = full_columns(stated, labels.astype(np.float64))
    chosen = [columns[:, marks[name] | (name == "sex")] for name, columns in stated.items()]
    given = basis_of(np.hstack([controls[:, :0], *chosen]))
    if difference_p(controls, labels, given) > NEGATIVE_CONTROL_LEVEL:
        return 0.0
    area = separation(standardised(without(given, controls)), labels)
    return area if 2 * (area - 0.5) >= (auc(labels, without(given, scores)) or 0.0) - 0.5 else 0.0


def _suspects(scores: Floats, labels: Ints, blocks: Mapping[str, Floats]) -> list[str]:
    """Rank the confounds by how far each alone lowers the score's correlation with the diagnosis."""

    def correlation(given: Mapping[str, Floats]) -> float:
        fit = regress(scores, labels.astype(np.float64), given)
        return fit.partial_correlation if fit else 0.0

    plain = correlation({})
    drops = {name: plain - correlation({name: columns}) for name, columns in blocks.items()}
    ranked = sorted(drops, key=lambda name: -drops[name])
    return [name for name in ranked if drops[name] > max(drops[ranked[0]] / 2, 0)]


def _adjusted_auc(labels: Ints, scores: Floats, inflation: float, cross_validated: bool) -> Metrics:
    """Give the AUC among people alike in the confounds (Janes and Pepe, 2008), as a mean over repeats."""
    widening = math.sqrt(inflation + (CROSS_VALIDATION_WIDENING**2 - 1 if cross_validated else 0))
    low, high = mean_auc_interval(labels, scores, widening, cross_validated)
    return dict(zip(NO_ADJUSTED_AUC, (mean_auc(labels, scores), low, high), strict=True))
