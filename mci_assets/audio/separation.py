"""Finding the voices on one track: split the speech too finely, then join what is one person's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist

from mci_assets.audio.decode import Samples
from mci_assets.audio.likeness import Voice, contrast, sampling
from mci_assets.audio.spans import Span, merge
from mci_assets.audio.spectra import HOP_S, mel_power
from mci_assets.audio.timbre import timbres
from mci_assets.audio.voice_count import UNPROMPTED_S, UNPROMPTED_SHARE
from mci_assets.audio.voiceprints import BANDS, WINDOW_S, unit, voiceprints
from mci_assets.core.arrays import Floats, Ints

CELL_S = 0.4
BREATH_S = 0.25
# What a change of speaker must gain in cosine similarity, after a gap of so many seconds.
SWITCH_GAPS_S, SWITCH_COSTS = (0.0, 0.1, 0.3, 0.6), (0.4, 0.35, 0.28, 0.0)
# What a unit of squared distance in timbre is worth in cosine similarity.
TIMBRE_WEIGHT = 0.012
ROUNDS = 5
# Cells this near in cosine distance are nearly always one person's.
FINE_DISTANCE = 0.17
MOST_CLUSTERED_CELLS = 2500
MOST_CLUSTERS = 40
# A person's manner varies, so more speech than this makes a voiceprint no surer.
MOST_WINDOWS = 12
# The squared distance up to which two timbres are one person's, and how much a greater one counts.
OWN_TIMBRE, SAMPLING_TIMBRE, TIMBRE_POWER = 3.5, 11.0, 0.7
# Under this contrast, two clusters are plainly one voice.
PLAIN_CONTRAST = 0.75
SHORTEST_VOICE_S = 0.9
# One person can put on a voice for a phrase, so a brief voice must differ more: seconds, and the contrast.
BRIEF_S, BRIEF_CONTRAST = (1.2, 1.5, 3.0), (1.8, 1.2, 1.0)
# Laughs and asides add up in more speech than this, so the seconds above grow with its square root.
USUAL_SPEECH_S = 30.0


@dataclass(frozen=True)
class _Clusters:
    centres: Floats
    timbres: Floats
    seconds: Floats
    windows: Floats


class _Cells:
    """The speech in short pieces, each with the voiceprint of the window round it."""

    def __init__(self, samples: Samples, speech: Sequence[Span]) -> None:
        mel = mel_power(samples, BANDS)
        self.spans, contexts = zip(*_cut(speech), strict=True)
        distinct = {context: index for index, context in enumerate(dict.fromkeys(contexts))}
        self.prints = voiceprints([_frames(mel, span) for span in distinct])[[distinct[c] for c in contexts]]
        self.timbres = timbres([_frames(mel, span) for span in self.spans])
        starts, ends = np.array(self.spans).T
        self.seconds, gaps = ends - starts, np.concatenate([[0], starts[1:] - ends[:-1]])
        self._costs = np.interp(gaps, SWITCH_GAPS_S, SWITCH_COSTS)
        self._filled = np.array([context.length_s for context in contexts]) / WINDOW_S
        self._windows = self.seconds / WINDOW_S / np.sqrt(self._filled)

    def clusters(self, labels: Ints) -> _Clusters:
        """Describe the clusters from 0 up. Cells labelled -1 belong to none."""
        members = labels == np.unique(labels[labels >= 0])[:, None]
        seconds = members @ self.seconds
        # Fillers and coughs are alike among themselves, so short windows never make a sure voiceprint.
        most = MOST_WINDOWS * (members @ (self.seconds * self._filled) / seconds) ** 2
        centres = unit((members * self._windows) @ self.prints).astype(np.float64)
        timbre = (members * self.seconds) @ self.timbres / seconds[:, None]
        return _Clusters(centres, timbre, seconds, np.minimum(members @ self._windows, most))

    def voices(self, labels: Ints, contrasts: Floats) -> list[Voice]:
        found, order = self.clusters(labels), list(dict.fromkeys(labels.tolist()))
        return [
            Voice(
                merge(span for span, own in zip(self.spans, labels == label, strict=True) if own),
                found.centres[label].round(4).tolist(),
                round(float(found.windows[label]), 2),
                [round(float(contrasts[label, other]), 2) for other in order if other != label],
            )
            for label in order
        ]

    def relabelled(self, labels: Ints) -> Ints:
        """Give each cell to the nearest cluster, keeping turns in one piece."""
        for _ in range(ROUNDS):
            found = self.clusters(labels)
            distances = cdist(self.timbres, found.timbres, "sqeuclidean")
            evidence = self.prints @ found.centres.T - TIMBRE_WEIGHT * distances
            evidence *= (self.seconds / CELL_S)[:, None]
            before, labels = labels, np.unique(_smoothed(evidence, self._costs), return_inverse=True)[1]
            if (labels == before).all():
                break
        return labels


def separate(samples: Samples, speech: Sequence[Span]) -> list[list[Voice]]:
    """Give the ways to split the speech between which the sound cannot decide, from most voices to fewest.

    Mostly there is one. Its voices are in the order of first speaking.
    """
    return _splits(_Cells(samples, speech)) if speech else [[]]


def _splits(cells: _Cells) -> list[list[Voice]]:
    labels, splits = cells.relabelled(_fine_labels(cells)), []
    scale = max(1.0, np.sqrt(cells.seconds.sum() / USUAL_SPEECH_S))
    while len((found := cells.clusters(labels)).seconds) > 1:
        contrasts = _contrasts(found)
        if contrasts.min() > PLAIN_CONTRAST and found.seconds.min() < SHORTEST_VOICE_S * scale:
            labels = cells.relabelled(np.where(labels == found.seconds.argmin(), -1, labels))
            continue
        shorter_s = np.minimum.outer(found.seconds, found.seconds)
        contrasts /= np.interp(shorter_s / scale, BRIEF_S, BRIEF_CONTRAST)
        if contrasts.min() > PLAIN_CONTRAST:
            splits.append(cells.voices(labels, contrasts))
        if (contrasts >= np.where(shorter_s < UNPROMPTED_S, 1 / UNPROMPTED_SHARE, 1)).all():
            return splits
        first, second = np.unravel_index(contrasts.argmin(), contrasts.shape)
        labels = cells.relabelled(np.where(labels == first, second, labels))
    return [*splits, cells.voices(labels, np.ones((1, 1)))]


def _contrasts(found: _Clusters) -> Floats:
    """Timbre can only add to the voiceprints' contrast, since a far microphone makes all timbres alike."""
    usual = OWN_TIMBRE + SAMPLING_TIMBRE * sampling(found.windows, found.windows)
    excess = np.maximum(1, cdist(found.timbres, found.timbres, "sqeuclidean") / usual)
    contrasts = contrast(found.centres @ found.centres.T, found.windows, found.windows)
    contrasts *= excess**TIMBRE_POWER
    np.fill_diagonal(contrasts, np.inf)
    return contrasts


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
