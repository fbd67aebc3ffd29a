"""Mel spectra, for the recognisers and for telling sounds apart."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mci_assets.audio.decode import RATE, Samples
from mci_assets.core.arrays import Floats

WINDOW = 400
HOP = 160
HOP_S = HOP / RATE
FRAMES_AT_ONCE = 3000


def mel_power(samples: Samples, bands: int) -> Samples:
    """Give the power in each band of 25 ms frames, a row for each 10 ms and centred on its time."""
    return band_power(np.pad(samples, WINDOW // 2, mode="reflect"), np.hanning(WINDOW + 1)[:-1], bands)


def band_power(padded: Samples, taper: Floats, bands: int) -> Samples:
    """Do so with any taper, on sound that has been padded by half its length."""
    from scipy.fft import rfft

    frames = sliding_window_view(padded, len(taper))[::HOP][:-1]
    blocks = np.array_split(frames, len(frames) // FRAMES_AT_ONCE + 1)
    filters = _mel_filters(bands, len(taper))
    return np.concatenate([np.abs(rfft(block * taper.astype(np.float32))) ** 2 @ filters for block in blocks])


@cache
def _mel_filters(bands: int, length: int) -> Samples:
    """Make triangles of equal area on Slaney's mel scale, which is linear up to 1 kHz (15 mel)."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / log_step, bands + 2)
    corners = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * log_step))
    hertz = np.fft.rfftfreq(length, 1 / RATE)
    triangles = [np.interp(hertz, corners[i : i + 3], [0, 1, 0]) for i in range(bands)]
    filters: Samples = (np.transpose(triangles) * 2 / (corners[2:] - corners[:-2])).astype(np.float32)
    return filters
