"""Adding imported rows to a table without undoing anything that the user did to it.

A row's `imported` cell holds two checksums: which row of the source it is, and what the source last said.
They tell a change in the source, which is taken, from a change by the user, which is kept.
"""

import csv
import io
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mci_assets.core.text import inert
from mci_assets.study.importers.marks import is_withdrawn, mark_of
from mci_assets.study.importers.source import Cells, Offer
from mci_assets.study.tables.sheets import MARK_COLUMN, Row, Sheet, split_cells


@dataclass
class Merge:
    """What an import does to one table."""

    added: list[Cells] = field(default_factory=list)
    changed: dict[int, Cells] = field(default_factory=dict)
    """The new cells, by row number."""
    unchanged: int = 0
    removed_by_user: int = 0
    conflicts: list[str] = field(default_factory=list)
    rows: list[Mapping[str, str]] = field(default_factory=list)
    """Every row, as it will stand."""
    marks: set[str] = field(default_factory=set)


def merge(
    sheet: Sheet | None, offers: Sequence[Offer], same_by: Sequence[str], before: Collection[str]
) -> Merge:
    """`same_by` are the columns that match an offer to a row typed by hand; `before` are earlier marks."""
    rows, result = (
        _with_further(sheet, {c for offer in offers for c in offer.cells}) if sheet else [],
        Merge(),
    )
    marked = {row.mark.partition("-")[0]: row for row in reversed(rows) if row.mark}
    offered = {mark_of(offer.identity): offer for offer in offers}
    others = {
        tuple(row.cells.get(c, "") for c in same_by): row
        for row in reversed(rows)
        if row.mark.partition("-")[0] not in offered
    }
    for mark, offer in offered.items():
        result.marks.add(mark)
        if is_withdrawn(offer.cells["participant"], before):
            result.removed_by_user += 1
        elif row := marked.get(mark) or others.pop(tuple(offer.cells.get(c, "") for c in same_by), None):
            cells = _changes(row, mark, offer.cells, result.conflicts)
            result.changed |= {row.number: cells} if cells else {}
            result.unchanged += not cells
        elif mark in before and rows:
            result.removed_by_user += 1
        else:
            result.added.append(offer.cells | {MARK_COLUMN: _stamp(mark, offer.cells)})
    result.rows = [*({**row.cells, **result.changed.get(row.number, {})} for row in rows), *result.added]
    return result


def rewritten(sheet: Sheet | None, merged: Merge, columns: Sequence[str]) -> str:
    """Give the table's new text. Its title rows, separator and other columns stay as they are."""
    separator = sheet.grid.separator if sheet else ","
    grid = list(split_cells(sheet.grid.lines, separator)) if sheet else [[]]
    header = grid[sheet.grid.header_number - 1 if sheet else 0]
    places = {**sheet.further_columns, **sheet.grid.places} if sheet else {}
    written = dict.fromkeys(
        column for cells in (*merged.added, *merged.changed.values()) for column in cells if cells[column]
    )
    for column in (*columns, *written):
        if column in written and column not in places:
            places[column] = len(header)
            header.append(inert(column))
    while len(grid) > 1 and not any(grid[-1]):
        grid.pop()
    updates = merged.changed | dict(enumerate(merged.added, len(grid) + 1))
    grid += [[] for _ in merged.added]
    for number, cells in updates.items():
        line = grid[number - 1]
        line += [""] * (len(header) - len(line))
        for column in cells.keys() & places.keys():
            line[places[column]] = inert(cells[column])
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(grid)
    return ("" if text.getvalue().isascii() else "\ufeff") + text.getvalue()


def _with_further(sheet: Sheet, offered: Collection[str]) -> list[Row]:
    """Add the further columns that the source fills. The others are the user's, and no edit to its rows."""
    return [
        replace(
            row,
            cells={c: cell for c, cell in sheet.further_cells(row).items() if c in offered} | dict(row.cells),
        )
        for row in sheet.rows
    ]


def _changes(row: Row, mark: str, offered: Cells, conflicts: list[str]) -> Cells:
    """Columns that the offer leaves out stay as they are, since an option may only have been forgotten."""
    different = {column: cell for column, cell in offered.items() if row.cells.get(column, "") != cell}
    if row.mark == _stamp(mark, offered):
        return {}
    if row.mark == _stamp(mark, row.cells):
        return different and different | {MARK_COLUMN: _stamp(mark, {**row.cells, **offered})}
    contested = [column for column, cell in different.items() if cell and column in row.cells]
    conflicts += [
        f"{row.place}: {column} stays '{row.cells[column]}', where the source has '{offered[column]}'."
        for column in contested
    ]
    added = {column: cell for column, cell in different.items() if column not in row.cells}
    # Left unstamped, a difference is listed at every import until the two agree.
    keeps_mark = contested or (row.mark and not row.mark.startswith(mark))
    return added if keeps_mark else added | {MARK_COLUMN: _stamp(mark, offered)}


def _stamp(mark: str, cells: Mapping[str, str]) -> str:
    return f"{mark}-{mark_of(f'{column}={cell}' for column, cell in sorted(cells.items()) if cell)[-6:]}"
