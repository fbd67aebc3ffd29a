"""Telling a live face from a frozen picture or a photo.

A live face changes from tick to tick, if only by the camera's noise. A frozen one changes only when the
encoder redraws it. At a low bit rate the same holds for someone very still, but they blink.
"""

from collections import deque
from collections.abc import Iterator
from enum import IntFlag

import cv2
import numpy as np
from numpy.typing import NDArray

from mci_assets.core.arrays import Ints
from mci_assets.tasks.face.measures.boxes import Box
from mci_assets.tasks.face.measures.picture import Image, Picture, mean_difference
from mci_assets.tasks.face.measures.segments import RATE_HZ

PATCH, CELLS = (48, 48), (16, 16)
EYE_ROWS, MOUTH_ROWS = slice(4, 9), slice(9, 16)
# Changes in a tick, as shares of the face's contrast: of the mean pixel, and of the cell that changes most.
NOISE = 0.005
STIR, BLINK, MOVEMENT = 0.1, 0.25, 0.6
# An encoder's changes are spread over the face, and a blink's are not.
BLINK_OVER_MEAN = 10
BLINK_TICKS = 4

WINDOW_TICKS, FEWEST_NOISY, FEWEST_STIRS = 9, 8, 4
SHORTEST_FREEZE_TICKS = RATE_HZ
BLINK_REACH_TICKS = 10 * RATE_HZ
LONGEST_REDRAWING_TICKS = 3 * RATE_HZ

Flags = NDArray[np.bool_]


class Sign(IntFlag):
    FIRST = 1
    """Of an unbroken run of one face."""
    NOISY = 2
    STIRRED = 4
    MOVED = 8
    BLINKED = 16


class Liveness:
    """Takes every sighting in turn."""

    def __init__(self) -> None:
        self._signs = bytearray()
        self._last: tuple[Picture, tuple[int, int], Box, Image] | None = None
        self._cells: deque[Image] = deque(maxlen=2 * BLINK_TICKS + 1)

    def see(self, picture: Picture, face: Box, tick: int, track: int) -> None:
        is_first = self._last is None or self._last[1] != (tick - 1, track)
        previous, _, box, before = self._last or (picture, None, face, None)
        if is_first or before is None or box.iou(face) < 0.7:
            # The box stays put, since one that wobbled would bring a photo to life.
            box, before = face, (picture if is_first else previous).grey(face, PATCH)
            self._cells.clear()
            self._cells.append(_cells(before))
        now = picture.grey(box, PATCH)
        self._last = picture, (tick, track), box, now
        self._cells.append(cells := _cells(now))
        contrast = max(float(cv2.meanStdDev(cells)[1][0, 0]), 4)
        if is_first:
            sign = Sign.FIRST.value
        elif picture is previous:  # A slow video says nothing new.
            sign = self._signs[-1] & (Sign.NOISY | Sign.STIRRED).value
        else:
            step = cv2.absdiff(cells, self._cells[-2])
            sign = Sign.NOISY.value * (mean_difference(now, before) > NOISE * contrast)
            sign |= Sign.STIRRED.value * (cv2.norm(step, cv2.NORM_INF) > STIR * contrast)
            sign |= Sign.MOVED.value * (cv2.norm(step[MOUTH_ROWS], cv2.NORM_INF) > MOVEMENT * contrast)
        self._signs.append(sign)
        if len(self._cells) == self._cells.maxlen and self._has_blinked(contrast):
            self._signs[-1 - BLINK_TICKS] |= Sign.BLINKED.value

    def frozen(self) -> Flags:
        """Mark each sighting that is part of a freeze or of a photo."""
        signs = np.array(self._signs, np.uint8)
        runs = np.split(signs, np.flatnonzero(signs & Sign.FIRST)[1:])
        return np.concatenate([_frozen(run) for run in runs]) if len(signs) else np.zeros(0, bool)

    def _has_blinked(self, contrast: float) -> bool:
        """Look for a change round the eyes that was soon undone."""
        before, during, after = self._cells[0], self._cells[BLINK_TICKS], self._cells[-1]
        undone = cv2.add(
            cv2.subtract(during, cv2.max(before, after)), cv2.subtract(cv2.min(before, after), during)
        )
        return cv2.norm(undone[EYE_ROWS], cv2.NORM_INF) > max(
            BLINK * contrast, BLINK_OVER_MEAN * cv2.mean(undone)[0]
        )


def stretches(flags: Flags) -> Iterator[slice]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return (slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist())


def _frozen(signs: NDArray[np.uint8]) -> Flags:
    _, noisy, stirred, moved, blinked = (signs & sign > 0 for sign in Sign)
    # Movement counts twice, for a link that delivers only a few pictures a second.
    held = (_nearby(noisy) < FEWEST_NOISY) & (_nearby(stirred) + _nearby(moved) < FEWEST_STIRS)
    for calm in stretches(~stirred & ~noisy):  # The window is late to notice where a freeze starts and ends.
        held[calm] |= held[calm].any()
    # A blink vouches for the calm round it, unless noise would show there if the camera were live.
    wide = 2 * WINDOW_TICKS + 1
    blinks = blinked & (_nearby(noisy, wide) < wide - 1)
    for calm in stretches(_nearby(stirred, wide) < 2 * FEWEST_STIRS):
        held[calm] &= _nearby(blinks[calm], 2 * BLINK_REACH_TICKS + 1) == 0
    frozen = np.zeros(len(signs), bool)
    for hold in stretches(held):
        frozen[hold] = hold.stop - hold.start >= SHORTEST_FREEZE_TICKS
    if frozen.any():
        # An encoder may take seconds to sharpen a photo, during which nothing moves.
        for rest in list(stretches(~frozen)):
            is_quiet = stirred[rest].sum() < RATE_HZ and not (moved[rest] | blinked[rest]).any()
            frozen[rest] = is_quiet and rest.stop - rest.start < LONGEST_REDRAWING_TICKS
    return frozen


def _nearby(flags: Flags, ticks: int = WINDOW_TICKS) -> Ints:
    """Count the flags in the window round each tick."""
    return np.convolve(np.pad(flags, ticks // 2, mode="symmetric"), np.ones(ticks, np.int64), "valid")


def _cells(patch: Image) -> Image:
    return cv2.resize(patch, CELLS, interpolation=cv2.INTER_AREA)
