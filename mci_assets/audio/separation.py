"""Finding the voices on one track: split the speech too finely, then join what is one person's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from mci_assets.audio.decode import Samples
from mci_assets.audio.likeness import Voice, contrast
from mci_assets.audio.spans import Span, merge
from mci_assets.audio.spectra import HOP_S, mel_power
from mci_assets.audio.voiceprints import BANDS, WINDOW_S, unit, voiceprints
from mci_assets.core.arrays import Floats, Ints

CELL_S = 0.4
BREATH_S = 0.25
# What a change of speaker must gain in cosine similarity: at a pause, at a short gap, and within speech.
SWITCH_COSTS = (0.06, 0.2, 0.3)
ROUNDS = 5
# Cells this near in cosine distance are nearly always one person's.
FINE_DISTANCE = 0.25
MOST_CLUSTERED_CELLS = 2500
MOST_CLUSTERS = 40
# A person's manner varies, so more speech than this makes a voiceprint no surer.
MOST_WINDOWS = 12
# Under this contrast, two clusters are plainly one voice.
PLAIN_CONTRAST = 0.8
SHORTEST_VOICE_S = 0.9
# One person can put on a voice for a phrase, so a brief voice must differ more: seconds, and the contrast.
BRIEF_S, BRIEF_CONTRAST = (1.2, 1.5, 3.0), (1.8, 1.2, 1.0)
# Laughs and asides add up in more speech than this, so the seconds above grow with its square root.
USUAL_SPEECH_S = 30.0


@dataclass(frozen=True)
class _Clusters:
    centres: Floats
    seconds: Floats
    windows: Floats


class _Cells:
    """The speech in short pieces, each with the voiceprint of the window round it."""

    def __init__(self, samples: Samples, speech: Sequence[Span]) -> None:
        mel = mel_power(samples, BANDS)
        self.spans, contexts = zip(*_cut(speech), strict=True)
        distinct = {context: index for index, context in enumerate(dict.fromkeys(contexts))}
        self.prints = voiceprints([_frames(mel, span) for span in distinct])[[distinct[c] for c in contexts]]
        starts, ends = np.array(self.spans).T
        self.seconds, gaps = ends - starts, np.concatenate([[0], starts[1:] - ends[:-1]])
        self._costs = np.select([gaps > BREATH_S, gaps > 0], SWITCH_COSTS[:2], SWITCH_COSTS[2])
        self._filled = np.array([context.length_s for context in contexts]) / WINDOW_S
        self._windows = self.seconds / WINDOW_S / np.sqrt(self._filled)

    def clusters(self, labels: Ints) -> _Clusters:
        """Describe the clusters from 0 up. Cells labelled -1 belong to none."""
        members = labels == np.unique(labels[labels >= 0])[:, None]
        seconds = members @ self.seconds
        # Fillers and coughs are alike among themselves, so short windows never make a sure voiceprint.
        most = MOST_WINDOWS * (members @ (self.seconds * self._filled) / seconds) ** 2
        centres = unit((members * self._windows) @ self.prints).astype(np.float64)
        return _Clusters(centres, seconds, np.minimum(members @ self._windows, most))

    def relabelled(self, labels: Ints) -> Ints:
        """Give each cell to the nearest cluster, keeping turns in one piece."""
        for _ in range(ROUNDS):
            evidence = self.prints @ self.clusters(labels).centres.T * (self.seconds / CELL_S)[:, None]
            before, labels = labels, np.unique(_smoothed(evidence, self._costs), return_inverse=True)[1]
            if (labels == before).all():
                break
        return labels


def separate(samples: Samples, speech: Sequence[Span], expected: int = 1) -> list[Voice]:
    """Give every voice, in the order of first speaking. Up to `expected` are kept apart even if alike."""
    if not speech:
        return []
    cells = _Cells(samples, speech)
    labels = cells.relabelled(_fine_labels(cells))
    scale = max(1.0, np.sqrt(cells.seconds.sum() / USUAL_SPEECH_S))
    while (fewer := _one_fewer(cells.clusters(labels), labels, scale, expected)) is not None:
        labels = cells.relabelled(fewer)
    found = cells.clusters(labels)
    return [
        Voice(
            merge(span for span, own in zip(cells.spans, labels == label, strict=True) if own),
            found.centres[label].round(4).tolist(),
            round(float(found.windows[label]), 2),
        )
        for label in dict.fromkeys(labels.tolist())
    ]


def _cut(speech: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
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


def _fine_labels(cells: _Cells) -> Ints:
    """Cluster the cells by average linkage: an even sample of them, in a long recording."""
    labels, step = np.full(len(cells.prints), -1), -(-len(cells.prints) // MOST_CLUSTERED_CELLS)
    if len(labels) == 1:
        return np.zeros(1, np.int64)
    tree = linkage(cells.prints[::step], "average", "cosine")
    labels[::step] = fcluster(tree, FINE_DISTANCE, "distance")
    largest = np.argsort(-np.bincount(labels[::step], cells.seconds[::step]), kind="stable")[:MOST_CLUSTERS]
    return np.where(np.isin(labels, largest), labels, -1)


def _one_fewer(found: _Clusters, labels: Ints, scale: float, expected: int) -> Ints | None:
    """Join two clusters, or dissolve one that is too brief for a voice. None, once all are people."""
    if len(found.seconds) == 1:
        return None
    contrasts = contrast(found.centres @ found.centres.T, found.windows, found.windows)
    np.fill_diagonal(contrasts, np.inf)
    if contrasts.min() > PLAIN_CONTRAST and found.seconds.min() < SHORTEST_VOICE_S * scale:
        return np.where(labels == found.seconds.argmin(), -1, labels)
    limits = np.interp(np.minimum.outer(found.seconds, found.seconds) / scale, BRIEF_S, BRIEF_CONTRAST)
    joinable = contrasts <= (limits if len(contrasts) > expected else PLAIN_CONTRAST)
    if not joinable.any():
        return None
    first, second = np.unravel_index(np.where(joinable, contrasts, np.inf).argmin(), contrasts.shape)
    return np.where(labels == first, second, labels)


def _smoothed(evidence: Floats, costs: Floats) -> Ints:
    """Find the best sequence of labels (Viterbi), given each cell's evidence for each."""
    totals, total = np.empty_like(evidence), np.zeros(evidence.shape[1])
    for index, cost in enumerate(costs):
        total = totals[index] = evidence[index] + np.maximum(total, total.max() - cost)
    labels: Ints = totals.argmax(axis=1)
    stays = totals[:-1] >= (totals[:-1].max(axis=1) - costs[1:])[:, None]
    for index in range(len(labels) - 2, -1, -1):
        if stays[index, labels[index + 1]]:
            labels[index] = labels[index + 1]
    return labels
