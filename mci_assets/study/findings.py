"""What is wrong with a study's inputs, sorted by kind so that each kind can be a Dagster check."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

MOST_ALIKE = 5
NO_RECORDINGS = "data/recordings.csv lists no recordings. Add a row for each, or run `mci import`."


@dataclass(frozen=True)
class Findings:
    """Lines that each name a file, a row and the remedy. All but `copies` and `notes` stop a run."""

    settings: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    shared_media: list[str] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        return abridged([*self.settings, *self.tables, *self.files, *self.shared_media])


def abridged(lines: Iterable[str]) -> list[str]:
    """Where many rows have the very same fault, name the first few and count the rest."""
    faults = [(re.sub(r", row \d+:", ":", line, count=1), line) for line in lines]
    totals = Counter(fault for fault, _ in faults)
    seen: Counter[str] = Counter()
    kept = []
    for fault, line in faults:
        seen[fault] += 1
        if seen[fault] < MOST_ALIKE or totals[fault] == MOST_ALIKE:
            kept.append(line)
        elif seen[fault] == MOST_ALIKE:
            kept.append(f"{line} The same holds for {totals[fault] - MOST_ALIKE} more below.")
    return kept
