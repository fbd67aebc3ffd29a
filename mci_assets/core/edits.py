"""A person's changes to a recording's words and turns. Times are on the clock of the whole file."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

LONGEST_TEXT = 20_000
SAME_PLACE_S = 0.3
STALE = "A corrected word is no longer in the transcript, so its correction was not used"
HEARD_ANEW = "A corrected word has been heard differently since it was corrected"


@dataclass(frozen=True, kw_only=True)
class WordEdit:
    """A change to one line of a transcript, or to one answer of a list."""

    was: str = ""
    """Empty for an addition."""
    text: str
    """Empty for a removal."""
    number: int = 0
    """Its place before any edit, from 1. An addition follows this place."""
    start_s: float | None = None
    end_s: float | None = None
    ruling: str | None = None

    def __post_init__(self) -> None:
        if max(len(self.was), len(self.text)) > LONGEST_TEXT:
            raise ValueError(f"a line is over {LONGEST_TEXT} characters long")
        if self.start_s is not None or self.end_s is not None:
            _require_in_order(self.start_s, self.end_s)


@dataclass(frozen=True, kw_only=True)
class TurnEdit:
    """A stretch that is the participant's, or someone else's. A later one overrules an earlier."""

    start_s: float
    end_s: float
    participant: bool

    def __post_init__(self) -> None:
        _require_in_order(self.start_s, self.end_s)


@dataclass(frozen=True, kw_only=True)
class Edits:
    words: tuple[WordEdit, ...] = ()
    turns: tuple[TurnEdit, ...] = ()
    confirmed: bool = False
    """Whether a person vouches for words that would otherwise be only a draft."""


class Slot(NamedTuple):
    """A line or answer after editing: the index of the one that it was, and of its edit."""

    item: int | None
    edit: int | None


def place_edits(
    items: Sequence[WordEdit],
    edits: Sequence[WordEdit],
    is_in_use: Callable[[float], bool],
    is_recognised: bool,
) -> tuple[list[Slot], list[str]]:
    """Lay edits over the lines or answers that a recording has now, and say which no longer fit.

    `items` are written as edits that change nothing. An edit rests while its time is not in use, as when it
    lies outside the test or in someone else's turn.
    """
    edited: dict[int, int] = {}
    added: dict[int, list[int]] = {}
    warnings = []
    for index, edit in enumerate(edits):
        free = [row for row in range(len(items)) if row not in edited]
        is_timed = edit.start_s is not None
        same = [row for row in free if items[row].was == edit.was and _gap_s(items[row], edit) < SAME_PLACE_S]
        if edit.was and same:
            edited[min(same, key=lambda r: (_gap_s(items[r], edit), abs(r + 1 - edit.number)))] = index
        elif is_timed and not is_in_use(_middle_s(edit)):
            continue
        elif not edit.was or (is_timed and is_recognised):
            over = [row for row in free if is_recognised and _holds(items[row], edit)]
            if over:
                edited[over[0]] = index
            else:
                added.setdefault(_place_of_addition(items, edit), []).append(index)
            warnings += [HEARD_ANEW] if edit.was or over else []
        elif not any(items[row].was == edit.text for row in free):  # Or else the file itself was mended.
            warnings.append(STALE)
    slots: list[Slot] = []
    for row in range(len(items) + 1):
        slots += [Slot(None, i) for i in sorted(added.get(row, []), key=lambda i: edits[i].start_s or 0)]
        slots += [Slot(row, edited.get(row))] if row < len(items) else []
    return slots, list(dict.fromkeys(warnings))


def _gap_s(item: WordEdit, edit: WordEdit) -> float:
    """Give 0 where either has no time."""
    if item.start_s is None or edit.start_s is None:
        return 0
    return max(0, item.start_s - (edit.end_s or 0), edit.start_s - (item.end_s or 0))


def _middle_s(edit: WordEdit) -> float:
    return ((edit.start_s or 0) + (edit.end_s or 0)) / 2


def _holds(item: WordEdit, edit: WordEdit) -> bool:
    """Whether each holds the other's middle, so that they are the same sound."""
    return all(
        a.start_s is not None and a.start_s < _middle_s(b) < (a.end_s or 0)
        for a, b in ((item, edit), (edit, item))
    )


def _place_of_addition(items: Sequence[WordEdit], edit: WordEdit) -> int:
    if edit.start_s is None or any(item.start_s is None for item in items):
        return max(0, min(edit.number, len(items)))
    return sum((item.start_s or 0) <= edit.start_s for item in items)


def _require_in_order(start_s: float | None, end_s: float | None) -> None:
    if start_s is None or end_s is None or not 0 <= start_s <= end_s < math.inf:
        raise ValueError("start_s and end_s must both be times, in order")
