"""Studies for the real face transformer, on made-up latents so small that hundreds can be run."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mci_assets.tasks.face.models.autoencoders import LATENT_SIZE
from mci_assets.tasks.face.models.learner import TransformerLearner
from mci_assets.tasks.face.models.stored import LATENTS_COLUMN, save_latents
from mci_assets.tasks.face.settings import TransformerSettings
from samples.designs import Simulated, real_effect

FRAMES = 2
SETTINGS = TransformerSettings(
    sequence_frames=FRAMES,
    centre_videos=False,
    feed_forward_width=16,
    epochs=4,
    batch_size=16,
    learning_rate=1e-3,
)


def face_study(seed: int, people: int, area: float, folder: Path) -> Simulated:
    """Spread six of a simulated study's measures over the latents of one short sequence per person."""
    study, random = real_effect(seed, people, area), np.random.default_rng([seed, 6])
    means = study.inputs.to_numpy()[:, :6] @ random.normal(size=(6, LATENT_SIZE))
    folders = [folder / str(person) for person in range(people)]
    for mean, place in zip(means, folders, strict=True):
        place.mkdir(exist_ok=True)
        latents = mean + random.normal(size=(FRAMES, LATENT_SIZE))
        save_latents(latents.astype(np.float32), np.arange(FRAMES), place)
    inputs = pd.DataFrame({LATENTS_COLUMN: folders})
    return replace(study, inputs=inputs, learner=TransformerLearner(settings=SETTINGS), repeats=1)
