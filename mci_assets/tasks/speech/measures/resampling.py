"""Lowering the sampling rate for Praat, whose own resampling costs more than the analyses that need it."""

from typing import Any

import numpy as np
import parselmouth
from scipy.fft import irfft, next_fast_len, rfft

from mci_assets.audio.decode import RATE, Samples
from mci_assets.core.arrays import Floats

STEPS_PER_S = 200


def sound_at_rate(samples: Samples | Floats, rate: int, start_s: float = 0.0) -> Any:
    """Cut the spectrum off sharply, as Praat does: a filter's slope would pass for a formant.

    `rate` is a multiple of 200 Hz.
    """
    steps = next_fast_len(len(samples) * STEPS_PER_S // RATE + 10, real=True)
    spectrum = rfft(samples.astype(np.float64), steps * RATE // STEPS_PER_S)
    lowered = irfft(spectrum, steps * rate // STEPS_PER_S) * (rate / RATE)
    return parselmouth.Sound(lowered[: len(samples) * rate // RATE], rate, start_s)
