"""What a face theme like the paper's costs by default: 35 half-hour videos at 720p, in ten folds.

    OMP_NUM_THREADS=1 python -m benchmarks.face_budget

Each step is timed on a three-minute call, or for one epoch, and multiplied out for two workers. The
participant is taken to be on screen all the time, which costs most.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.timing import print_table, timed
from mci_assets.core.hardware import Hardware
from mci_assets.evaluation.learner import Fitting
from mci_assets.tasks.face.measures.crops import IMAGES
from mci_assets.tasks.face.measures.extraction import extract_crops
from mci_assets.tasks.face.measures.source import Source
from mci_assets.tasks.face.models.classifier import VideoClassifier
from mci_assets.tasks.face.models.latents import encode_crops, fit_autoencoder
from mci_assets.tasks.face.models.stored import ENCODER, LATENTS_COLUMN
from mci_assets.tasks.face.settings import FaceSettings
from samples import DATA
from samples.face_videos import TAG, WOMAN, Call, Shot, Tile, repeat_video

VIDEOS, CALLS_A_VIDEO, WORKERS = 35, 10, 2


def main(folder: Path) -> None:
    settings = FaceSettings()
    fits, calls = settings.folds + 1, VIDEOS * CALLS_A_VIDEO
    autoencoder, transformer = (
        part.model_copy(update={"epochs": 1}) for part in (settings.autoencoder, settings.transformer)
    )
    short = Call([Shot(10, [Tile(WOMAN, TAG)])]).write(folder / "short.mp4", DATA)
    source = Source(repeat_video(short, 18, folder / "call.mp4"), TAG)
    (latents := folder / "latents").mkdir()
    table = pd.DataFrame({LATENTS_COLUMN: [latents] * VIDEOS})

    def fit_transformer() -> VideoClassifier:
        return VideoClassifier.fit(table, np.arange(VIDEOS) % 2, transformer, Fitting())

    def cost_s(work) -> float:
        work()  # Loads the libraries.
        return timed(work).cpu_s

    costs_s = {
        "Crops": calls * cost_s(lambda: extract_crops(source, settings.crops, folder)),
        "Autoencoders": (fits * settings.autoencoder.epochs)
        * cost_s(lambda: fit_autoencoder([folder] * VIDEOS, autoencoder, Fitting(), folder)),
        "Latents": fits
        * calls
        * cost_s(lambda: encode_crops(folder, folder / ENCODER, Hardware("cpu"), latents)),
        "Transformers": fits * settings.transformer.epochs * cost_s(fit_transformer),
    }
    model = fit_transformer()
    costs_s["Predictions"] = calls * cost_s(lambda: model.predict(table[:1]))
    costs_s["All"] = sum(costs_s.values())
    print_table(["Step", "Minutes on two cores"], ([name, s / WORKERS / 60] for name, s in costs_s.items()))
    print(f"Crops: {calls * (folder / IMAGES).stat().st_size / 1e9:.2f} GB")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
