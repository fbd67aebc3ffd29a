"""HDR video, as phones record it, brought to the ordinary range (ITU-R BT.2100 and BT.2408)."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

# FFmpeg's numbers for the two transfer functions.
PQ, HLG = 16, 18
WHITE_NITS = 203
# Light above this share of white is squeezed, so that highlights are not burnt out.
KNEE = 0.75
GAMMA = 2.4
TO_BT709 = np.array([[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]])
"""From BT.2020's primaries, for blue, green and red."""
LUMINANCE = np.array([[0.0593, 0.6780, 0.2627]])


def to_ordinary_range(image: NDArray[np.uint16], transfer: int) -> NDArray[np.uint8]:
    """Convert blue, green and red of 10 bits."""
    light = _light(transfer).take(image, mode="clip")
    if transfer == HLG:  # It codes the scene's light, to which a display adds a gamma of 1.2.
        light *= cv2.transform(light, LUMINANCE).reshape(*light.shape[:2], 1) ** 0.2
    light = cv2.transform(light, TO_BT709).clip(0)
    light = np.minimum(light, KNEE) + (1 - KNEE) * np.tanh((light - KNEE).clip(0) / (1 - KNEE))
    return np.asarray(cv2.convertScaleAbs(light ** (1 / GAMMA), alpha=255), np.uint8)


@cache
def ordinary_greys(transfer: int) -> NDArray[np.uint8]:
    """Map 10-bit luma to the 8-bit luma of ordinary video."""
    levels = ((np.arange(1024) - 64) / 876 * 1023).clip(0, 1023).astype(np.uint16)
    greys = to_ordinary_range(np.dstack([levels] * 3), transfer)[0, :, 1]
    return (16 + greys / 255 * 219).round().astype(np.uint8)


@cache
def _light(transfer: int) -> NDArray[np.float32]:
    """Give each level's light, where white is 1."""
    level = np.linspace(0, 1, 1024)
    if transfer == HLG:
        scene = np.where(
            level <= 0.5, level**2 / 3, (np.exp((level - 0.55991073) / 0.17883277) + 0.28466892) / 12
        )
        return np.asarray(scene * (1000 / WHITE_NITS) ** (1 / 1.2), np.float32)
    root = level ** (1 / 78.84375)
    nits = 10_000 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    return np.asarray(nits / WHITE_NITS, np.float32)
