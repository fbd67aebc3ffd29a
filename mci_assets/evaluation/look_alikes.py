"""People who may be in a study twice, under two ids. Folds cannot keep those apart."""

import numpy as np
from scipy.spatial.distance import pdist

from mci_assets.core.arrays import Bools, Floats, Ints
from mci_assets.evaluation.scaling import Scaler

MOST_YEARS_APART = 2.5
PAIRS_BY_CHANCE = 0.5
FEWEST_PAIRS = 3
"""With half a pair expected, chance gives three in 1.4% of studies."""


def look_alikes(measures: Floats, labels: Ints, ages: Floats, lasting: Floats) -> Bools:
    """Mark pairs who could be one person, and whose measures are closer than those of pairs who could not.

    `lasting` holds what a person keeps, such as sex and education. Only a pair within one group flatters a
    model. A pair or two is what chance gives, so then none is marked.
    """
    marked, scaled = np.zeros(len(labels), dtype=bool), Scaler.fit(measures)(measures)
    for_group = [np.flatnonzero(labels == label) for label in (0, 1)]
    distances = np.concatenate([pdist(scaled[people]) for people in for_group])
    pairs = np.hstack([people[np.array(np.triu_indices(len(people), 1))] for people in for_group])
    could_be = np.abs(ages[pairs[0]] - ages[pairs[1]]) <= MOST_YEARS_APART
    for column in lasting.T:
        could_be &= ~(np.abs(column[pairs[0]] - column[pairs[1]]) > 0)
    if could_be.any() and not could_be.all():
        close = could_be & (distances < np.quantile(distances[~could_be], PAIRS_BY_CHANCE / could_be.sum()))
        marked[pairs[:, close]] = close.sum() >= FEWEST_PAIRS
    return marked
