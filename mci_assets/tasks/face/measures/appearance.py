"""Whether two portraits show the same person. It is not face recognition: light and backdrop count."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from mci_assets.tasks.face.measures.boxes import Box
from mci_assets.tasks.face.measures.picture import Image, Picture, mean_difference

PORTRAIT_PX = 48
PORTRAIT_FACES = 1.8
# In public clips, a tenth of a second of one person mostly stays under 0.15, and two people exceed 0.35.
SAME_PERSON = 0.25
MOST_SAMPLES = 256
# A detector's boxes for one face differ in size by about this much.
ZOOMS = (1.0, 0.92, 1.08)

_PIXEL_GRID = np.dstack(np.meshgrid(np.arange(PORTRAIT_PX), np.arange(PORTRAIT_PX))).astype(np.float32)


def portrait(picture: Picture, face: Box) -> Image:
    side = face.height * PORTRAIT_FACES
    return picture.colour(Box.around(*face.centre, side, side), (PORTRAIT_PX, PORTRAIT_PX))


def distance(first: Image, second: Image) -> float:
    """Give the difference that movement cannot explain, as a share of the first portrait's contrast."""
    greys = [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in (first, second)]
    flow = _optical_flow().calc(greys[0], greys[1], None)  # type: ignore[call-overload]
    across, down = cv2.split(_PIXEL_GRID + flow)
    moved_back = cv2.remap(second, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    contrast = float(np.abs(first - np.array(cv2.mean(first)[:3])).mean())
    return mean_difference(_coarse(first), _coarse(moved_back)) / max(contrast, 1.0)


def group_by_person(tracks: Sequence[Sequence[Image]]) -> list[int]:
    """Give each track's sample portraits a person's number. A track joins the first group that it matches."""
    groups: list[list[Image]] = []
    numbers = []
    for samples in tracks:
        number = next((n for n, group in enumerate(groups) if _show_one_person(group, samples)), len(groups))
        if number == len(groups):
            groups.append([])
        groups[number] = thinned([*groups[number], *samples], MOST_SAMPLES)
        numbers.append(number)
    return numbers


def thinned(samples: list[Image], most: int) -> list[Image]:
    return samples[::2] if len(samples) > most else samples


def _show_one_person(first: Sequence[Image], second: Sequence[Image]) -> bool:
    """Compare closely only the few pairs that are nearest pixel by pixel."""
    rows = [
        np.stack([_coarse(image).ravel() for image in samples]).astype(np.float32)
        for samples in (first, second)
    ]
    distances = (rows[0] ** 2).sum(1)[:, None] + (rows[1] ** 2).sum(1) - 2 * rows[0] @ rows[1].T
    pairs = (divmod(index, len(second)) for index in np.argsort(distances, axis=None)[:4].tolist())
    return any(distance(first[a], _zoomed(second[b], zoom)) < SAME_PERSON for a, b in pairs for zoom in ZOOMS)


def _zoomed(image: Image, zoom: float) -> Image:
    matrix = cv2.getRotationMatrix2D((PORTRAIT_PX / 2, PORTRAIT_PX / 2), 0, zoom)
    return cv2.warpAffine(image, matrix, (PORTRAIT_PX, PORTRAIT_PX), borderMode=cv2.BORDER_REPLICATE)


def _coarse(image: Image) -> Image:
    return cv2.resize(image, (16, 16), interpolation=cv2.INTER_AREA)


@cache
def _optical_flow() -> cv2.DISOpticalFlow:
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    flow.setFinestScale(1)
    return flow
