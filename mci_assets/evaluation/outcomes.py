"""Intervals and tests for the prediction of a number, such as a test score."""

import math

import numpy as np
from scipy.special import ndtr, ndtri

from mci_assets.core.arrays import Floats
from mci_assets.evaluation.adjustment import design
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.confounds import AGE, Confounds, is_known
from mci_assets.evaluation.metrics import CROSS_VALIDATION_WIDENING, Z_95, Metrics
from mci_assets.evaluation.regression import regress
from mci_assets.evaluation.settings import FEWEST_PER_CLASS

FEWEST_TO_FIT = 5
"""People with a value, in each training fold."""
FEWEST_PEOPLE = 2 * FEWEST_PER_CLASS
"""For intervals and tests."""
LUCK_OF_THE_FIT = 3.0
"""Over the number of people: how far the error moves between fits, even where they stay near the mean."""
NAMES = ("rmse_low", "rmse_high", "r2_low", "r2_high", "p", "adjusted_p")


def outcome_statistics(
    cohort: Cohort, predicted: Floats, confounds: Confounds, widening: float = CROSS_VALIDATION_WIDENING
) -> Metrics:
    """Judge predictions of `cohort.outcome`, which have a row per repeat and a column per recording.

    The intervals come from the spread of people's squared errors, on the log scale. `p` tests that
    predictions rise with the truth, and `adjusted_p` that they do so among people alike in the confounds.
    """
    known = ~np.isnan(cohort.outcome)
    scored = cohort[known]
    if len(scored.first_rows) < FEWEST_PEOPLE:
        return dict.fromkeys(NAMES)
    truth = scored.mean_per_person(scored.outcome)
    predicted = np.array([scored.mean_per_person(row[known]) for row in predicted])
    errors, deviations = ((predicted - truth) ** 2).mean(axis=0), (truth - truth.mean()) ** 2
    if min(errors.mean(), deviations.mean()) < 1e-18:
        return dict.fromkeys(NAMES)

    def factor(influence: Floats) -> float:
        of_people = influence.std(ddof=1) / math.sqrt(len(truth))
        return math.exp(Z_95 * widening * math.hypot(of_people, LUCK_OF_THE_FIT / len(truth)))

    error, unexplained = float(errors.mean()), float(errors.mean() / deviations.mean())
    of_error, of_share = factor(errors / error), factor(errors / error - deviations / deviations.mean())
    rmse = math.sqrt(error / of_error), math.sqrt(error * of_error)
    r2 = 1 - unexplained * of_share, 1 - unexplained / of_share
    mean = predicted.mean(axis=0)
    correlation = np.corrcoef(mean, truth)[0, 1] if np.ptp(mean) > 1e-9 else 0
    p = float(ndtr(-np.arctanh(correlation * (1 - 1e-12)) * math.sqrt(len(truth) - 3) / widening))
    values = Confounds(confounds.stated[known], confounds.measured[known]).per_person(scored)
    return dict(zip(NAMES, (*rmse, *r2, p, _adjusted_p(predicted, truth, values, widening)), strict=True))


def _adjusted_p(predicted: Floats, truth: Floats, values: dict[str, Floats], widening: float) -> float | None:
    used = is_known(values[AGE]) if AGE in values else np.ones(len(truth), dtype=bool)
    if used.sum() < FEWEST_PEOPLE:
        return None
    fit = regress(predicted[:, used], truth[used], design(values, used))
    return float(ndtr(ndtri(fit.p) / widening)) if fit else None
