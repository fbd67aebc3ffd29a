"""Whether nose and mouth are covered, as by a mask. Each face is compared with its own skin."""

import cv2
import numpy as np

from mci_assets.tasks.face.measures.liveness import Flags, stretches
from mci_assets.tasks.face.measures.picture import Image

CELLS = (32, 32)
# In a crop of this size: round the eyes, and from the tip of the nose to the lower lip.
EYES, NOSE_AND_MOUTH = np.s_[8:16, 8:24], np.s_[18:28, 10:22]
# Shade changes the skin's brightness much, and its hue little. Both are logarithms of ratios.
SAME_HUE, SAME_BRIGHTNESS = 0.15, 0.8
LEAST_SKIN_SHARE = 0.12
LEAST_DETAIL = 0.22
SIGHTINGS_PER_LOOK = 5
SHORTEST_COVERING_LOOKS = 3


def shows_mouth(crop: Image) -> bool:
    """Cloth has another colour than the skin, or else is too plain for a mouth. A beard leaves the nose."""
    blue, green, red = cv2.split(
        np.log(cv2.resize(crop, CELLS, interpolation=cv2.INTER_AREA) + np.float32(8))
    )
    tones = np.dstack([red - green, green - blue, (red + green) / 2])
    eyes = np.sort(tones[EYES].reshape(-1, 3), axis=0)
    off = np.abs(tones[NOSE_AND_MOUTH] - eyes[len(eyes) // 2])
    is_skin = (off < (SAME_HUE, SAME_HUE, SAME_BRIGHTNESS)).all(axis=2)
    detail = green - cv2.blur(green, (5, 5))
    has_detail = detail[NOSE_AND_MOUTH].std() >= LEAST_DETAIL * detail[EYES].std()
    return bool(is_skin.mean() >= LEAST_SKIN_SHARE and has_detail)


class Covering:
    """Takes every sighting's crop in turn, and looks at some."""

    def __init__(self) -> None:
        self._hidden: list[bool] = []
        self._sightings = 0

    def see(self, crop: Image) -> None:
        if self._sightings % SIGHTINGS_PER_LOOK == 0:
            self._hidden.append(not shows_mouth(crop))
        self._sightings += 1

    def covered(self) -> Flags:
        """Mark each sighting of a covered face. A passing hand or a turn of the head does not count."""
        covered = np.zeros(self._sightings, bool)
        for looks in stretches(np.array(self._hidden, bool)):
            if looks.stop - looks.start >= min(SHORTEST_COVERING_LOOKS, len(self._hidden)):
                # It began after the look before, and ended before the look after.
                covered[
                    max((looks.start - 1) * SIGHTINGS_PER_LOOK + 1, 0) : looks.stop * SIGHTINGS_PER_LOOK
                ] = True
        return covered
