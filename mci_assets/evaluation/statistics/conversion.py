"""Who converts: Cox's model of the first visit's score."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from mci_assets.core.arrays import Bools, Floats
from mci_assets.evaluation.metrics import Z_95
from mci_assets.evaluation.statistics.design import design_of, independent_columns, is_complete, usable_traits

FEWEST_EVENTS = 10


@dataclass(frozen=True)
class Hazard:
    people: int
    events: int
    hazard_ratio: float
    """For each SD of the score, among these people."""
    low: float
    high: float
    p: float
    adjusted_for: list[str]


def hazard_ratio(scores: Floats, traits: pd.DataFrame, years: Floats, converted: Bools) -> Hazard | None:
    """Each person's `years` run to their conversion, or else to their last assessment. Ties go by Efron."""
    from statsmodels.duration.hazard_regression import PHReg

    traits = usable_traits(traits, converted)
    used = is_complete(traits)
    if converted[used].sum() < FEWEST_EVENTS:
        return None
    design = np.column_stack([design_of(traits[used]), scores[used]])
    kept, estimable = independent_columns(design)
    if not estimable[-1]:
        return None
    design = design[:, kept[1:]]
    model = PHReg(
        years[used], (design - design.mean(0)) / design.std(0, ddof=1), converted[used], ties="efron"
    )
    # In a category where nobody converted, the best coefficient is infinite. The score's is still sound.
    with warnings.catch_warnings(action="ignore"):
        try:
            fitted = model.fit(method="bfgs", gtol=1e-8, maxiter=500)
        except np.linalg.LinAlgError:
            return None
        value, error = fitted.params[-1], fitted.bse[-1]
    if not error < 10:  # The score orders the conversions perfectly, so the ratio has no estimate.
        return None
    ratio, low, high = np.exp(value + Z_95 * error * np.array([0, -1, 1])).tolist()
    p = 2 * float(ndtr(-abs(value / error)))
    return Hazard(int(used.sum()), int(converted[used].sum()), ratio, low, high, p, list(traits.columns))
