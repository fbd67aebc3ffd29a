"""data/imported.txt: a hash for each row ever imported and each person withdrawn, so that neither returns."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path

from mci_assets.core.files import short_hash, write_text
from mci_assets.core.text import read_text
from mci_assets.study.folder import Study


def mark_of(identity: Iterable[str]) -> str:
    """It starts with a letter, so that no spreadsheet takes it for a number."""
    return "i" + short_hash(json.dumps(list(identity)), 12)


def withdrawal_mark(participant: str) -> str:
    return mark_of(["", "withdrawn id", participant])


def any_case_mark(participant: str) -> str:
    return mark_of(["", "withdrawn id in any case", participant.casefold()])


def mark_withdrawn(study: Study, participant: str) -> None:
    marks = {withdrawal_mark(participant), any_case_mark(participant)}
    add_marks(study, marks)
    _write(study.withdrawal_marks, _marks_in(study.withdrawal_marks) | marks)


def is_withdrawn(participant: str, marks: Collection[str]) -> bool:
    """The marks of release 0.1.0 do not say in which letter case the id was written."""
    return (
        withdrawal_mark(participant) in marks or mark_of(["", "withdrawn", participant.casefold()]) in marks
    )


def read_marks(study: Study) -> set[str]:
    return _marks_in(study.import_marks) | _marks_in(study.withdrawal_marks)


def add_marks(study: Study, marks: Iterable[str]) -> None:
    _write(study.import_marks, read_marks(study).union(marks))


def _marks_in(file: Path) -> set[str]:
    return set(read_text(file).split()) if file.exists() else set()


def _write(file: Path, marks: Iterable[str]) -> None:
    write_text(file, "".join(f"{mark}\n" for mark in sorted(marks)))
