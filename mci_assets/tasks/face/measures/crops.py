"""A video's face crops on disk: JPEG images end to end in one file, and an index of them in another."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from safetensors.numpy import load_file, save_file

from mci_assets.core.arrays import Floats, Ints
from mci_assets.tasks.face.measures.picture import Image

CROP_PX = 96
JPEG_QUALITY = 95
IMAGES = "crops.mjpeg"
INDEX = "crops.safetensors"


def to_jpeg(image: Image) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def spread(count: int, most: int) -> Ints:
    """Choose up to `most` rows evenly from `count`."""
    return np.linspace(0, count - 1, min(most, count)).round().astype(np.int64)


class Crops:
    """Reads only the crops that it is asked for."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / IMAGES
        index = load_file(folder / INDEX)
        self._offsets = index["offsets"]
        self.ticks: Ints = index["ticks"]
        self.boxes: Floats = index["boxes"]
        """Left, top, right and bottom, in the upright picture's pixels."""
        self.confidences: Floats = index["confidences"]

    def __len__(self) -> int:
        return len(self.ticks)

    def images(self, rows: Iterable[int]) -> Image:
        decoded = []
        with self._file.open("rb") as file:
            for row in rows:
                file.seek(self._offsets[row])
                jpeg = file.read(self._offsets[row + 1] - self._offsets[row])
                decoded.append(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))
        return np.array(decoded)


class CropWriter:
    """Takes every sighting as it comes, and then keeps only the participant's."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        (folder / INDEX).unlink(missing_ok=True)
        self._file = (folder / IMAGES).open("w+b")
        self._offsets = [0]
        self._sightings: list[tuple[float, ...]] = []

    def add(self, image: Image, tick: int, box: Iterable[float], confidence: float) -> None:
        self._offsets.append(self._offsets[-1] + self._file.write(to_jpeg(image)))
        self._sightings.append((tick, *box, confidence))

    def keep(self, rows: Ints) -> None:
        offsets = [0]
        for row in rows.tolist():
            self._file.seek(self._offsets[row])
            jpeg = self._file.read(self._offsets[row + 1] - self._offsets[row])
            self._file.seek(offsets[-1])
            offsets.append(offsets[-1] + self._file.write(jpeg))
        self._file.truncate(offsets[-1])
        kept = np.array(self._sightings)[rows]
        index = {
            "offsets": np.array(offsets, dtype=np.int64),
            "ticks": kept[:, 0].astype(np.int64),
            "boxes": kept[:, 1:5].copy(),
            "confidences": kept[:, 5].copy(),
        }
        save_file(index, self._folder / INDEX)

    def close(self) -> None:
        self._file.close()
        if not (self._folder / INDEX).exists():  # Nobody was chosen, so these may be anyone's face.
            (self._folder / IMAGES).unlink()
