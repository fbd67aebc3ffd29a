"""The task's "recording": a small table with a header and one row, of one person at one visit."""

import csv
import io
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from mci_assets.core.errors import Unusable
from mci_assets.core.text import inert, read_text
from mci_assets.core.workbooks import is_workbook, worksheets
from mci_assets.study.tables.sheets import MOST_BYTES, MOST_TITLE_ROWS, SEPARATORS, clean, split_cells
from mci_assets.tasks.table.columns import role_by_name
from mci_assets.tasks.table.numbers import is_number, is_undefined, number_reader

SEVERAL_ROWS = (
    "the file has several rows of measures, and the table task takes one. "
    "For a table of many people, use `mci import features`"
)
IMPORTED_MARK = "imported for"
"""Heads the first column of a file whose other columns an import has found to be measures."""


def row_text(participant: str, measures: Mapping[str, float | None]) -> str:
    """The id keeps two people's files apart where their measures agree."""
    rows: list[list[object]] = [
        [IMPORTED_MARK, *map(inert, measures)],
        [inert(participant), *measures.values()],
    ]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def read_measures(file: Path) -> dict[str, float | None]:
    """Read the columns that hold a number or nothing. In a file made by hand, ids and the like go by name."""
    header, *rows = _first_rows(file) or [[]]
    if len(rows) != 1 or all(map(is_number, header)):
        raise Unusable(SEVERAL_ROWS if rows[1:] else "the file needs a row of names and a row of numbers")
    if any(rows[0][len(header) :]):
        raise Unusable("the row has more cells than the header")
    if len(names := list(filter(None, header))) > len(set(names)):
        raise Unusable("two columns have the same name")
    is_imported = header[0] == IMPORTED_MARK
    cells = dict(zip(header, rows[0] + [""] * len(header), strict=False))
    cells = {
        name: cell
        for name, cell in cells.items()
        if name not in ("", IMPORTED_MARK)
        and (is_imported or ((is_number(cell) or is_undefined(cell)) and not role_by_name(name)))
    }
    read, measures = number_reader(cells.values()), {}
    for name, cell in cells.items():
        try:
            measures[name] = read(cell)
        except ValueError as error:
            raise Unusable(f"`{name}` {error}") from None
    return measures


def shared_table_problem(file: Path) -> str | None:
    """Refuse a table of many people before a run: `mci forget` could not take one of them out of it."""
    with suppress(OSError, Unusable):  # Those are reported where the file is looked for, or read.
        about = file.stat()
        return SEVERAL_ROWS if _has_several_rows(file, about.st_size, about.st_mtime_ns) else None
    return None


@lru_cache(maxsize=16)
def _has_several_rows(file: Path, size: int, modified_ns: int) -> bool:
    """Every command asks this of every row, so two lines of text pass unread."""
    if size <= MOST_BYTES and not is_workbook(file) and len(file.read_bytes().splitlines()) <= 2:
        return False
    return len(_first_rows(file)) > 2


def _first_rows(file: Path) -> list[list[str]]:
    """Give the header and the rows below it, without title rows or empty ones."""
    if file.stat().st_size > MOST_BYTES:
        raise Unusable(f"the file is over the limit of {MOST_BYTES // 10**6} MB for a table")
    text = "\n".join(worksheets(file).values()) if is_workbook(file) else read_text(file)
    lines = list(islice(io.StringIO(text, newline=None), 10 * MOST_TITLE_ROWS))
    readings = []
    for separator in SEPARATORS:
        with suppress(csv.Error):
            rows = [
                list(map(clean, row)) for row in split_cells(lines, separator) if any(map(str.strip, row))
            ]
            names = [sum(not (is_number(cell) or is_undefined(cell)) for cell in row) for row in rows] or [0]
            readings.append((max(names), rows[names.index(max(names)) :]))
    return max(readings, key=lambda reading: reading[0], default=(0, []))[1]
