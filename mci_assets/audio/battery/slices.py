"""One test's share of what was heard in a whole battery, moved to the part's own clock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from mci_assets.audio.roles import ORDINALS
from mci_assets.audio.spans import Span, intersect, merge
from mci_assets.audio.transcript import Line, Transcript, Voices, Word
from mci_assets.audio.transcription_steps import SHORTEST_S, Sound
from mci_assets.audio.words import find_words
from mci_assets.core.errors import Unusable
from mci_assets.core.recording import Recording


def whole_of(part: Recording) -> Recording | None:
    """Give the battery whose sound a part is in, with any correction of the part's `speaker` or `track`."""
    if not ((whole := part.whole) and whole.file):
        return None
    if (part.speaker, part.track) == (whole.speaker, whole.track):
        return whole
    ordinal, is_separated = (
        (part.speaker or "").lower(),
        not (whole.speaker or whole.transcript or whole.turns),
    )
    if part.track == whole.track and is_separated and ordinal in ORDINALS:
        return replace(whole, voice=ORDINALS.index(ordinal))
    return replace(whole, speaker=part.speaker, track=part.track, voice=None)


@dataclass(frozen=True)
class Slice:
    """The times are on the clock of the battery's clip."""

    start_s: float
    end_s: float

    @classmethod
    def of(cls, part: Recording, whole: Sound) -> "Slice":
        offset_s = (part.whole and part.whole.start_s) or 0.0
        start_s = (part.start_s or 0.0) - offset_s
        end_s = whole.duration_s if part.end_s is None else min(part.end_s - offset_s, whole.duration_s)
        if start_s < 0 or end_s - start_s < SHORTEST_S:
            raise Unusable("start_s lies outside the battery's recording")
        return cls(start_s, end_s)

    @property
    def duration_s(self) -> float:
        return round(self.end_s - self.start_s, 3)

    def spans(self, spans: Sequence[Span]) -> list[Span]:
        within = intersect(spans, [Span(self.start_s, self.end_s)])
        return merge((start_s - self.start_s, end_s - self.start_s) for start_s, end_s in within)

    def sound(self, whole: Sound) -> Sound:
        """The recording conditions stay the battery's: the room is the same, and is heard better in all."""
        speech, other_channel = self.spans(whole.speech), self.spans(whole.other_channel)
        return replace(whole, duration_s=self.duration_s, speech=speech, other_channel=other_channel)

    def voices(self, whole: Voices) -> Voices:
        own, others = self.spans(whole.participant), self.spans(whole.others)
        return replace(whole, duration_s=self.duration_s, participant=own, others=others)

    def transcript(self, whole: Transcript) -> Transcript:
        """Keep each recognised word whose middle lies in the part, with the punctuation after it."""
        lines, words, remaining = [], [], iter(whole.words)
        for line in whole.lines:
            starts = [match.start() for match in find_words(line.text)]
            heard = list(islice(remaining, len(starts)))
            if kept := [place for place, word in enumerate(heard) if self._holds(word)]:
                edges = [0, *starts[1:], len(line.text)]
                text = line.text[edges[kept[0]] : edges[kept[-1] + 1]].strip()
                lines.append(Line(text, self._moved(line.start_s), self._moved(line.end_s)))
                words += [
                    replace(word, start_s=self._moved(word.start_s), end_s=self._moved(word.end_s))
                    for word in heard[kept[0] : kept[-1] + 1]
                ]
        return replace(whole, lines=lines, words=words)

    def _holds(self, word: Word) -> bool:
        return self.start_s <= ((word.start_s or 0) + (word.end_s or 0)) / 2 <= self.end_s

    def _moved(self, time_s: float | None) -> float:
        return round(min(max((time_s or 0) - self.start_s, 0), self.duration_s), 3)
