"""Vectors that tell voices apart, from Resemblyzer's encoder (Resemble AI, Apache-2.0).

It is a three-layer LSTM trained with the GE2E loss (Wan et al., 2018). Its own package cannot be installed
without a compiler, so the weights ship with this one: see scripts/make_speaker_model.py.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from mci_assets.audio.decode import Samples
from mci_assets.audio.spectra import HOP_S

WEIGHTS = Path(__file__).with_name("resemblyzer.safetensors")
BANDS = 40
WIDTH = 256
LAYERS = 3
WINDOW_S = 1.6
WINDOW = round(WINDOW_S / HOP_S)
# The mean mel power of speech at -25 dBFS. The encoder was trained on speech at -30 dBFS or louder.
TRAINED_POWER = 0.03
WINDOWS_AT_ONCE = 128
# The bands from here lie above 3.7 kHz. Their power is held to this share of the others'.
HISS_BAND = 30
MOST_HISS = 0.3


@torch.inference_mode()
def voiceprints(windows: Sequence[Samples]) -> Samples:
    """Give a unit vector for each window of mel power, of any level and up to `WINDOW` frames.

    A short window is repeated to that length, or all single words would sound like one person.
    """
    encoder, prints = _encoder(), []
    for first in range(0, len(windows), WINDOWS_AT_ONCE):
        batch = np.stack([np.resize(w, (WINDOW, BANDS)) for w in windows[first : first + WINDOWS_AT_ONCE]], 1)
        # The encoder takes raw power, so a bumped microphone or a sharp "s" would pass for another person.
        batch[..., 0] = np.minimum(batch[..., 0], 2 * batch[..., 1])
        low, high = (_power(bands) for bands in np.split(batch, [HISS_BAND], axis=2))
        batch[..., HISS_BAND:] *= np.minimum(1, MOST_HISS * low / high)
        batch *= TRAINED_POWER / _power(batch)
        last_state = encoder["lstm"](torch.from_numpy(batch).float())[0][-1]
        prints.append(encoder["linear"](last_state).relu().numpy())
    return unit(np.concatenate(prints))


def unit(vectors: Samples) -> Samples:
    scaled: Samples = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + np.float32(1e-9))
    return scaled


def _power(batch: Samples) -> Samples:
    power: Samples = batch.mean(axis=(0, 2), keepdims=True) + np.float32(1e-20)
    return power


@cache
def _encoder() -> torch.nn.ModuleDict:
    layers = {"lstm": torch.nn.LSTM(BANDS, WIDTH, LAYERS), "linear": torch.nn.Linear(WIDTH, WIDTH)}
    encoder = torch.nn.ModuleDict(layers)
    encoder.load_state_dict(load_file(WEIGHTS))
    return encoder
