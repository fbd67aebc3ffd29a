"""Laying a person's edits over the turns and the transcript. Words that they left alone keep their times."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import accumulate, islice, pairwise

from mci_assets.audio.formats.markup import with_notes, with_pieces
from mci_assets.audio.spans import Span, Times, intersect, merge, subtract
from mci_assets.audio.transcript import SAID, Kind, Line, Piece, Transcript, Voices, Word
from mci_assets.audio.words import find_words, one_script
from mci_assets.core.edits import TurnEdit, WordEdit, place_edits
from mci_assets.core.recording import Recording


@dataclass(frozen=True)
class EditedLine:
    line: Line
    words: list[Word]
    edit: WordEdit
    index: int | None
    """Of its edit, if it has one."""


def edit_turns(voices: Voices, speech: Sequence[Span], turns: Sequence[TurnEdit], offset_s: float) -> Voices:
    own, others = voices.participant, voices.others
    for turn in turns:
        stretch = merge([(max(0, turn.start_s - offset_s), min(turn.end_s - offset_s, voices.duration_s))])
        if turn.participant:
            own, others = merge([*own, *intersect(speech, stretch)]), subtract(others, stretch)
        else:
            own, others = subtract(own, stretch), merge([*others, *stretch])
    return replace(voices, participant=own, others=others)


def in_use(part: Times, voices: Voices | None) -> Callable[[float], bool]:
    """Make a test of whether a time on the file's clock lies in the part, and in nobody else's turn."""
    start_s = part[0] or 0.0
    end_s = start_s + voices.duration_s if voices else part[1] or math.inf
    others = voices.others if voices else []
    return lambda at_s: start_s <= at_s <= end_s and not any(a < at_s - start_s < b for a, b in others)


def unchanged(text: str, number: int, times: Times, offset_s: float) -> WordEdit:
    """Describe a line or an answer as the edit that would leave it as it is."""
    start_s, end_s = times
    if start_s is None or end_s is None:
        return WordEdit(was=text, text=text, number=number)
    start_s, end_s = round(start_s + offset_s, 3), round(max(start_s, end_s) + offset_s, 3)
    return WordEdit(was=text, text=text, number=number, start_s=start_s, end_s=end_s)


def on_clip(edit: WordEdit, offset_s: float) -> Times:
    start_s, end_s = (
        None if t is None else round(max(0, t - offset_s), 3) for t in (edit.start_s, edit.end_s)
    )
    return start_s, end_s


def edit_transcript(transcript: Transcript, recording: Recording, voices: Voices | None) -> Transcript:
    if not recording.edits.words:
        return transcript
    edited, warnings = edit_lines(transcript, recording, voices)
    return replace(
        transcript,
        lines=[one.line for one in edited if one.line.text],
        words=[word for one in edited for word in one.words],
        origin="supplied" if transcript.origin == "none" else transcript.origin,
        warnings=[*transcript.warnings, *warnings],
    )


def edit_lines(
    transcript: Transcript, recording: Recording, voices: Voices | None
) -> tuple[list[EditedLine], list[str]]:
    """Give every line, removed ones too, and any doubt about the edits."""
    offset_s, edits, lines = recording.start_s or 0.0, recording.edits.words, transcript.lines
    items = [unchanged(one.text, n, (one.start_s, one.end_s), offset_s) for n, one in enumerate(lines, 1)]
    slots, warnings = place_edits(
        items, edits, in_use((recording.start_s, recording.end_s), voices), transcript.origin != "supplied"
    )
    remaining = iter(transcript.words)
    words = [list(islice(remaining, _word_count(line, transcript.segmented))) for line in lines]
    edited = []
    for row, index in slots:
        if index is None:
            assert row is not None
            edited.append(EditedLine(lines[row], words[row], items[row], None))
            continue
        edit = edits[index]
        old, old_words = (Line("", *on_clip(edit, offset_s)), []) if row is None else (lines[row], words[row])
        # Saved again, the edit then rests on the line as it is now.
        rested = edit if row is None else replace(items[row], text=edit.text)
        edited.append(EditedLine(*_rewritten(old, old_words, edit.text, transcript), rested, index))
    return edited, warnings


def _word_count(line: Line, segmented: bool) -> int:
    return sum(len(find_words(part.text, segmented)) for part in line.parts if part.kind in SAID)


def _rewritten(old: Line, words: list[Word], text: str, transcript: Transcript) -> tuple[Line, list[Word]]:
    new = with_notes(replace(old, text=one_script(" ".join(text.split()), transcript.language), pieces=()))
    before, after = (list(marked_words(line, transcript.segmented)) for line in (old, new))
    timed = iter(words)
    old_words = [next(timed, Word("")) if kind in SAID else Word("") for _, kind in before]
    old_times: list[Times] = [(word.start_s, word.end_s) for word in old_words]
    has_times = transcript.origin != "supplied" or any(word.start_s is not None for word in words)
    kinds, times = [kind for _, kind in after], list[Times]()
    was, now = ([match[0].casefold() for match, _ in side] for side in (before, after))
    for change, first, last, start, stop in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if change == "equal":
            kinds[start:stop] = [kind for _, kind in before[first:last]]
        if last - first == stop - start:
            times += old_times[first:last]
        else:
            room = _room(old, old_times, first, last) if has_times else (None, None)
            times += _spread(room, stop - start)
    edges = [0, *(match.start() for match, _ in after[1:]), len(new.text)]
    if kinds != [kind for _, kind in after]:
        new = with_pieces(
            new, [Piece(new.text[a:b], k) for (a, b), k in zip(pairwise(edges), kinds, strict=True)]
        )
    said = zip(after, kinds, times, strict=True)
    return new, [Word(m[0], *when, is_filler=k == "filler") for (m, _), k, when in said if k in SAID]


def marked_words(line: Line, segmented: bool) -> Iterator[tuple[re.Match[str], Kind]]:
    ends = list(accumulate(len(part.text) for part in line.parts))
    for match in find_words(line.text, segmented):
        yield (
            match,
            next((p.kind for p, end in zip(line.parts, ends, strict=True) if match.start() < end), "speech"),
        )


def _room(line: Line, times: Sequence[Times], first: int, last: int) -> Times:
    """Give the time of the words that are replaced, or else the gap in which new ones stand."""
    if first < last:
        return times[first][0], times[last - 1][1]
    return times[first - 1][1] if first else line.start_s, times[first][0] if times[first:] else line.end_s


def _spread(room: Times, count: int) -> list[Times]:
    start_s, end_s = room
    if start_s is None or end_s is None or not count:
        return [(None, None)] * count
    return list(pairwise(round(start_s + max(0, end_s - start_s) * n / count, 3) for n in range(count + 1)))
