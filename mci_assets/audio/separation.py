"""Splitting the speech on one track between two voices, and measuring how alike they are."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from mci_assets.audio.decode import Samples
from mci_assets.audio.spans import Span, merge
from mci_assets.audio.spectra import HOP_S, mel_power
from mci_assets.audio.transcript import Separation
from mci_assets.audio.voiceprints import BANDS, WINDOW_S, unit, voiceprints
from mci_assets.core.arrays import Bools, Floats

CELL_S = 0.4
BREATH_S = 0.25
# What a change of speaker must gain in cosine similarity: at a pause, at a short gap, and within speech.
SWITCH_COSTS = (0.06, 0.2, 0.3)
SEEDS = 6
ROUNDS = 10
COMPARED_WINDOWS = 20


def separate(samples: Samples, speech: Sequence[Span]) -> Separation | None:
    """Give the best split in two, even of one person's speech: its `likeness` tells which it was."""
    if not speech:
        return None
    mel = mel_power(samples, BANDS)
    # The encoder takes raw power, so a bump of the microphone would pass for another person.
    mel[:, 0] = np.minimum(mel[:, 0], 2 * mel[:, 1])
    cells, contexts = zip(*_cells(speech), strict=True)
    distinct = {context: index for index, context in enumerate(dict.fromkeys(contexts))}
    prints = voiceprints([_frames(mel, context) for context in distinct])[[distinct[c] for c in contexts]]
    second = _best_split(prints, np.array(cells), np.array([context.length_s for context in contexts]))
    if second is None:
        return None
    voices = [merge(c for c, side in zip(cells, second, strict=True) if side == s) for s in (False, True)]
    first_print, second_print = (_whole_voice(mel, spans) for spans in voices)
    return Separation(voices[0], voices[1], likeness=round(float(first_print @ second_print), 3))


def _cells(speech: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
    """Cut speech into short cells. Pair each with the window round it that gives its voiceprint."""
    breaths = iter(merge(speech, BREATH_S))
    breath = next(breaths)
    for span in speech:
        breath = breath if span.start_s < breath.end_s else next(breaths)
        edges = np.linspace(span.start_s, span.end_s, max(1, round(span.length_s / CELL_S)) + 1).tolist()
        for start, end in pairwise(edges):
            opening = max(breath.start_s, min((start + end - WINDOW_S) / 2, breath.end_s - WINDOW_S))
            yield Span(start, end), Span(opening, min(opening + WINDOW_S, breath.end_s))


def _frames(mel: Samples, span: Span) -> Samples:
    first = min(round(span.start_s / HOP_S), len(mel) - 1)
    return mel[first : max(first + 1, round(span.end_s / HOP_S))]


def _best_split(prints: Samples, cells: Floats, context_s: Floats) -> Bools | None:
    """Flag the second voice's cells by two-means from several starts, keeping turns in one piece."""
    lengths = (cells[:, 1] - cells[:, 0]) / CELL_S
    weights = lengths * context_s / WINDOW_S  # A short context says little about the voice.
    gaps = np.concatenate([[0], cells[1:, 0] - cells[:-1, 1]])
    costs = np.select([gaps > BREATH_S, gaps > 0], SWITCH_COSTS[:2], SWITCH_COSTS[2])
    best, tightest = None, 0.0
    for second in _starts(prints, weights):
        for _ in range(ROUNDS):
            centres = unit(np.array([weights * ~second, weights * second]) @ prints)
            before, second = second, _smoothed(prints @ (centres[1] - centres[0]) * lengths, costs)
            if (second == before).all():
                break
        tightness = np.linalg.norm(np.array([weights * ~second, weights * second]) @ prints, axis=1).sum()
        if second.any() and not second.all() and tightness > tightest:
            best, tightest = second ^ second[0], tightness
    return best


def _starts(prints: Samples, weights: Floats) -> Iterator[Bools]:
    """Start from the main axes, which find an even split, and from outliers, which find a rare voice."""
    centred = (prints - prints.mean(axis=0)) * np.sqrt(weights)[:, None]
    axes = np.linalg.eigh(centred.T @ centred)[1]
    yield from (centred @ axes[:, -rank] > 0 for rank in (1, 2))
    nearest = prints @ unit(prints.mean(axis=0)) + 0.3 * (1 - weights.clip(max=1))
    for _ in range(SEEDS):
        likeness = prints @ prints[nearest.argmin()]
        nearest = np.maximum(nearest, likeness)
        yield likeness > np.quantile(likeness, 0.85)


def _smoothed(evidence: Floats, costs: Floats) -> Bools:
    """Find the best sequence of two labels (Viterbi), given each cell's evidence for the second."""
    leads, lead = [], 0.0
    for gain, cost in zip(evidence.tolist(), costs.tolist(), strict=True):
        lead = gain + max(-cost, min(cost, lead))
        leads.append(lead)
    second = np.array(leads) > 0
    for index in range(len(leads) - 2, -1, -1):
        if abs(leads[index]) <= costs[index + 1]:
            second[index] = second[index + 1]
    return second


def _whole_voice(mel: Samples, spans: Sequence[Span]) -> Samples:
    """Describe a voice from its speech joined up, so that single words compare fairly with sentences."""
    joined, size = np.concatenate([_frames(mel, span) for span in spans]), round(WINDOW_S / HOP_S)
    count = min(COMPARED_WINDOWS, 1 + 2 * len(joined) // size)
    firsts = np.linspace(0, max(0, len(joined) - size), count).astype(int)
    return unit(voiceprints([joined[first : first + size] for first in firsts]).mean(axis=0))
