"""Telling a live face from a frozen picture or a photo.

A live face changes from tick to tick, if only by the camera's noise. A frozen one changes only when the
encoder redraws it. At a low bit rate the same holds for someone very still, but they blink.
"""

from array import array
from itertools import pairwise

import cv2
import numpy as np

from mci_assets.core.arrays import Bools, Floats, Ints
from mci_assets.tasks.face.measures.boxes import Box
from mci_assets.tasks.face.measures.picture import Image, Picture, mean_difference
from mci_assets.tasks.face.measures.segments import RATE_HZ, stretches

PATCH, CELLS = (48, 48), (16, 16)
EYES, MOUTH = np.s_[:, 4 * 16 : 9 * 16], np.s_[:, 9 * 16 :]
# Shares of the face's contrast. Noise is the mean pixel's change, and the rest are the largest of a cell.
NOISE = 0.005
STIR, REDRAWING, BLINK, TALK, MOVEMENT = 0.1, 0.25, 0.25, 0.45, 0.6
# An encoder's changes are spread over the face, and a blink's are not.
BLINK_OVER_MEAN = 10
BLINK_TICKS = 4

WINDOW_TICKS, FEWEST_NOISY, FEWEST_STIRS = 9, 8, 4
TALK_TICKS, LULL_TICKS = 15, 20
SHORTEST_FREEZE_TICKS = RATE_HZ
BLINK_REACH_TICKS = 10 * RATE_HZ
LONGEST_REDRAWING_TICKS = 3 * RATE_HZ


class Liveness:
    """Takes every sighting in turn, and keeps the face as a grid of grey cells."""

    def __init__(self) -> None:
        self._cells = bytearray()
        self._contrast, self._noise = array("d"), array("d")
        self._run_starts: list[int] = []
        self._last: tuple[Picture, tuple[int, int], Box, Image] | None = None

    def see(self, picture: Picture, face: Box, tick: int, track: int) -> None:
        if self._last is None or self._last[1] != (tick - 1, track):
            self._run_starts.append(len(self._noise))
            previous, box, before = None, face, picture.grey(face, PATCH)
        else:
            previous, _, box, before = self._last
        # The box stays put while it can, since one that wobbled would bring a photo to life.
        box = box if box.iou(face) >= 0.7 else face
        patch = picture.grey(box, PATCH)
        self._last = picture, (tick, track), box, patch
        cells = cv2.resize(patch, CELLS, interpolation=cv2.INTER_AREA)
        self._cells += cells.tobytes()
        self._contrast.append(max(cv2.meanStdDev(cells)[1].item(), 4))
        self._noise.append(np.nan if picture is previous else mean_difference(patch, before))

    def frozen(self) -> Bools:
        """Mark each sighting that is part of a freeze or of a photo."""
        cells = np.frombuffer(self._cells, np.uint8).reshape(-1, CELLS[0] * CELLS[1])
        contrast, noise = np.array(self._contrast), np.array(self._noise)
        frozen = np.zeros(len(cells), bool)
        for start, stop in pairwise([*self._run_starts, len(cells)]):
            frozen[start:stop] = _frozen(cells[start:stop], contrast[start:stop], noise[start:stop])
        return frozen


def _frozen(cells: Image, contrast: Floats, noise: Floats) -> Bools:
    """Judge an unbroken run of one face, with a row per tick. A repeated picture has no value for noise."""
    steps = cv2.absdiff(cells, _shifted(cells, -1))
    # A slow video repeats its pictures, which says nothing new.
    last_new = np.maximum.accumulate(np.arange(len(noise)) * ~np.isnan(noise))
    noisy = (noise > NOISE * contrast)[last_new]
    stirred = (steps.max(axis=1) > STIR * contrast)[last_new]
    moved = steps[MOUTH].max(axis=1) > MOVEMENT * contrast
    blinked = _blinks(cells, contrast)

    # Movement counts twice, for a link that delivers only a few pictures a second.
    held = (_nearby(noisy) < FEWEST_NOISY) & (_nearby(stirred) + _nearby(moved) < FEWEST_STIRS)
    for calm in stretches(~stirred & ~noisy):  # The window is late to notice where a freeze starts and ends.
        held[calm] |= held[calm].any()
    # A blink vouches for the stillness that it lies in, unless a live camera's noise would show there.
    vouches = blinked & (_nearby(noisy, 2 * WINDOW_TICKS + 1) < 2 * WINDOW_TICKS)
    mouth_range = cv2.morphologyEx(cells[MOUTH], cv2.MORPH_GRADIENT, np.ones((TALK_TICKS, 1), np.uint8))
    for still in stretches(mouth_range.max(axis=1) <= TALK * contrast):
        held[still] &= _nearby(vouches[still], 2 * BLINK_REACH_TICKS + 1) == 0
    held |= _lulls(noisy, blinked, 0.7) | _lulls((noise > 0)[last_new], blinked, 0.5)

    frozen = np.zeros(len(cells), bool)
    for hold in stretches(held):
        if hold.stop - hold.start >= SHORTEST_FREEZE_TICKS:
            frozen[_freeze_start(cells, contrast, hold.start) : hold.stop] = True
    if frozen.any():
        # An encoder may redraw a photo from very coarse, during which nothing moves.
        for rest in stretches(~frozen):
            is_quiet = stirred[rest].sum() < RATE_HZ and not (moved[rest] | blinked[rest]).any()
            frozen[rest] = is_quiet and rest.stop - rest.start < LONGEST_REDRAWING_TICKS
    return frozen


def _blinks(cells: Image, contrast: Floats) -> Bools:
    """Mark each change round the eyes that was soon undone."""
    before, after = _shifted(cells, -BLINK_TICKS), _shifted(cells, BLINK_TICKS)
    undone = cv2.absdiff(cells, cells.clip(np.minimum(before, after), np.maximum(before, after)))
    least = np.maximum(BLINK * contrast, BLINK_OVER_MEAN * undone.mean(axis=1))
    return np.asarray(undone[EYES].max(axis=1) > least)


def _lulls(changes: Bools, blinked: Bools, usual_share: float) -> Bools:
    """Mark where changes stop for two seconds, though they come this often on both sides."""
    lulls = np.zeros_like(changes)
    for lull in stretches(~blinked & (~changes | (_nearby(changes) <= 2))):  # Key frames cause lone changes.
        sides = changes[: lull.start][-LULL_TICKS:], changes[lull.stop :][:LULL_TICKS]
        is_long = lull.stop - lull.start >= LULL_TICKS
        lulls[lull] = is_long and all(side.sum() >= usual_share * len(side) for side in sides)
    return lulls


def _freeze_start(cells: Image, contrast: Floats, settled: int) -> int:
    """Go back from where a picture settled, through the seconds that an encoder may take to sharpen it."""
    first = max(settled - LONGEST_REDRAWING_TICKS, 0)
    differences = np.abs(cells[first:settled] - cells[settled].astype(int)).max(axis=1)
    unlike = np.flatnonzero(differences > REDRAWING * contrast[settled])
    # The last live pictures also look like the frozen one.
    return min(first + int(unlike[-1]) + 3, settled) if len(unlike) else first


def _shifted(cells: Image, ticks: int) -> Image:
    return cells.take(np.arange(len(cells)) + ticks, axis=0, mode="clip")


def _nearby(flags: Bools, ticks: int = WINDOW_TICKS) -> Ints:
    """Count the flags in the window round each tick."""
    return np.convolve(np.pad(flags, ticks // 2, mode="symmetric"), np.ones(ticks, np.int64), "valid")
