"""Deciding whether the lines of a text open with speakers, and in which layout.

A colon is also punctuation, and "patient" is also a word in P, so no single line can decide it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from mci_assets.audio.formats.document import Row
from mci_assets.audio.formats.labels import (
    ALONE,
    BRACKETED,
    COLON,
    DOTTED,
    INITIALS,
    PARTED,
    SPACED,
    TIMED,
    Label,
    is_generic,
    is_talk,
    looks_like_name,
    match_label,
    may_be_name,
)
from mci_assets.audio.instructions import gives_instruction
from mci_assets.audio.roles import is_called, is_relative, role_of

MOST = 0.8
LAYOUTS = (COLON, TIMED, BRACKETED, PARTED, DOTTED, SPACED, ALONE)
"""The surest first."""

Layout = re.Pattern[str]
Labels = dict[int, Label]
"""By row."""


def find_labels(rows: Sequence[Row], speaker: str | None) -> Labels:
    """Give the labels of the layout that explains most rows, and any slips from it. No row is empty."""
    page = _Page(rows, speaker)
    labels = max(map(page.labels_in, LAYOUTS), key=len)
    return page.slips(labels) | labels if labels else {}


class _Page:
    def __init__(self, rows: Sequence[Row], speaker: str | None) -> None:
        self.rows, self.speaker = rows, speaker
        self.stamped = {n for n, row in enumerate(rows) if row.has_own_time}
        self.has_instruction = any(gives_instruction(row.text) for row in rows[:100])
        self.matches = {layout: dict(self._matches(layout)) for layout in LAYOUTS}

    def labels_in(self, layout: Layout) -> Labels:
        """Give the rows that open with a speaker in this layout, if together they make an interview."""
        labels = self._named(layout)
        counts = Counter(label.name.casefold() for label in labels.values())
        names = {label.name for label in labels.values()}
        sure, recurs = set(filter(self._is_sure, names)), len(counts) < len(labels)
        talks = any(is_talk(label.text or self._below(n)) for n, label in labels.items())
        # A header's date has a time too.
        stamped = self.stamped | {
            n for n in self.matches[TIMED] if layout is TIMED and n >= min(labels, default=0)
        }
        timed = len(stamped & set(labels))
        # Alone, "Tom: The boy" is a turn, and "Kitchen: there is" a sentence.
        is_opened = 0 in labels and (labels[0].text or self._below(0))[:1].isupper()
        if layout is COLON:
            is_interview = (
                sure
                or (talks and any(map(looks_like_name, names)) and (len(labels) > 1 or is_opened))
                or (talks and recurs and (len(counts) > 1 or 0 in labels))
                or (sum(map(looks_like_name, names)) > 1 and (recurs or _opens_with_sentence(labels)))
                or timed > max(1, len(stamped) / 2)
            )
        elif layout in (TIMED, ALONE) and timed >= MOST * len(stamped) > 0:
            is_interview = sure or (talks and len(labels) > 1)
        else:
            covers = len(labels) * (2 if layout is ALONE else 1) >= MOST * len(self.rows)
            is_interview = (any(map(is_generic, sure)) and (talks or covers)) or (
                len(counts) > 1
                and (talks or sum(counts[name.casefold()] > 1 for name in sure) > 1)
                and (sure or covers or self.has_instruction or bool(self._opening_pair(labels)))
            )
        return labels if is_interview else {}

    def slips(self, labels: Labels) -> Labels:
        """Find the known names that were typed in another way, such as "Participant;"."""
        names = {label.name.casefold() for label in labels.values()}
        found: Labels = {}
        for n, row in enumerate(self.rows):  # Initials whose colon was forgotten.
            name, _, text = row.text.strip().partition(" ")
            asks = re.fullmatch(r"[A-Z][a-z].*\?", text)
            if name.casefold() in names and INITIALS.fullmatch(name) and (name not in "IAEO" or asks):
                found[n] = Label(name, text, None)
        for layout in reversed(LAYOUTS[:-1]):
            for n, label in self.matches[layout].items():
                name, is_known = label.name, label.name.casefold() in names
                if layout in (COLON, TIMED):
                    is_label = is_known or self._is_sure(name) or (layout is COLON and bool(role_of(name)))
                else:  # "I" is also a word, and so is a role in a list.
                    is_code = name.isupper() or (self._is_sure(name) and not name.islower())
                    is_parted = self.rows[n].text.lstrip()[len(name) :].startswith((";", "\t"))
                    is_label = is_known and (is_parted or (is_code and name not in "IAEO"))
                    is_label |= layout is BRACKETED and is_generic(name)
                found |= {n: label} if is_label else {}
        return found

    def _named(self, layout: Layout) -> Labels:
        """Give the rows whose opening may be a name. The weaker the layout, the more a name must show."""
        found = matches = self.matches[layout]
        counts = Counter(label.name.casefold() for label in found.values())
        every_row = len(found) == len(self.rows) - min(found, default=0)
        pair = self._opening_pair(found)
        is_led = pair or self.has_instruction or any(self._is_sure(x.name) for x in found.values())
        shapes = {_shape(x) for x in found.values() if counts[x.name.casefold()] > 1 or role_of(x.name)}

        def is_name(n: int, label: Label) -> bool:
            name, recurs = label.name, counts[label.name.casefold()] > 1
            is_known = bool(role_of(name) or INITIALS.fullmatch(name))
            is_proper = looks_like_name(name) and not name.endswith(".")
            if layout is ALONE and n in self.stamped:  # Under a name, it is what they say.
                above = found[n - 1].name if n - 1 in found and n - 1 not in self.stamped else ""
                is_under_name = above and (
                    self._is_sure(above) or counts[above.casefold()] > 1 or n - 1 in pair
                )
                return self._is_sure(name) or not (name.endswith(".") or is_under_name)
            if self._is_sure(name):
                return not (layout is ALONE and name.islower() and name.isalpha())
            if layout is SPACED:  # Any sentence begins with a word and a space.
                return recurs and bool(INITIALS.fullmatch(name))
            if layout not in (COLON, TIMED):
                return (is_proper and (recurs or n in pair)) or bool(
                    is_led and is_known and layout is not ALONE
                )
            if recurs or is_known or (every_row and name.count(" ") < 2) or n in self.stamped:
                return True
            # "At 10:30 we left", or "Mother: she is washing up", is typed unlike the turns round it.
            is_alike = not shapes or _shape(label) in shapes
            return is_alike and (layout is TIMED or looks_like_name(name) or name.isalpha())

        found = {n: label for n, label in found.items() if is_name(n, label)}
        # In a word list, "Fish 0:05" is followed by another of its kind, and a speaker by what they say.
        stops = {*(found if layout is ALONE else matches), len(self.rows)}
        stops |= {n + 1 for n in self.stamped if n + 1 in self.stamped}
        return {n: x for n, x in found.items() if layout is COLON or x.text.strip() or n + 1 not in stops}

    def _matches(self, layout: Layout) -> Iterator[tuple[int, Label]]:
        for n, row in enumerate(self.rows):
            label = match_label(layout, row.text)
            if label and (may_be_name(label.name) or is_called(label.name, self.speaker)):
                yield n, label

    def _opening_pair(self, found: Labels) -> list[int]:
        """Whoever sets the task and whoever answers may each speak only once."""
        rows = list(found)[:10]
        pairs = ([a, b] for a, b in pairwise(rows) if gives_instruction(found[a].text or self._below(a)))
        return next(pairs, [])

    def _below(self, n: int) -> str:
        return "".join(row.text for row in self.rows[n + 1 : n + 2])

    def _is_sure(self, name: str) -> bool:
        """A relative is no proof: "Son" and "Daughter" are in the picture too."""
        is_role = bool(role_of(name)) and not is_relative(name)
        return is_role or is_generic(name) or is_called(name, self.speaker)


def _shape(label: Label) -> tuple[bool, bool]:
    return not label.text.strip(), label.text.lstrip()[:1].islower()


def _opens_with_sentence(labels: Labels) -> bool:
    """Two trials, such as F and A, are two lists. An examiner's line is none."""
    return len(labels) == 2 and bool(re.fullmatch(r"[^,，、]*[.?。？]", labels[min(labels)].text.strip()))
