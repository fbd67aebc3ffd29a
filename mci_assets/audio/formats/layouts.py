"""Deciding whether the lines of a text open with speakers, and in which layout.

A colon is also punctuation, and "patient" is also a word in P, so no single line can decide it.
"""

import re
from collections import Counter
from collections.abc import Sequence

from mci_assets.audio.formats.labels import (
    ALONE,
    BRACKETED,
    COLON,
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
from mci_assets.audio.transcript import Line

MOST = 0.8
WORDS = ("I", "A", "E", "O")
INITIALS = re.compile(r"(?!OK)[A-Z]{1,3}\d{0,3}")

Labels = dict[int, Label]
"""By row."""


def find_labels(rows: Sequence[Line], speaker: str | None) -> Labels:
    """Give the labels of the layout that explains most rows, and any slips from it. No row is empty."""
    page = _Page(rows, speaker)
    layouts = (TIMED, BRACKETED, PARTED, SPACED, ALONE)
    labels = max([page.with_colons(), *map(page.without_colons, layouts)], key=len)
    return page.slips(labels) | labels if labels else {}


class _Page:
    def __init__(self, rows: Sequence[Line], speaker: str | None) -> None:
        self.rows, self.speaker = rows, speaker
        self.has_instruction = any(gives_instruction(row.text) for row in rows[:100])
        starts = [None, *(row.start_s for row in rows)]
        self.stamped = {n for n, row in enumerate(rows) if row.start_s not in (None, starts[n])}

    def with_colons(self) -> Labels:
        found = {n: label for n, label in self._matches(COLON).items() if self._may_be_name(label.name)}
        names = Counter(label.name.casefold() for label in found.values())
        named = {label.name.casefold() for label in found.values() if looks_like_name(label.name)}
        recurring = {name for name, count in names.items() if count > 1}
        talks = any(is_talk(self._said(n, label)) for n, label in found.items())
        if not (
            any(map(self._is_sure, names))
            or (talks and (len(named | recurring) > 1 or named & recurring))
            or (talks and 0 in found and (named or recurring))
            or (len(named) > 1 and named & recurring)
            or (len(named) == 2 and self._take_turns(found))
            or len(self.stamped & set(found)) > max(1, len(self.stamped) / 2)
        ):
            return {}
        # Where every turn is one line, a name needs no other support.
        every_row = len(found) == len(self.rows) - min(found)
        return {
            n: label
            for n, label in found.items()
            if every_row
            or n in self.stamped
            or label.name.casefold() in named | recurring
            or (label.name.isalpha() and not named)
            or self._is_sure(label.name)
        }

    def without_colons(self, layout: re.Pattern[str]) -> Labels:
        matches = self._matches(layout)
        found = {n: label for n, label in matches.items() if self._may_be_name(label.name)}
        # In a word list, "Fish 0:05" is followed by another of its kind, and a speaker by what they say.
        if layout is ALONE:
            counts = Counter(label.name for label in found.values() if looks_like_name(label.name))
            matches = found = {
                n: label
                for n, label in found.items()
                if (counts[label.name] > 1 or n in self.stamped or self._is_sure(label.name))
                and not (label.name.islower() and label.name.isalpha() and n not in self.stamped)
            }
        stops = self.stamped | set(matches) | {len(self.rows)}
        found = {n: label for n, label in found.items() if label.text.strip() or n + 1 not in stops}
        talks = any(is_talk(self._said(n, label)) for n, label in found.items())
        names = Counter(label.name for label in found.values())
        sure = set(filter(self._is_sure, names))
        if layout is TIMED or (layout is ALONE and self.stamped):
            stamped = self.stamped | (set(matches) if layout is TIMED else set())
            if len(stamped & set(found)) >= MOST * len(stamped) and (sure or (talks and len(found) > 1)):
                return found
        recurring = {name for name, count in names.items() if count > 1 and looks_like_name(name)}
        if layout is SPACED:  # Any sentence begins with a word and a space.
            names_found = sure | {name for name in recurring if INITIALS.fullmatch(name)}
        elif sure or self.has_instruction:
            names_found = sure | recurring | {n for n in names if role_of(n) or INITIALS.fullmatch(n)}
        else:
            names_found = recurring
        labels = {n: label for n, label in found.items() if label.name in names_found}
        covers = len(labels) * (2 if layout is ALONE else 1) >= MOST * len(self.rows)
        if any(map(is_generic, sure)) and (talks or covers):
            return labels
        if (
            len(names_found) > 1
            and (talks or len(sure & recurring) > 1)
            and (sure or covers or self.has_instruction)
        ):
            return labels
        return {}

    def slips(self, labels: Labels) -> Labels:
        """Find the known names that were typed in another way, such as "Participant;"."""
        names = {label.name.casefold() for label in labels.values()}
        found: Labels = {}
        for layout in (SPACED, ALONE, PARTED, BRACKETED, TIMED, COLON):
            for n, label in self._matches(layout).items():
                is_known = label.name.casefold() in names
                if layout in (COLON, TIMED):
                    is_label = (
                        is_known or self._is_sure(label.name) or (layout is COLON and role_of(label.name))
                    )
                else:  # "I" is also a word, and so is a role in a list.
                    opening = self.rows[n].text.lstrip()[len(label.name) :]
                    is_label = is_known and (
                        opening.startswith((";", "\t"))
                        or (
                            layout in (PARTED, BRACKETED, SPACED)
                            and label.name not in WORDS
                            and self._is_staff_or_code(label.name)
                        )
                    )
                if is_label:
                    found[n] = label
        for n, row in enumerate(self.rows):  # Initials whose colon was forgotten.
            name, _, text = row.text.strip().partition(" ")
            asks = re.fullmatch(r"[A-Z][a-z].*\?", text)
            if name.casefold() in names and INITIALS.fullmatch(name) and (name not in WORDS or asks):
                found.setdefault(n, Label(name, text, None))
        return found

    def _take_turns(self, found: Labels) -> bool:
        """Two trials, such as F and A, are two lists. An examiner's line is none."""
        first = found[min(found)].text.strip()
        return first.endswith((".", "?", "。", "？")) and not re.search("[,，、]", first)

    def _matches(self, layout: re.Pattern[str]) -> Labels:
        return {n: label for n, row in enumerate(self.rows) if (label := match_label(layout, row.text))}

    def _said(self, n: int, label: Label) -> str:
        return label.text or "".join(row.text for row in self.rows[n + 1 : n + 2])

    def _may_be_name(self, name: str) -> bool:
        return may_be_name(name) or is_called(name, self.speaker)

    def _is_sure(self, name: str) -> bool:
        """A relative is no proof: "Son" and "Daughter" are in the picture too."""
        return (
            (bool(role_of(name)) and not is_relative(name))
            or is_generic(name)
            or is_called(name, self.speaker)
        )

    def _is_staff_or_code(self, name: str) -> bool:
        return not name.islower() and (self._is_sure(name) or name.isupper())
