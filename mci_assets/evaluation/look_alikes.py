"""People who may be in a study twice, under two ids. Folds cannot keep those apart."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from mci_assets.core.arrays import Bools, Floats, Ints
from mci_assets.evaluation.scaling import Scaler

MOST_YEARS_APART = 2.5
PAIRS_BY_CHANCE = 0.5
FEWEST_PAIRS = 3
"""With half a pair expected, chance gives three in 1.4% of studies."""
PAIRS_AT_ONCE = 500_000


def look_alikes(measures: Floats, labels: Ints, ages: Floats, lasting: Floats) -> Bools:
    """Mark pairs who could be one person, and whose measures are closer than those of pairs who could not.

    `lasting` holds what a person keeps, such as sex and education. Only a pair within one group flatters a
    model. A pair or two is what chance gives, so then none is marked.
    """
    marked, scaled = np.zeros(len(labels), dtype=bool), Scaler.fit(measures)(measures)
    counts = np.zeros(2, dtype=np.int64)
    for _, _, is_pair, could_be in _blocks(labels, ages, lasting):
        counts += np.count_nonzero(is_pair & could_be), np.count_nonzero(is_pair & ~could_be)
    if not counts.all():
        return marked
    # Thousands of people make millions of pairs, of which only the closest few are kept.
    place = (counts[1] - 1) * PAIRS_BY_CHANCE / counts[0]
    closest, bar = np.empty(0), np.inf
    pairs: list[Ints] = []
    gaps: list[Floats] = []
    for some, others, is_pair, could_be in _blocks(labels, ages, lasting):
        distances = cdist(scaled[some], scaled[others])
        closest = np.sort(np.r_[closest, distances[is_pair & ~could_be & (distances < bar)]])[
            : int(place) + 2
        ]
        bar = closest[-1] if len(closest) == int(place) + 2 else np.inf
        down, across = np.nonzero(is_pair & could_be & (distances < bar))
        pairs.append(np.column_stack([some[down], others[across]]))
        gaps.append(distances[down, across])
    close = np.concatenate(gaps) < np.interp(place, np.arange(len(closest)), closest)
    marked[np.concatenate(pairs)[close]] = close.sum() >= FEWEST_PAIRS
    return marked


def _blocks(labels: Ints, ages: Floats, lasting: Floats) -> Iterator[tuple[Ints, Ints, Bools, Bools]]:
    """Set some of a group against the rest. Mark each pair once, and those who could be one person."""
    height = max(1, PAIRS_AT_ONCE // len(labels))
    for people in (np.flatnonzero(labels == label) for label in (0, 1)):
        for start in range(0, len(people), height):
            some, others = people[start : start + height], people[start:]
            could_be = np.abs(ages[some, None] - ages[others]) <= MOST_YEARS_APART
            for column in lasting.T:
                could_be &= ~(np.abs(column[some, None] - column[others]) > 0)
            yield some, others, some[:, None] < others, could_be
