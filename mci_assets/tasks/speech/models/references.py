"""Reference descriptions of a picture, and how well a participant covers them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mci_assets.core.arrays import Floats, Ints
from mci_assets.tasks.speech.measures.bert import States

LONGEST_REFERENCE_TOKENS = 512


def measure_coverage(described: States, reference: States, parts: int) -> Floats:
    """Give each reference token its best cosine similarity with the description, and average in parts.

    The parts are equal and in order, so a low one is a stretch of the reference that went unsaid.
    """
    best = _cosines(reference, described).max(axis=1).astype(np.float64)
    starts = np.arange(parts) * len(best) // parts
    ends = -(-np.arange(1, parts + 1) * len(best) // parts)
    running = np.concatenate([[0], np.cumsum(best)])
    means: Floats = (running[ends] - running[starts]) / (ends - starts)
    return means


def thin(reference: States) -> States:
    """Spread a bounded number of tokens over a long reference, so that cost stays linear in speech."""
    return reference[:: -(-len(reference) // LONGEST_REFERENCE_TOKENS)]


def find_most_central(descriptions: Sequence[States]) -> int:
    """Find the description whose mean state has the highest mean cosine similarity with the others'."""
    means = np.stack([states.mean(axis=0) for states in descriptions])
    return int(_cosines(means, means).sum(axis=1).argmax())


@dataclass(frozen=True, eq=False)
class Consensus:
    """A reference made from controls: the most central description, as all of them put it.

    BERT's states can be decoded back into words, and a reference is saved with its model. So each token of
    the central description is replaced by the mean of every control's nearest token, in which
    whatever only one person said is drowned.
    """

    matches: States
    """Descriptions by tokens by width."""
    people: Ints

    @classmethod
    def of(cls, descriptions: Sequence[States], people: Ints) -> "Consensus":
        central = thin(descriptions[find_most_central(descriptions)])
        nearest = [states[_cosines(central, states).argmax(axis=1)] for states in descriptions]
        return cls(np.stack(nearest), people)

    def states(self, without: int | None = None) -> States:
        """Leave a training participant out, or they would match the reference better than new people do."""
        others = self.people != without
        weights = (others if others.any() else ~others).astype(np.float32)
        mean: States = np.tensordot(weights / weights.sum(), self.matches, axes=1)
        return mean


def _cosines(rows: States, columns: States) -> States:
    lengths = np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(columns, axis=1))
    cosines: States = rows @ columns.T / lengths
    return cosines
