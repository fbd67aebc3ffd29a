"""The participant's part of a transcript that the user supplied."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mci_assets.audio.formats.document import Document
from mci_assets.audio.roles import choose_participant
from mci_assets.audio.spans import Span, intersect, total_s
from mci_assets.audio.transcript import Line, Transcript, Turns, Voices, Word
from mci_assets.audio.voices import turns_of
from mci_assets.audio.words import find_words, has_filler, language_by_script, one_script
from mci_assets.core.errors import Unusable

LEAST_TIMED_SHARE = 0.9


@dataclass(frozen=True)
class Supplied:
    transcript: Transcript
    turns: Turns | None
    """Who speaks when, where the transcript has both speakers and times."""
    shared: bool
    """Whether the lines may be anybody's: they have times, but no speakers."""


def participant_part(
    document: Document,
    speaker: str | None = None,
    language: str | None = None,
    candidates: Sequence[str] = (),
    verbatim: bool | None = None,
    part: tuple[float | None, float | None] = (None, None),
) -> Supplied:
    """Keep the participant's lines. Those with times are kept if their middle lies in `part`."""
    name, warnings = choose_participant(document.lines, speaker)
    start_s, end_s = part[0] or 0.0, part[1] or float("inf")
    own = [line for line in document.lines if line.speaker == name]
    timed = sum(line.start_s is not None for line in own) >= LEAST_TIMED_SHARE * len(own) > 0
    turns = turns_of(document.lines, name, part) if timed and name else None
    lines = [moved for line in own if (moved := _in_part(line, start_s, end_s))]

    text = "\n".join(line.text for line in lines)
    if not language:
        language = document.language or language_by_script(text, candidates)
        if language and candidates and language not in candidates:
            raise Unusable(f"the transcript is in {language[:8]}, which is not among audio.languages")
    lines = [replace(line, text=one_script(line.text, language), speaker=None) for line in lines]
    if verbatim is None:
        verbatim = has_filler(text) if document.verbatim is None else document.verbatim
    words = [word for line in lines for word in _words(line, document.segmented)]
    transcript = Transcript(
        lines=lines, words=words, language=language, origin="supplied", verbatim=verbatim, warnings=warnings
    )
    return Supplied(transcript, turns, shared=timed and name is None)


def without_other_voices(transcript: Transcript, voices: Voices) -> Transcript:
    """Drop the captions that fall mostly in other people's turns."""
    own = [line for line in transcript.lines if not _belongs_to_others(line, voices)]
    if len(own) == len(transcript.lines):
        return transcript
    warning = (
        f"{len(transcript.lines) - len(own)} line(s) of the transcript were left out as another speaker's"
    )
    words = [word for line in own for word in _words(line, segmented=False)]
    return replace(transcript, lines=own, words=words, warnings=[*transcript.warnings, warning])


def _belongs_to_others(line: Line, voices: Voices) -> bool:
    if line.start_s is None or line.end_s is None:
        return False
    span = [Span(line.start_s, line.end_s)]
    return total_s(intersect(voices.others, span)) > total_s(intersect(voices.participant, span))


def _in_part(line: Line, start_s: float, end_s: float) -> Line | None:
    if line.start_s is None or line.end_s is None:
        return line
    if not line.text or not start_s <= (line.start_s + line.end_s) / 2 <= end_s:
        return None
    return Line(line.text, round(max(0, line.start_s - start_s), 3), round(line.end_s - start_s, 3))


def _words(line: Line, segmented: bool) -> list[Word]:
    found = [match[0] for match in find_words(line.text, segmented)]
    return [Word(found[0], line.start_s, line.end_s)] if len(found) == 1 else [Word(text) for text in found]
