"""Telling a held vowel from speech. Silero hears its onset, and Whisper would make up words for it."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mci_assets.audio.decode import RATE, Samples, cut
from mci_assets.audio.spans import Span, total_s
from mci_assets.audio.spectra import HOP, HOP_S, mel_power

LONGEST_TASK_S = 120
SHORTEST_HOLD_S = 0.7
LONGEST_ONSET_S = 1.0
LOUD_WITHIN_DB = 15
STEP_FRAMES = 10
STEADY_DB = 4.2
PERIODIC = 0.55
PITCH_WINDOW = 800
PITCH_LAGS = slice(RATE // 500, RATE // 60)


def is_held_vowel(samples: Samples, speech: Sequence[Span]) -> bool:
    """Say whether what Silero took for speech is only a vowel. A timer's beep or music is steady too."""
    if not (speech and _is_steady(samples)):
        return False
    return total_s(speech) < LONGEST_ONSET_S or _is_steady(np.concatenate([cut(samples, s) for s in speech]))


def _is_steady(samples: Samples) -> bool:
    """Say whether the loud part of a recording has a pitch, unlike noise, and one timbre, unlike speech."""
    from scipy.fft import dct, irfft, rfft
    from scipy.ndimage import uniform_filter1d

    if not SHORTEST_HOLD_S <= len(samples) / RATE <= LONGEST_TASK_S or not samples.any():
        return False
    samples = samples / np.abs(samples).max()
    # Bands from 200 Hz to 3.5 kHz leave out hum, and are all that a telephone keeps.
    power = uniform_filter1d(mel_power(samples, 40)[:, 2:30], 5, axis=0).clip(1e-12)
    energy = power.sum(axis=1)
    loud = energy > np.quantile(energy, 0.99) * 10 ** (-LOUD_WITHIN_DB / 10)
    lasting = np.flatnonzero(loud[:-STEP_FRAMES] & loud[STEP_FRAMES:])
    if len(lasting) * HOP_S < SHORTEST_HOLD_S:
        return False
    level_db = 10 * np.log10(power + power.max(axis=1, keepdims=True) * 1e-4)
    envelope = dct(level_db, norm="ortho")[:, :9] / np.sqrt(power.shape[1])
    if np.median(np.linalg.norm(envelope[lasting + STEP_FRAMES] - envelope[lasting], axis=1)) > STEADY_DB:
        return False
    frames = sliding_window_view(np.diff(samples), PITCH_WINDOW)[lasting[::5] * HOP]
    correlation = irfft(np.abs(rfft(frames, 2 * PITCH_WINDOW)) ** 2)
    return bool(np.median(correlation[:, PITCH_LAGS].max(axis=1) / (correlation[:, 0] + 1e-12)) > PERIODIC)
