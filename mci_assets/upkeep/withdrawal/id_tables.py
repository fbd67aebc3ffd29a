"""A person's rows in any table, and the table without them in the format in which it was saved."""

import csv
import shutil
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from mci_assets.core.errors import InputError
from mci_assets.core.text import encoding_of
from mci_assets.core.workbooks import is_workbook, worksheets
from mci_assets.study.tables.files import COLUMNS_OF
from mci_assets.study.tables.headers import Columns, heading
from mci_assets.study.tables.sheets import (
    LINE,
    MOST_TITLE_ROWS,
    TABLE_SUFFIXES,
    Grid,
    read_sheet,
    split_cells,
)
from mci_assets.upkeep.withdrawal.workbook_rows import workbook_without

SHORTEST_UNMISTAKABLE_ID = 5


@dataclass(frozen=True)
class IdRow:
    sheet: str
    """Empty in a text table."""
    number: int
    cells: Mapping[str, str]
    lines: range
    is_main: bool
    """Whether it is a row of the participants or recordings table itself."""
    is_sure: bool
    """A column called just `id` in some other sheet may number anything, such as sites."""

    @property
    def participant(self) -> str:
        return self.cells.get("participant", "")

    def belongs_to(self, person: str) -> bool:
        is_unmistakable = len(person) >= SHORTEST_UNMISTAKABLE_ID and not person.isdigit()
        return self.participant == person and (self.is_sure or is_unmistakable)


@dataclass(frozen=True)
class IdTable:
    """A file's rows under a column of ids."""

    file: Path
    rows: Sequence[IdRow]
    lines: Mapping[str, Sequence[str]]
    """By sheet."""
    encoding: str | None
    """None for a workbook."""

    def rows_of(self, person: str) -> list[IdRow]:
        return [row for row in self.rows if row.belongs_to(person)]

    def without(self, person: str) -> bytes | None:
        """Give the file's new content, or None for a workbook that is not xlsx."""
        if self.encoding:
            return self.text_without(person, "").encode(self.encoding)
        if not zipfile.is_zipfile(self.file):
            return None
        theirs = self.rows_of(person)
        return workbook_without(
            self.file, {t: {r.number for r in theirs if r.sheet == t} for t in self.lines}
        )

    def text_without(self, person: str, sheet: str) -> str:
        gone = {index for row in self.rows_of(person) if row.sheet == sheet for index in row.lines}
        return "".join(line for index, line in enumerate(self.lines[sheet]) if index not in gone)


def is_table(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in TABLE_SUFFIXES


def read_id_table(file: Path, stem: str | None, renamed: Mapping[str, str], code_page: str) -> IdTable:
    """Read the main table `stem`, or any other file. Raise InputError if it has no column of ids."""
    columns = Columns(COLUMNS_OF[stem or "recordings"], renamed, typos=False)
    if not is_workbook(file):
        text = read_sheet(file, file.name, columns, code_page, []).grid
        return IdTable(
            file, list(_rows("", text, bool(stem))), {"": text.lines}, encoding_of(file, code_page)
        )
    grid = _main_sheet(file, stem, columns) if stem else None
    lines = {title: LINE.findall(text) for title, text in worksheets(file, hidden=True).items()}
    rows: list[IdRow] = []
    for title, sheet in lines.items():
        if grid and sheet == grid.lines:
            rows += _rows(title, grid, is_main=True)
        elif other := _first_header(sheet, columns):
            rows += _rows(title, other, is_main=False)
    if not (stem or rows):
        raise InputError(f"{file.name} has no column of ids.")
    return IdTable(file, rows, lines, None)


def _main_sheet(file: Path, stem: str, columns: Columns) -> Grid:
    """The file's name helps to choose among its sheets, and DVC's cache names it by a hash."""
    with TemporaryDirectory() as scratch:
        return read_sheet(Path(shutil.copyfile(file, Path(scratch, stem))), stem, columns, "", []).grid


def _first_header(lines: Sequence[str], columns: Columns) -> Grid | None:
    for number, cells in enumerate(islice(split_cells(lines, ","), MOST_TITLE_ROWS), 1):
        if "participant" in (places := columns.places(cells)):
            return Grid(lines, ",", number, cells, places)
    return None


def _rows(sheet: str, grid: Grid, is_main: bool) -> Iterator[IdRow]:
    """Unlike a run, take faulty rows too: they say whose a file is."""
    id_heading = grid.header[grid.places["participant"]]
    is_sure = is_main or heading(id_heading) != "id"
    for number, (lines, cells) in enumerate(_records(grid), 1):
        known = grid.known_cells(cells)
        if number > grid.header_number and known and known.get("participant") != id_heading:
            yield IdRow(sheet, number, known, lines, is_main, is_sure)


def _records(grid: Grid) -> Iterator[tuple[range, list[str]]]:
    """Give each row's lines and cells. A quotation that is never closed ends with its own line."""
    start = 0
    while start < len(grid.lines):
        offset, reader = start, split_cells(grid.lines[start:], grid.separator, strict=True)
        with suppress(csv.Error):
            for cells in reader:
                yield range(start, offset + reader.line_num), cells
                start = offset + reader.line_num
            return
        yield range(start, start + 1), next(split_cells([grid.lines[start]], grid.separator))
        start += 1
