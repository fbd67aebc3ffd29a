"""The sound embedding: the mean of a Whisper encoder's last states over the participant's speech."""

from collections.abc import Iterable, Sequence

import numpy as np

from mci_assets.audio.decode import Samples
from mci_assets.audio.recognition.engine import STATE_S, Encoded, Whisper
from mci_assets.audio.recognition.windows import Window, pack
from mci_assets.audio.spans import Span
from mci_assets.core.arrays import Floats


def embed_sound(
    whisper: Whisper, samples: Samples, speech: Sequence[Span], others: Sequence[Span] = ()
) -> list[float] | None:
    return mean_state(voiced_sum(w, whisper.encode(w.sound(samples))) for w in pack(samples, speech, others))


def voiced_sum(window: Window, encoded: Encoded) -> tuple[Floats, int]:
    """Give the sum of a window's states where there is speech, and their number."""
    middles = (np.flatnonzero(window.voiced) + 0.5) * window.length_s / len(window.frames)
    return encoded.states[(middles / STATE_S).astype(int)].sum(axis=0, dtype=np.float64), len(middles)


def mean_state(states: Iterable[tuple[Floats, int]]) -> list[float] | None:
    sums = list(states)
    if not sums:
        return None
    mean: list[float] = (np.sum([s for s, _ in sums], axis=0) / sum(n for _, n in sums)).round(5).tolist()
    return mean
