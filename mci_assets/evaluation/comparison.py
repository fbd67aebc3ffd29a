"""Comparing a model with its baselines, on the same people."""

import math

import numpy as np

from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.metrics import CROSS_VALIDATION_WIDENING, Z_95, Metrics, placements


def beside_baseline(labels: Ints, ours: Floats, theirs: Floats, model: Metrics, baseline: Metrics) -> Metrics:
    """Add the model's gain to a baseline's metrics. It is counted from 0.5 if the baseline is under that."""
    if not np.ptp(theirs):  # Equal scores give 0.5 on any people.
        baseline = baseline | {"auc_low": 0.5, "auc_high": 0.5}
    if (baseline["auc"] or 0.0) > 0.5:
        return baseline | auc_difference(labels, ours, theirs)
    return baseline | {f"gain{end}": (model[f"auc{end}"] or 0.0) - 0.5 for end in ("", "_low", "_high")}


def auc_difference(labels: Ints, scores: Floats, baseline_scores: Floats) -> Metrics:
    """Give the model's AUC less the baseline's, with a widened paired interval (DeLong et al., 1988).

    Scores have a row per repeat and a column per person.
    """
    gains, variances = [], []
    for ours, theirs in zip(scores, baseline_scores, strict=True):
        shifts = [a - b for a, b in zip(placements(labels, ours), placements(labels, theirs), strict=True)]
        gains.append(shifts[0].mean())
        variances.append(sum(shift.var(ddof=1) / len(shift) for shift in shifts))
    gain, reach = float(np.mean(gains)), Z_95 * CROSS_VALIDATION_WIDENING * math.sqrt(np.mean(variances))
    return {"gain": gain, "gain_low": max(gain - reach, -1.0), "gain_high": min(gain + reach, 1.0)}
