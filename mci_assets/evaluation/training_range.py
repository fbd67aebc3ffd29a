"""Whether a new recording lies far outside those that a model was trained on.

Someone may be more impaired, or healthier, than anyone in a study, and that is just what a model should
tell. So the evidence is taken from the measures that the disease does not move, and from the absurd.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.settings import FEWEST_PER_CLASS

FAR_SDS = 6
FAR_SHARE, FEWEST_FAR = 0.1, 2
"""One odd measure cannot swamp a model, and real measures have long tails."""
ABSURD_SDS = 100
"""As from milliseconds in place of seconds."""
LEAST_RELATIVE_SD = 0.05
"""A measure that sat at its ceiling in training would otherwise make any other value far."""
MOST_AMOUNT = 5
"""Times the training mean plus three SDs, in words or seconds."""
MOVED_LEVEL = 0.2
"""Lenient, since missing a measure that the disease moves is the worse mistake."""


@dataclass(frozen=True)
class Spread:
    mean: float
    sd: float
    is_moved: bool
    """Whether the groups may differ in it."""


def fit_spreads(measures: pd.DataFrame, cohort: Cohort) -> dict[str, dict[str, Spread]]:
    """Describe each measure in each language. No lowest or highest value is kept: those are people's own."""
    spreads: dict[str, dict[str, Spread]] = {}
    for language in np.unique(cohort.languages).tolist():
        for name, column in measures.items():
            values = column.to_numpy(np.float64)
            known = (cohort.languages == language) & np.isfinite(values)
            values, part = values[known], cohort[known]
            if len(set(part.people)) >= FEWEST_PER_CLASS and np.ptp(values) > 0:
                mean, sd = float(values.mean()), float(values.std(ddof=1))
                is_moved = _may_differ(part.mean_per_person(values), part.person_labels)
                spread = Spread(mean, max(sd, LEAST_RELATIVE_SD * abs(mean)), is_moved)
                spreads.setdefault(language, {})[str(name)] = spread
    return spreads


def far_measures(
    features: Mapping[str, float | None],
    spreads: Mapping[str, Spread],
    clinical: Collection[str],
    amounts: Collection[str],
) -> list[str]:
    """Name the measures that put a recording far outside, the farthest first, or none if it is not."""
    values = {name: value for name, value in features.items() if value is not None and name in spreads}
    distances = {name: abs(value - spreads[name].mean) / spreads[name].sd for name, value in values.items()}
    others = [name for name in values if name not in clinical]
    unmoved = [name for name in others if not spreads[name].is_moved]
    far = {name for name in unmoved if distances[name] > FAR_SDS}
    if len(far) < max(FEWEST_FAR, FAR_SHARE * len(unmoved)):
        far = set()
    far |= {name for name in others if distances[name] > ABSURD_SDS}
    far |= {
        name
        for name, value in values.items()
        if name in amounts and value > MOST_AMOUNT * (spreads[name].mean + 3 * spreads[name].sd)
    }
    return sorted(far, key=lambda name: (-distances[name], name))


def _may_differ(values: Floats, labels: Ints) -> bool:
    groups = [values[labels == label] for label in (0, 1)]
    if (fewest := min(map(len, groups))) < 2:
        return True
    error = np.sqrt(sum(group.var(ddof=1) / len(group) for group in groups))
    gap = abs(groups[0].mean() - groups[1].mean())
    return bool(2 * stdtr(fewest - 1, -gap / error) < MOVED_LEVEL if error else gap)
