"""A voice found in a recording, and how far apart two of them are."""

from dataclasses import dataclass

import numpy as np

from mci_assets.audio.spans import Span
from mci_assets.core.arrays import Floats

# The cosine distance up to which two voiceprints are one person's: this much, and more for little speech.
OWN_DISTANCE = 0.07
SAMPLING_DISTANCE = 0.165


@dataclass(frozen=True)
class Voice:
    speech: list[Span]
    voiceprint: list[float]
    """A unit vector. It is kept with its recording, and nowhere else."""
    windows: float
    """How many independent windows of speech the voiceprint is worth."""
    contrasts: list[float]
    """With each other voice of the recording, in order. From 1 up, they are taken for two people."""


def contrast(cosines: Floats, windows: Floats, other_windows: Floats) -> Floats:
    """Give the distances between two sets of voiceprints, as multiples of the most that one person's are."""
    contrasts: Floats = (1 - cosines) / (OWN_DISTANCE + SAMPLING_DISTANCE * sampling(windows, other_windows))
    return contrasts


def sampling(windows: Floats, other_windows: Floats) -> Floats:
    """Give the factor by which chance parts two means of so many windows."""
    factors: Floats = 1 / (windows[:, None] + 0.5) + 1 / (other_windows + 0.5)
    return factors


@dataclass(frozen=True)
class Voiceprints:
    """Several voices' prints, a row each."""

    vectors: Floats
    windows: Floats

    @classmethod
    def of(cls, voices: list[Voice]) -> "Voiceprints":
        return cls(np.array([v.voiceprint for v in voices]), np.array([v.windows for v in voices]))

    def contrast(self, others: "Voiceprints") -> Floats:
        return contrast(self.vectors @ others.vectors.T, self.windows, others.windows)
