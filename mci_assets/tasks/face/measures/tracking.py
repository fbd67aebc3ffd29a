"""Following one face: by a template while it matches, since detecting costs twenty times as much."""

import cv2

from mci_assets.tasks.face.measures.boxes import Box, Face
from mci_assets.tasks.face.measures.detectors import Detector
from mci_assets.tasks.face.measures.picture import Image, Picture

WINDOW_PX = 128
WINDOW_FACES = 1.3
TEMPLATE_PX = 24
MARGIN_PX = 4
GOOD_MATCH = 0.9
FAIR_MATCH = 0.6
TICKS_BETWEEN_DETECTIONS = 20


def detect_near(detector: Detector, picture: Picture, box: Box) -> Face | None:
    """Detect a face in a small window round where it is expected."""
    side = max(box.width, box.height) * WINDOW_FACES
    window = Box.around(*box.centre, side, side)
    scale = side / WINDOW_PX
    faces = [
        Face(face.box.scaled(scale, scale).moved(window.left, window.top), face.confidence)
        for face in detector(picture.colour(window, (WINDOW_PX, WINDOW_PX)))
    ]
    return max((f for f in faces if f.box.iou(box) > 0.3), key=lambda f: f.box.iou(box), default=None)


def steadied(detected: Face, expected: Box) -> Face:
    """Meet the expected box half way where the two nearly agree, since a detector's boxes wobble."""
    if detected.box.iou(expected) < 0.75:
        return detected
    return Face(Box(*((a + b) / 2 for a, b in zip(detected.box, expected, strict=True))), detected.confidence)


class Template:
    """A face as it was when last detected."""

    def __init__(self, picture: Picture, face: Face, tick: int) -> None:
        self.face = face
        self._expires = tick + TICKS_BETWEEN_DETECTIONS
        self._patch = _surroundings(picture, face.box)[MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX]

    def follow(self, picture: Picture, tick: int) -> bool:
        """Move `face` to its best match, and tell whether that can be trusted."""
        box = self.face.box
        scores = cv2.matchTemplate(_surroundings(picture, box), self._patch, cv2.TM_CCOEFF_NORMED)
        _, best, _, (column, row) = cv2.minMaxLoc(scores)
        if best < FAIR_MATCH or not (0 < column < 2 * MARGIN_PX and 0 < row < 2 * MARGIN_PX):
            return False
        across = column - MARGIN_PX + _peak_offset(*scores[row, column - 1 : column + 2].tolist())
        down = row - MARGIN_PX + _peak_offset(*scores[row - 1 : row + 2, column].tolist())
        moved = box.moved(across * box.width / TEMPLATE_PX, down * box.height / TEMPLATE_PX)
        self.face = Face(moved, self.face.confidence)
        return best >= GOOD_MATCH and tick < self._expires


def _surroundings(picture: Picture, box: Box) -> Image:
    side = TEMPLATE_PX + 2 * MARGIN_PX
    return picture.grey(box.grown(side / TEMPLATE_PX), (side, side))


def _peak_offset(before: float, peak: float, after: float) -> float:
    """Place a peak between pixels, at the top of the parabola through three scores."""
    return (after - before) / (2 * max(2 * peak - before - after, 1e-9))
