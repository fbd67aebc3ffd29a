"""Lowering the sampling rate for Praat, whose own resampling costs more than the analyses that need it."""

from typing import Any

import numpy as np
import parselmouth
from scipy.fft import next_fast_len
from scipy.signal import resample

from mci_assets.audio.decode import RATE, Samples
from mci_assets.core.arrays import Floats

STEPS_PER_S = 200


def sound_at_rate(samples: Samples | Floats, rate: int, start_s: float = 0.0) -> Any:
    """Cut the spectrum off sharply, as Praat does: a filter's slope would pass for a formant.

    `rate` is a multiple of 200 Hz.
    """
    steps = next_fast_len(len(samples) * STEPS_PER_S // RATE + 10, real=True)
    padded = np.pad(samples.astype(np.float64), (0, steps * RATE // STEPS_PER_S - len(samples)))
    lowered = resample(padded, steps * rate // STEPS_PER_S)
    return parselmouth.Sound(lowered[: len(samples) * rate // RATE], rate, start_s)
