"""The paper's segments (the participant's turns on screen) and sequences (equal runs of frames in them)."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mci_assets.core.arrays import Bools, Ints

RATE_HZ = 10
"""Ticks per second. A frame's tick is its time."""
MISSING_FRAMES_TO_END = 3


@dataclass(frozen=True)
class Segment:
    start_s: float
    end_s: float
    frames: int


def stretches(flags: Bools) -> list[slice]:
    """List the unbroken runs of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def segment_rows(ticks: Ints, shortest: int) -> list[range]:
    """Split frames wherever three ticks lack the participant, and drop parts with too few frames."""
    breaks = np.flatnonzero(np.diff(ticks) > MISSING_FRAMES_TO_END) + 1
    parts = (range(*bounds) for bounds in pairwise([0, *breaks.tolist(), len(ticks)]))
    return [rows for rows in parts if len(rows) >= shortest]


def find_segments(ticks: Ints) -> list[Segment]:
    return [
        Segment(int(ticks[rows[0]]) / RATE_HZ, int(ticks[rows[-1]] + 1) / RATE_HZ, len(rows))
        for rows in segment_rows(ticks, 1)
    ]


def find_sequences(ticks: Ints, length: int, overlap: float = 0.0) -> Ints:
    """Give a row per sequence: its first frame, its number in the video and the number of its segment."""
    step = max(1, round(length * (1 - overlap)))
    starts = [
        (first, segment)
        for segment, rows in enumerate(segment_rows(ticks, length))
        for first in range(rows.start, rows.stop - length + 1, step)
    ]
    rows = [(first, number, segment) for number, (first, segment) in enumerate(starts)]
    return np.array(rows, dtype=np.int64).reshape(-1, 3)
