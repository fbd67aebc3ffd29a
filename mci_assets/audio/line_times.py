"""The times of a supplied transcript's lines. A typed stamp gives only the second in which a turn begins."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from mci_assets.audio.spans import Span, Times, gaps, intersect, merge
from mci_assets.audio.transcript import Line, Piece, Turns

LONGEST_RECORDING_S = 6 * 3600.0
# Software rounds a stamp down, and a typist may be a little late.
STAMP_EARLY_S, STAMP_LATE_S = 0.5, 1.0


def is_stamped(line: Line) -> bool:
    return line.start_s is not None and line.end_s is None


def without_stray_stamps(lines: list[Line]) -> list[Line]:
    """Forget stamps that only some turns have, that go backwards, or that give the time of day."""
    stamps = [line.start_s or 0.0 for line in lines if is_stamped(line)]
    every_turn = all(b.start_s is not None for a, b in pairwise(lines) if a.speaker != b.speaker)
    if every_turn and stamps == sorted(stamps) and min(stamps, default=0) < LONGEST_RECORDING_S:
        return lines
    return [replace(line, start_s=None) if is_stamped(line) else line for line in lines]


def with_ends(lines: Sequence[Line]) -> list[Line]:
    """Let a stamped line last until the next stamp, and the last one to the end."""
    ended, end_s, after = [], LONGEST_RECORDING_S, Line("")
    for line in reversed(lines):
        if after.start_s is not None and (after.start_s, after.speaker) != (line.start_s, line.speaker):
            end_s = after.start_s
        ended.append(replace(line, end_s=end_s) if is_stamped(line) else line)
        after = line
    return ended[::-1]


def is_in_part(line: Line, part: Times) -> bool:
    if line.start_s is None:
        return True
    end_s = line.start_s + 2 * STAMP_LATE_S if line.end_s in (None, LONGEST_RECORDING_S) else line.end_s
    return (part[0] or 0.0) <= (line.start_s + (end_s or 0)) / 2 <= (part[1] or float("inf"))


def on_part_clock(line: Line, part: Times) -> Line:
    def moved(time_s: float | None) -> float | None:
        return None if time_s is None else round(max(0, time_s - (part[0] or 0.0)), 3)

    pieces = tuple(Piece(p.text, p.kind, moved(p.start_s), moved(p.end_s)) for p in line.pieces)
    return replace(line, start_s=moved(line.start_s), end_s=moved(line.end_s), pieces=pieces)


def fitted_to_speech(turns: Turns, speech: Sequence[Span]) -> Turns:
    """Move each stamp to the longest pause near it, and end each turn where its speech ends."""
    pauses = gaps(speech, Span(0.0, speech[-1].end_s))

    def moved(time_s: float) -> float:
        near = [p for p in pauses if p.end_s >= time_s - STAMP_EARLY_S and p.start_s <= time_s + STAMP_LATE_S]
        return max(near, key=lambda pause: pause.length_s).end_s if near else time_s

    def fitted(spans: Sequence[Span]) -> list[Span]:
        spoken = (intersect(speech, [Span(moved(start), moved(end))]) for start, end in spans)
        return merge((runs[0].start_s, runs[-1].end_s) for runs in spoken if runs)

    return Turns(fitted(turns.participant), fitted(turns.others))
