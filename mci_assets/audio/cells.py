"""Speech in short cells, and how alike any groups of them sound."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

from mci_assets.audio.decode import Samples
from mci_assets.audio.likeness import MOST_WINDOWS, Turn, Voice, contrast, sampling
from mci_assets.audio.spans import Span, merge
from mci_assets.audio.spectra import HOP_S, mel_power
from mci_assets.audio.timbre import timbres
from mci_assets.audio.transcript import UTTERANCE_GAP_S
from mci_assets.audio.voiceprints import BANDS, WINDOW_S, voiceprints
from mci_assets.core.arrays import Bools, Floats, Ints

CELL_S = 0.4
BREATH_S = 0.25
# The squared distance up to which two timbres are one person's, and how much a greater one counts.
OWN_TIMBRE, SAMPLING_TIMBRE, TIMBRE_POWER = 3.5, 11.0, 0.7


@dataclass(frozen=True)
class Clusters:
    centres: Floats
    timbres: Floats
    seconds: Floats
    windows: Floats

    def contrast(self, others: "Clusters") -> Floats:
        """Timbre can only add to the contrast, since a far microphone makes all timbres alike."""
        usual = OWN_TIMBRE + SAMPLING_TIMBRE * sampling(self.windows, others.windows)
        excess = np.maximum(1, cdist(self.timbres, others.timbres, "sqeuclidean") / usual)
        contrasts = contrast(self.centres @ others.centres.T, self.windows, others.windows)
        contrasts *= excess**TIMBRE_POWER
        return contrasts


class Cells:
    """Each cell has a timbre, and the voiceprint of the window round it."""

    def __init__(self, samples: Samples, speech: Sequence[Span]) -> None:
        mel = mel_power(samples, BANDS)
        self.spans, contexts = zip(*_cut(speech), strict=True)
        distinct = {context: index for index, context in enumerate(dict.fromkeys(contexts))}
        self.prints = voiceprints([_frames(mel, span) for span in distinct])[[distinct[c] for c in contexts]]
        self.timbres = timbres([_frames(mel, span) for span in self.spans])
        starts, ends = np.array(self.spans).T
        self.seconds, self.gaps_s = ends - starts, np.concatenate([[0], starts[1:] - ends[:-1]])
        filled = np.array([context.length_s for context in contexts]) / WINDOW_S
        windows, seconds = self.seconds / WINDOW_S / np.sqrt(filled), self.seconds
        # The sums of these describe any group of cells.
        self._terms = np.column_stack(
            [
                seconds,
                seconds * filled,
                windows,
                seconds[:, None] * self.timbres,
                windows[:, None] * self.prints,
            ]
        )

    def within(self, spans: Sequence[Span]) -> Bools:
        """Flag the cells whose middles lie in these spans."""
        flags: Bools = np.searchsorted(np.ravel(spans), np.mean(self.spans, axis=1)) % 2 == 1
        return flags

    def clusters(self, members: Bools) -> Clusters:
        """Describe the cells that each row flags."""
        return _described(members @ self._terms)

    def voices(self, labels: Ints, contrasts: Floats) -> list[Voice]:
        """Give a voice for each label, in the order of first speaking."""
        order = list(dict.fromkeys(labels.tolist()))
        members = labels == np.array(order)[:, None]
        found, turns = self.clusters(members), self._turns(members)
        return [
            Voice(
                merge(span for span, own in zip(self.spans, members[index], strict=True) if own),
                found.centres[index].round(4).tolist(),
                round(float(found.windows[index]), 2),
                [round(float(contrasts[label, other]), 2) for other in order if other != label],
                turns[index],
            )
            for index, label in enumerate(order)
        ]

    def _turns(self, members: Bools) -> list[list[Turn]]:
        """Compare each voice's turns with every voice. Its own is taken without the turn."""
        labels = members.argmax(axis=0)
        edges = np.flatnonzero((self.gaps_s[1:] > UTTERANCE_GAP_S) | (np.diff(labels) != 0)) + 1
        totals, turns = members @ self._terms, np.add.reduceat(self._terms, [0, *edges])
        found: list[list[Turn]] = [[] for _ in members]
        for (first, end), turn in zip(pairwise([0, *edges, len(labels)]), turns, strict=True):
            if len(members) > 1 and members[own := labels[first]].sum() > end - first:
                rest = totals - np.outer(np.arange(len(members)) == own, turn)
                contrasts = _described(turn[None]).contrast(_described(rest))[0].round(2)
                span = Span(round(self.spans[first].start_s, 3), round(self.spans[end - 1].end_s, 3))
                found[own].append(Turn(span, contrasts.tolist()))
        return found


def _described(sums: Floats) -> Clusters:
    (seconds, filled_s, windows), timbre, prints = sums[:, :3].T, *np.split(sums[:, 3:], [BANDS - 1], axis=1)
    # Fillers and coughs are alike among themselves, so short windows never make a sure voiceprint.
    windows = np.minimum(windows, MOST_WINDOWS * (filled_s / seconds) ** 2)
    return Clusters(
        prints / np.linalg.norm(prints, axis=1)[:, None], timbre / seconds[:, None], seconds, windows
    )


def members_of(labels: Ints) -> Bools:
    """Give a row of flags for each label from 0 up. Cells labelled -1 belong to none."""
    members: Bools = labels == np.unique(labels[labels >= 0])[:, None]
    return members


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
