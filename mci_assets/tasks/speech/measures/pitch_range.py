"""The range in which a speaker's pitch lies, from a first, wide search (after De Looze and Hirst, 2008).

Praat's usual range starts above a creaky voice, and then takes hiss near its ceiling for the pitch.
"""

from dataclasses import dataclass

import numpy as np

from mci_assets.core.arrays import Floats

LOWEST_HZ = 50.0
# A voice stays within these multiples of its commonest pitch.
BELOW, ABOVE = 0.6, 2.2
# The usual range serves, so that results compare with others', unless it cuts off or adds this much.
MOST_CUT_OFF, MOST_STRAY = 0.1, 0.2
LEAST_TRUSTED_SHARE = 0.6


@dataclass(frozen=True)
class PitchRange:
    high_hz: float
    """A pitch above this is hiss. Low ones are kept, since any voice may fall into creak."""
    search_hz: tuple[float, float]
    """The floor and ceiling to give Praat."""
    is_trusted: bool
    """False where the pitches found are too scattered to be one voice's."""


def fit_range(pitches_hz: Floats, weights: Floats, usual_hz: tuple[float, float]) -> PitchRange:
    """Centre the range on the octave that holds most of the weight."""
    if not weights.any():
        return PitchRange(usual_hz[1], usual_hz, is_trusted=False)
    order = np.argsort(pitches_hz)
    pitches_hz, shares = pitches_hz[order], np.cumsum([0, *weights[order]]) / weights.sum()

    def share_under(hertz: Floats | float) -> Floats:
        return np.asarray(shares[np.searchsorted(pitches_hz, hertz)])

    opening_hz = pitches_hz[np.argmax(share_under(2 * pitches_hz) - share_under(pitches_hz))]
    middle = (share_under(opening_hz) + share_under(2 * opening_hz)) / 2
    centre_hz = float(pitches_hz[np.searchsorted(shares[1:], middle)])
    low_hz, high_hz = max(BELOW * centre_hz, min(LOWEST_HZ, usual_hz[0])), ABOVE * centre_hz
    own = share_under(high_hz) - share_under(low_hz)
    cut_off = share_under(usual_hz[0]) - share_under(low_hz)
    is_usual = cut_off <= MOST_CUT_OFF and 1 - share_under(high_hz) <= MOST_STRAY
    search_hz = usual_hz if is_usual else (min(low_hz, usual_hz[0]), min(high_hz, usual_hz[1]))
    return PitchRange(high_hz, search_hz, bool(own >= LEAST_TRUSTED_SHARE))
