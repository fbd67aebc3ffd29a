"""The files that hold an autoencoder and a video's latents."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mci_assets.core.arrays import Ints

LATENTS_COLUMN = "latents"
ENCODER = "encoder.safetensors"
DECODER = "decoder.safetensors"
DEVIATIONS = "deviations.npy"
SUMMARY = "summary.npz"

Singles = NDArray[np.float32]


def save_latents(latents: Singles, ticks: Ints, folder: Path) -> None:
    """Keep the mean apart, so that half precision is spent on how the face changes."""
    mean = latents.mean(axis=0, dtype=np.float64).astype(np.float32)
    np.save(folder / DEVIATIONS, (latents - mean).astype(np.float16))
    np.savez(folder / SUMMARY, ticks=ticks, mean=mean, variance=(latents - mean).var(axis=0))


class Latents:
    """A video's latents, of which only the rows asked for are read."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / DEVIATIONS
        with np.load(folder / SUMMARY) as summary:
            self.ticks: Ints = summary["ticks"]
            self.mean: Singles = summary["mean"]
            self.variance: Singles = summary["variance"]

    def deviations(self, rows: Ints) -> Singles:
        """Give latents less the video's mean, in the shape of `rows`."""
        return np.asarray(np.load(self._file, mmap_mode="r")[rows], dtype=np.float32)
