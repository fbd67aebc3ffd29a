"""The ROC curve of a repeated cross-validation."""

import numpy as np

from mci_assets.core.arrays import Floats, Ints

NUDGE = 1e-12
DECIMALS = 6


def mean_roc_points(labels: Ints, scores: Floats) -> list[tuple[float, float]]:
    """Average the repeats' sensitivities at each false positive rate, so that the area is their mean AUC.

    `scores` has a row per repeat. Where a curve rises upright, it is read on both sides of the rise.
    """
    rates = np.repeat(np.linspace(0, 1, (labels == 0).sum() + 1), 2)
    sides = rates + np.resize([-NUDGE, NUDGE], len(rates))
    curves = [np.interp(sides, *np.transpose(_roc_points(labels, repeat))) for repeat in scores]
    points = np.round([rates, np.mean(curves, axis=0)], DECIMALS).tolist()
    return list(dict.fromkeys(zip(*points, strict=True)))


def _roc_points(labels: Ints, scores: Floats) -> list[tuple[float, float]]:
    """Give the false positive rate and the sensitivity at each threshold, from the strictest."""
    thresholds = np.r_[np.inf, np.unique(scores)[::-1]]
    rates = [
        1 - np.searchsorted(np.sort(scores[labels == c]), thresholds) / (labels == c).sum() for c in (0, 1)
    ]
    return list(zip(rates[0].tolist(), rates[1].tolist(), strict=True))
