"""Next year's table is read as this year's was, or its new rows would silently lack their diagnosis.

Each choice is a hash in data/imported.txt. Choices of one thing are numbered, and the last one holds.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from mci_assets.study.importers.marks import mark_of, read_marks
from mci_assets.study.importers.source import Request
from mci_assets.study.tables.files import read_table
from mci_assets.study.tables.headers import heading
from mci_assets.study.tables.participants import COLUMNS

KEPT, MEASURE = "kept", "measure"


def with_earlier_options(request: Request, kind: str, header: Sequence[str]) -> Request:
    """Add what was last said of this header's columns in an import of this kind, unless it is said anew."""
    earlier = _Choices(kind, read_marks(request.study))
    named = set(map(heading, [*request.columns.values(), *request.keep, *request.measures]))
    names = {heading(name): name for name in header if name and heading(name) not in named}
    columns = {
        ours: names[theirs]
        for ours in COLUMNS
        if ours not in request.params.tables.columns and (theirs := earlier.last(ours, names))
    }
    uses = {name: earlier.last(f"use of {theirs}", (KEPT, MEASURE)) for theirs, name in names.items()}
    kept = [name for name, use in uses.items() if use == KEPT]
    if kept:  # A column that the user has deleted since, perhaps of names, must not come back.
        people = read_table(request.study, "participants", request.params, request.code_page, [])
        present = set(map(heading, people.further_columns if people else ()))
        kept = [name for name in kept if heading(name) in present]
    return replace(
        request,
        columns={**columns, **request.columns},
        keep=[*request.keep, *kept],
        measures=[*request.measures, *(name for name, use in uses.items() if use == MEASURE)],
    )


def marks_of_options(request: Request, kind: str) -> set[str]:
    earlier = _Choices(kind, read_marks(request.study))
    chosen = {ours: heading(theirs) for ours, theirs in request.columns.items()}
    for use, names in ((KEPT, request.keep), (MEASURE, request.measures)):
        chosen |= {f"use of {heading(name)}": use for name in names}
    return {mark for subject, choice in chosen.items() for mark in earlier.marks_for(subject, choice)}


@dataclass(frozen=True)
class _Choices:
    kind: str
    marks: Collection[str]

    def last(self, subject: str, candidates: Iterable[str]) -> str | None:
        number = self._made(subject)
        return next((c for c in candidates if number and self._mark(subject, number, c) in self.marks), None)

    def marks_for(self, subject: str, choice: str) -> list[str]:
        number = self._made(subject) + (self.last(subject, [choice]) is None)
        return [self._mark(subject, number), self._mark(subject, number, choice)]

    def _made(self, subject: str) -> int:
        return next(number for number in count() if self._mark(subject, number + 1) not in self.marks)

    def _mark(self, subject: str, number: int, choice: str = "") -> str:
        return mark_of(["", "option", self.kind, subject, str(number), choice])
