"""Whether a measure is stable from one visit to the next."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri, stdtrit

from mci_assets.core.arrays import Floats
from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.evaluation.statistics.visits import Visits


@dataclass(frozen=True)
class Reliability:
    measure: str
    people: int
    icc: float
    low: float
    high: float
    practice_effect: float
    """The second visit less the first."""
    practice_low: float
    practice_high: float


def reliability(visits: Visits) -> list[Reliability]:
    """Compare the first two visits of the people whose diagnosis stayed."""
    first, second = visits.retests()
    found = []
    for (measure, before), (_, after) in zip(first.each_measure(), second.each_measure(), strict=True):
        before, after = before[known := ~np.isnan(before + after)], after[known]
        if len(before) >= FEWEST_SHOWN and np.ptp(before + after) > 1e-12 * np.abs(before).max():
            changes, count = after - before, len(before)
            mean = float(changes.mean())
            reach = float(stdtrit(count - 1, 0.975) * changes.std(ddof=1) / math.sqrt(count))
            found.append(Reliability(measure, count, *icc(before, after), mean, mean - reach, mean + reach))
    return found


def icc(first: Floats, second: Floats) -> tuple[float, float, float]:
    """Give Shrout and Fleiss's ICC(2,1) of two visits, with its 95% interval."""
    count = len(first)
    people = float((first + second).var(ddof=1)) / 2
    visits = count * float((second - first).mean()) ** 2 / 2
    error = float((second - first).var(ddof=1)) / 2
    value = (people - error) / (people + error + 2 * (visits - error) / count)
    of_visits, of_error = 2 * value * visits, (count * (1 + value) - 2 * value) * error
    if not (spread := of_visits**2 + of_error**2 / (count - 1)):
        return value, value, value
    degrees = max((of_visits + of_error) ** 2 / spread, 1)
    shared = 2 * visits + (count - 2) * error
    ratios = fdtri(count - 1, degrees, 0.975), 1 / fdtri(degrees, count - 1, 0.975)
    low, high = (float(count * (people - f * error) / (f * shared + count * people)) for f in ratios)
    return value, low, high
