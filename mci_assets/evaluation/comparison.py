"""Comparing a model with its baselines, on the same people."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.linear import logistic_regression
from mci_assets.evaluation.metrics import CROSS_VALIDATION_WIDENING, Z_95, Metrics, share_below
from mci_assets.evaluation.scaling import Scaler

Z_ONE_SIDED_95 = 1.644854
WIDENED_Z = Z_ONE_SIDED_95 * CROSS_VALIDATION_WIDENING
# Just enough to keep the fit finite where confounds separate the groups.
CONFOUND_PENALTY = 0.1


@dataclass(frozen=True)
class PartialCorrelation:
    value: float
    above_zero: bool


def auc_difference(labels: Ints, scores: Floats, baseline_scores: Floats) -> Metrics:
    """Give the model's AUC less the baseline's, with a widened paired interval (DeLong et al., 1988).

    Scores have a row per repeat and a column per person.
    """
    gains, variances = [], []
    for ours, theirs in zip(scores, baseline_scores, strict=True):
        shifts = [a - b for a, b in zip(_placements(labels, ours), _placements(labels, theirs), strict=True)]
        gains.append(shifts[0].mean())
        variances.append(sum(shift.var(ddof=1) / len(shift) for shift in shifts))
    gain, reach = float(np.mean(gains)), Z_95 * CROSS_VALIDATION_WIDENING * math.sqrt(np.mean(variances))
    return {"gain": gain, "gain_low": max(gain - reach, -1.0), "gain_high": min(gain + reach, 1.0)}


def partial_correlation(cohort: Cohort, person_scores: Floats, confounds: pd.DataFrame) -> PartialCorrelation:
    """Correlate score and label once both have lost all that the confounds explain linearly."""
    per_recording = confounds.to_numpy(np.float64)
    scaled = Scaler.fit(per_recording)(per_recording)
    design = np.column_stack([np.ones(len(person_scores)), *map(cohort.mean_per_person, scaled.T)])
    both = np.column_stack([person_scores, cohort.labels[cohort.first_rows]])
    slopes, _, rank, _ = np.linalg.lstsq(design, both)
    left = both - design @ slopes
    freedom = len(design) - int(rank) - 2
    if freedom < 1 or left.std(axis=0).min() < 1e-9:
        return PartialCorrelation(0.0, False)
    value = float(np.corrcoef(left.T)[0, 1])
    is_clear = value > math.tanh(WIDENED_Z / freedom**0.5)
    return PartialCorrelation(value, is_clear and _z_where_groups_overlap(design, *both.T) > WIDENED_Z)


def _z_where_groups_overlap(design: Floats, scores: Floats, labels: Floats) -> float:
    """Give Rao's score test for adding the scores to a logistic model of the confounds.

    A label is a step in a strong confound. A straight line leaves part of that step, and a model that only
    senses the confound would be credited with it. Here people count only as far as their label is in doubt.
    """
    weights, intercept = logistic_regression(design[:, 1:], labels, np.ones(len(labels)), CONFOUND_PENALTY)
    probabilities = expit(design[:, 1:] @ weights + intercept)
    doubt = np.sqrt(probabilities * (1 - probabilities))
    unexplained = scores - design @ np.linalg.lstsq(design * doubt[:, None], scores * doubt)[0]
    return float((labels - probabilities) @ unexplained / np.linalg.norm(doubt * unexplained))


def _placements(labels: Ints, scores: Floats) -> tuple[Floats, Floats]:
    """For each person, the share of the other class that is ranked rightly against them."""
    positives, negatives = scores[labels == 1], scores[labels == 0]
    return share_below(positives, negatives), 1 - share_below(negatives, positives)
