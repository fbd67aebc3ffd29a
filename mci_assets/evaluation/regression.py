"""How a score goes with a diagnosis or an outcome, among people who are alike in the confounds.

A plain regression on dozens of columns would cost a small study all its power. So a column that goes with
the diagnosis or with the score enters in full (double selection), and the others enter as random effects,
which count as far as together they move the score.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtri, stdtr

from mci_assets.core.arrays import Bools, Floats
from mci_assets.evaluation.confounds import AGE, CONDITIONS, basis_of, without
from mci_assets.evaluation.linear import logistic_regression

SELECTION_LEVEL = 0.1
"""The chance that a column enters in full for no reason: one from the tables, or one of the conditions."""
PROPENSITY_PENALTY = 0.1
"""Just enough to keep the fit finite where confounds separate the groups."""
VARIANCE_RATIOS = np.r_[0, np.geomspace(1e-3, 10, 25)]
FEWEST_DEGREES_OF_FREEDOM = 3


@dataclass(frozen=True, eq=False)
class Regression:
    p: float
    """One-sided."""
    partial_correlation: float
    variance_inflation: float
    """How many times more people the study needs than one without these confounds."""
    adjusted_scores: Floats
    """The scores less what the confounds give them, with a row per repeat."""


def full_columns(blocks: Mapping[str, Floats], *targets: Floats) -> dict[str, Bools]:
    """Mark the standardised columns that enter in full: age, and any that goes with one of the targets."""
    stated = sum(columns.shape[1] for name, columns in blocks.items() if name not in (AGE, CONDITIONS))
    units = np.array([(target - target.mean()) / (target.std() or 1) for target in targets])
    marks = {}
    for name, columns in blocks.items():
        candidates = max(columns.shape[1] if name == CONDITIONS else stated, 1)
        least = np.tanh(-ndtri(SELECTION_LEVEL / 2 / candidates) / np.sqrt(len(columns) - 3))
        marks[name] = (np.abs(units @ columns).max(axis=0) / len(columns) > least) | (name == AGE)
    return marks


def regress(scores: Floats, truth: Floats, blocks: Mapping[str, Floats]) -> Regression | None:
    """Regress the mean of the repeats' scores on the truth and the confounds. None if those leave nothing."""
    mean = scores.mean(axis=0)
    marks, nothing = full_columns(blocks, truth, mean), np.empty((len(truth), 0))
    full = np.hstack([nothing, *(columns[:, marks[name]] for name, columns in blocks.items())])
    others = np.hstack([nothing, *(columns[:, ~marks[name]] for name, columns in blocks.items())])
    is_binary = bool(np.isin(truth, (0, 1)).all())
    basis = basis_of(np.column_stack([full, _propensity(full, truth)]) if is_binary else full)
    freedom = len(truth) - basis.shape[1] - 1
    if freedom < FEWEST_DEGREES_OF_FREEDOM or min(without(basis, v).std() for v in (truth, mean)) < 1e-9:
        return None
    vectors, shares = _random_effects(without(basis, others), without(basis, mean), freedom + 1)

    def unexplained(values: Floats) -> Floats:
        left = without(basis, values)
        return left - vectors @ (shares * (left.T @ vectors)).T

    contrast = unexplained(truth)
    information = contrast @ truth
    effects = scores @ contrast / information
    residuals = unexplained((scores - np.outer(effects, truth)).T).T
    correlation = float(contrast @ mean / np.sqrt(information * (unexplained(mean) @ mean)))
    t = correlation * np.sqrt(freedom / max(1 - correlation**2, 1e-12))
    if is_binary:
        t /= _unequal_spread(residuals.mean(axis=0), contrast, truth)
    # Residuals are smaller than the errors behind them, by what the fit has used up.
    restored = residuals * np.sqrt((len(truth) - 2) / max(freedom - shares.sum(), 1))
    return Regression(
        p=float(stdtr(freedom, -t)),
        partial_correlation=correlation,
        variance_inflation=float(len(truth) * truth.var() / information),
        adjusted_scores=restored + np.outer(effects, truth),
    )


def _propensity(columns: Floats, labels: Floats) -> Floats:
    """Give each person's probability of the diagnosis, from the confounds.

    A label is a step in a strong confound. A straight line leaves part of that step, and a model that only
    senses the confound would be credited with it.
    """
    weights, intercept = logistic_regression(columns, labels, np.ones(len(labels)), PROPENSITY_PENALTY)
    probabilities: Floats = expit(columns @ weights + intercept)
    return probabilities


def _random_effects(columns: Floats, scores: Floats, freedom: int) -> tuple[Floats, Floats]:
    """Give the columns' directions, and the share of each to take out, by restricted maximum likelihood.

    The truth is no part of this fit, so what it shares with the confounds goes to the confounds.
    """
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    shares = 1 - 1 / (1 + np.outer(VARIANCE_RATIOS, sizes**2))
    left = scores @ scores - shares @ (scores @ vectors) ** 2
    return vectors, shares[np.argmax(np.log1p(-shares).sum(axis=1) - freedom * np.log(left))]


def _unequal_spread(residuals: Floats, contrast: Floats, labels: Floats) -> float:
    """Give the factor on the standard error where one group's scores spread more, as in Welch's test."""
    variances = np.where(labels, *(np.mean(residuals[labels == label] ** 2) for label in (1, 0))) + 1e-24
    return float(np.sqrt(np.average(variances, weights=contrast**2) / variances.mean()))
