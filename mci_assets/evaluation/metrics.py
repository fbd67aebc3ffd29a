"""Metrics of a classifier or a regression. MCI is the positive class, and an undefined metric is None."""

import math
import statistics

import numpy as np

from mci_assets.core.arrays import Bools, Floats, Ints

Metrics = dict[str, float | None]

Z_95 = 1.959964
# Folds share training people, so ordinary intervals on a cross-validated AUC cover too seldom.
CROSS_VALIDATION_WIDENING = 1.41


def auc(labels: Ints, scores: Floats) -> float | None:
    """Give the chance that someone with MCI outscores someone without, ties counting half."""
    positives, negatives = scores[labels == 1], scores[labels == 0]
    return float(share_below(positives, negatives).mean()) if len(positives) and len(negatives) else None


def mean_auc(labels: Ints, scores: Floats) -> float:
    """Average the AUC of scores that have a row per repeat."""
    return statistics.fmean(auc(labels, row) or 0.0 for row in scores)


def share_below(scores: Floats, others: Floats) -> Floats:
    """For each score, the share of the others that it beats."""
    ranked = np.sort(others)
    return (np.searchsorted(ranked, scores, "left") + np.searchsorted(ranked, scores, "right")) / (
        2 * len(ranked)
    )


def placements(labels: Ints, scores: Floats) -> tuple[Floats, Floats]:
    """For each person, the share of the other class that is ranked rightly against them."""
    positives, negatives = scores[labels == 1], scores[labels == 0]
    return share_below(positives, negatives), 1 - share_below(negatives, positives)


def delong_variance(labels: Ints, scores: Floats) -> float | None:
    """Give the variance of the AUC of scores that were not fitted to these people (DeLong et al., 1988)."""
    if np.bincount(labels, minlength=2).min() < 2:
        return None
    return float(sum(shares.var(ddof=1) / len(shares) for shares in placements(labels, scores)))


def auc_interval(
    area: float,
    positives: int,
    negatives: int,
    widening: float = CROSS_VALIDATION_WIDENING,
    variance: float | None = None,
) -> tuple[float, float]:
    """Give an approximate 95% interval on the logit scale, by default from Hanley and McNeil's variance.

    At 0 or 1 the logit is infinite, and Wilson's interval on the smaller class takes over. Close to them
    the logit's interval balloons, so it is held within Wilson's, widened alike. That one assumes the
    largest variance that an AUC can have.
    """
    if area in (0, 1):
        return wilson_interval(area, min(positives, negatives), Z_95)
    variance = variance or (
        area * (1 - area)
        + (positives - 1) * (area / (2 - area) - area**2)
        + (negatives - 1) * (2 * area**2 / (1 + area) - area**2)
    ) / (positives * negatives)
    factor = math.exp(min(Z_95 * widening * math.sqrt(variance) / (area * (1 - area)), 50))
    odds = area / (1 - area)
    low, high = wilson_interval(area, min(positives, negatives), Z_95 * widening)
    return max(low, odds / (odds + factor)), min(high, odds * factor / (odds * factor + 1))


def mean_auc_interval(
    labels: Ints, scores: Floats, widening: float, cross_validated: bool
) -> tuple[float, float]:
    """Give the interval of `mean_auc`. Scores that were not fitted to these people take DeLong's variance."""
    variance = None if cross_validated else delong_variance(labels, scores[0])
    positives = int(labels.sum())
    return auc_interval(mean_auc(labels, scores), positives, len(labels) - positives, widening, variance)


def wilson_interval(share: float, count: int, z: float) -> tuple[float, float]:
    pull = z**2 / count / 2
    reach = math.sqrt(2 * pull * share * (1 - share) + pull**2)
    return (share + (pull - reach)) / (1 + 2 * pull), (share + (pull + reach)) / (1 + 2 * pull)


def decide(scores: Floats, votes: Floats | None) -> Bools:
    """Call MCI above zero. Where parts vote, the majority decides and the score breaks ties."""
    return scores > 0 if votes is None else np.where(votes == 0, scores > 0, votes > 0)


def classification_metrics(labels: Ints, scores: Floats, called_mci: Bools) -> Metrics:
    true_nc, false_mci, false_nc, true_mci = np.bincount(2 * labels + called_mci, minlength=4).tolist()
    wrong = false_mci + false_nc
    sensitivity = _ratio(true_mci, true_mci + false_nc)
    specificity = _ratio(true_nc, true_nc + false_mci)
    f1 = _ratio(2 * true_mci, 2 * true_mci + wrong)
    return {
        "auc": auc(labels, scores),
        "uar": _midpoint(sensitivity, specificity),
        "accuracy": _ratio(true_mci + true_nc, len(labels)),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "precision": _ratio(true_mci, true_mci + false_mci),
        "f1": f1,
        "macro_f1": _midpoint(f1, _ratio(2 * true_nc, 2 * true_nc + wrong)),
    }


def regression_metrics(truth: Floats, predicted: Floats) -> Metrics:
    if not len(truth):
        return {"rmse": None, "r2": None}
    squared_error = float(np.mean((predicted - truth) ** 2))
    unexplained = _ratio(squared_error, float(truth.var()))
    return {"rmse": math.sqrt(squared_error), "r2": None if unexplained is None else 1 - unexplained}


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _midpoint(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else (first + second) / 2
