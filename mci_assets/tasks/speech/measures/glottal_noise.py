"""The glottal-to-noise excitation ratio (Michaelis, Gramss and Strube, 1997), at a bounded cost."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mci_assets.audio.decode import Samples, cut
from mci_assets.audio.spans import Span, total_s
from mci_assets.core.arrays import Floats
from mci_assets.tasks.speech.measures.resampling import sound_at_rate

SHORTEST_PIECE_S = 0.08
LONGEST_PIECE_S = 13.0
SAMPLED_PIECES = 28
SAMPLED_S = 26.0
ANALYSIS_RATE = 10_000
# Praat's 80 Hz compares 1,225 pairs of bands; this compares 120, and finds nearly the same best pair.
BAND_STEP_HZ = 250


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
    return float(np.mean([_gne(cut(samples, piece)) for piece in chosen]))


def _split(span: Span) -> list[Span]:
    edges = np.linspace(*span, int(np.ceil(span.length_s / LONGEST_PIECE_S)) + 1)
    return [Span(start, end) for start, end in pairwise(edges)]


def _gne(piece: Samples) -> float:
    return float(sound_at_rate(piece, ANALYSIS_RATE).to_harmonicity_gne(step=BAND_STEP_HZ).values.max())
