"""The glottal-to-noise excitation ratio (Michaelis, Gramss and Strube, 1997), at a bounded cost."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from parselmouth.praat import call
from scipy.fft import ifft, next_fast_len, rfft, rfftfreq

from mci_assets.audio.decode import Samples, cut
from mci_assets.audio.spans import Span, total_s
from mci_assets.core.arrays import Floats
from mci_assets.tasks.speech.measures.resampling import sound_at_rate

SHORTEST_PIECE_S = 0.08
LONGEST_PIECE_S = 13.0
SAMPLED_PIECES = 28
SAMPLED_S = 26.0
ANALYSIS_RATE = 10_000
# Praat's 80 Hz compares 1,225 pairs of bands; this step compares 120, and finds nearly the same best pair.
BAND_CENTRES_HZ = np.arange(500, 4501, 250)
BAND_WIDTH_HZ = 1000
MOST_LAG = 3


def sample_gne(samples: Samples, voiced: Sequence[Span], times: Floats, periodicity: Floats) -> float | None:
    """Estimate the mean GNE of voiced stretches from a sample of them.

    GNE follows periodicity, given here per voiced frame, so the sample is spread evenly over its range.
    """
    pieces = [piece for span in voiced if span.length_s >= SHORTEST_PIECE_S for piece in _split(span)]
    if not pieces:
        return None
    pieces.sort(key=lambda piece: float(periodicity[slice(*map(times.searchsorted, piece))].mean()))
    count = min(len(pieces), SAMPLED_PIECES, int(SAMPLED_S * len(pieces) / total_s(pieces)))
    chosen = [pieces[int((place + 0.5) * len(pieces) / count)] for place in range(count)]
    return float(np.mean([gne(cut(samples, piece)) for piece in chosen]))


def _split(span: Span) -> list[Span]:
    edges = np.linspace(*span, int(np.ceil(span.length_s / LONGEST_PIECE_S)) + 1)
    return [Span(start, end) for start, end in pairwise(edges)]


def gne(piece: Samples) -> float:
    """Give the best correlation of two bands' envelopes. It is Praat's value, at a fraction of its cost."""
    sound = sound_at_rate(piece, ANALYSIS_RATE)
    sound.subtract_mean()
    tract = call(sound, "To LPC (autocorrelation)", 13, 0.03, 0.01, 1e9)  # With no pre-emphasis.
    excitation = call([sound, tract], "Filter (inverse)").values[0].astype(np.float32)
    count, length = len(excitation), next_fast_len(len(excitation) + ANALYSIS_RATE // 100)
    offsets = (rfftfreq(length, 1 / ANALYSIS_RATE) - BAND_CENTRES_HZ[:, None]).astype(np.float32)
    bands = 1 + np.cos(2 * np.pi * np.clip(offsets / BAND_WIDTH_HZ, -0.5, 0.5))
    envelopes = np.abs(ifft(bands * rfft(excitation, length), length)[:, :count])
    envelopes -= envelopes.mean(axis=1, keepdims=True)
    envelopes /= np.linalg.norm(envelopes, axis=1, keepdims=True) + 1e-30
    correlations = np.array(
        [envelopes[:, lag:] @ envelopes[:, : count - lag].T for lag in range(MOST_LAG + 1)]
    )
    apart = np.abs(BAND_CENTRES_HZ - BAND_CENTRES_HZ[:, None]) >= BAND_WIDTH_HZ / 2
    return float(correlations[:, apart].max(initial=0))
