"""The ROC curve of a repeated cross-validation."""

import numpy as np

from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.metrics import roc_points

NUDGE = 1e-12
DECIMALS = 6


def mean_roc_points(labels: Ints, scores: Floats) -> list[tuple[float, float]]:
    """Average the repeats' sensitivities at each false positive rate, so that the area is their mean AUC.

    `scores` has a row per repeat. Where a curve rises upright, it is read on both sides of the rise.
    """
    rates = np.repeat(np.linspace(0, 1, (labels == 0).sum() + 1), 2)
    sides = rates + np.resize([-NUDGE, NUDGE], len(rates))
    curves = [np.interp(sides, *np.transpose(roc_points(labels, repeat))) for repeat in scores]
    points = np.round([rates, np.mean(curves, axis=0)], DECIMALS).tolist()
    return list(dict.fromkeys(zip(*points, strict=True)))
