"""Tables for spreadsheets."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from mci_assets.core.files import write_text
from mci_assets.core.text import inert


def write_csv(file: Path, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    write_text(file, csv_text(columns, rows))


def csv_text(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """Give a table whose text stays text. An undefined value is an empty cell."""
    content = io.StringIO()
    csv.writer(content, lineterminator="\n").writerows(map(_inert, row) for row in [columns, *rows])
    text = content.getvalue()
    return text if text.isascii() else "\ufeff" + text  # Excel needs the mark to read Thai.


def write_records(file: Path, records: Sequence[Mapping[str, object]], columns: Sequence[str] = ()) -> None:
    names = list(dict.fromkeys([*columns, *(name for record in records for name in record)]))
    write_csv(file, names, ([record.get(name) for name in names] for record in records))


def _inert(value: object) -> object:
    return inert(value) if isinstance(value, str) else value
