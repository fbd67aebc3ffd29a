"""Packing speech into windows of 30 s, so that no time is spent on silence or on other people."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mci_assets.audio.activity import FRAME, FRAME_S, frame_flags, frame_rms, levelling_gain
from mci_assets.audio.decode import Samples
from mci_assets.audio.spans import Span, merge
from mci_assets.core.arrays import Bools, Floats, Ints

MOST_FRAMES = int(30 / FRAME_S)
# A margin keeps weak sounds at the edges, and leaves enough of each pause for the recogniser to punctuate.
MARGIN_S = 0.3
QUIET_SHARE = 0.02
CUT_SEARCH_FRAMES = int(6 / FRAME_S)
LEAST_CUT_SEARCH_FRAMES = int(1.5 / FRAME_S)


@dataclass(frozen=True)
class Window:
    """Some of a clip's 32 ms frames, to be joined end to end."""

    frames: Ints
    heard: Ints
    """The frame whose sound stands for each: itself, or in somebody else's turn a quiet one."""
    voiced: Bools
    cut_cost: Floats
    """How bad a place each frame is for a cut."""

    @property
    def length_s(self) -> float:
        return len(self.frames) * FRAME_S

    def sound(self, samples: Samples) -> Samples:
        joined = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)[self.heard].ravel()
        return joined * np.float32(levelling_gain(joined))

    def clip_time(self, time_s: float) -> float:
        index = min(int(time_s / FRAME_S), len(self.frames) - 1)
        return float(self.frames[index] * FRAME_S + min(time_s - index * FRAME_S, FRAME_S))

    def voiced_s(self, start_s: float, end_s: float) -> float:
        return float(self.voiced[round(start_s / FRAME_S) : round(end_s / FRAME_S)].sum() * FRAME_S)

    def between(self, start_s: float, end_s: float) -> "Window":
        return self[round(start_s / FRAME_S) : round(end_s / FRAME_S)]

    def halves(self) -> list["Window"]:
        cut = self.best_cut(len(self.frames) // 3, 2 * len(self.frames) // 3)
        return [self[:cut], self[cut:]]

    def best_cut(self, first: int, last: int) -> int:
        return first + int(self.cut_cost[first : last + 1].argmin())

    def __getitem__(self, part: slice) -> "Window":
        return Window(self.frames[part], self.heard[part], self.voiced[part], self.cut_cost[part])


def pack(samples: Samples, speech: Sequence[Span], others: Sequence[Span]) -> list[Window]:
    """Cover all the speech with few windows, cutting in pauses where there are any."""
    rms = frame_rms(samples)
    widened = merge((max(0, start - MARGIN_S), end + MARGIN_S) for start, end in speech)
    frames, foreign = np.flatnonzero(frame_flags(widened, len(rms))), frame_flags(others, len(rms))
    voiced = (frame_flags(speech, len(rms)) & ~foreign)[frames]
    if not voiced.any():
        return []
    # With no pause between two turns, the first word of one could be timed in the other.
    free = np.flatnonzero(~foreign)
    heard = np.where(foreign[frames], free[rms[free].argsort()[int(QUIET_SHARE * len(free))]], frames)
    cut_cost = np.convolve(rms[heard] * np.where(voiced, 1, 0.01), np.ones(5))[2:-2]
    rest, windows = Window(frames, heard, voiced, cut_cost), []
    while len(rest.frames) > MOST_FRAMES:
        # A cut before this frame would cost another window.
        thrifty = len(rest.frames) - (math.ceil(len(rest.frames) / MOST_FRAMES) - 1) * MOST_FRAMES
        first = MOST_FRAMES - CUT_SEARCH_FRAMES
        if first < thrifty <= MOST_FRAMES - LEAST_CUT_SEARCH_FRAMES:
            first = thrifty
        cut = rest.best_cut(first, MOST_FRAMES)
        windows.append(rest[:cut])
        rest = rest[cut:]
    return [window for window in (*windows, rest) if window.voiced.any()]
