"""Taking a person out of both tables, which stay in the format in which they were saved."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from mci_assets.core.errors import InputError
from mci_assets.core.files import write_text
from mci_assets.core.text import encoding_of
from mci_assets.study.folder import Study
from mci_assets.study.headers import Columns
from mci_assets.study.importers.marks import marks_text, read_marks, withdrawal_mark
from mci_assets.study.params import Params
from mci_assets.study.sheets import MOST_TITLE_ROWS, Sheet, clean, split_cells
from mci_assets.study.tables import COLUMNS_OF, read_table, tables_code_page
from mci_assets.study.workbooks import as_text, is_workbook


def remove_rows(study: Study, params: Params, participant: str) -> None:
    """Change nothing unless both tables can be rewritten. No later import brings the person back."""
    code_page, problems = tables_code_page(study, params), list[str]()
    sheets = [read_table(study, stem, params, code_page, problems) for stem in COLUMNS_OF]
    if problems:
        raise InputError(*problems)
    rewritten: dict[Path, bytes] = {}
    for sheet in filter(None, sheets):
        numbers = {row.number for row in sheet.rows if row.cells.get("participant") == participant}
        if numbers and is_workbook(sheet.file):
            rewritten[sheet.file] = _workbook_without(sheet, participant, params)
        elif numbers:
            text = "".join(_lines_without(sheet, numbers))
            rewritten[sheet.file] = text.encode(encoding_of(sheet.file, code_page))
    write_text(study.import_marks, marks_text(read_marks(study) | {withdrawal_mark(participant)}))
    for file, content in rewritten.items():
        (partial := file.with_name(f".{file.name}.partial")).write_bytes(content)
        partial.replace(file)


def _lines_without(sheet: Sheet, numbers: set[int]) -> Iterator[str]:
    reader, lines_read = split_cells(sheet.grid.lines, sheet.grid.separator), 0
    for number, _ in enumerate(reader, 1):
        if number not in numbers:
            yield from sheet.grid.lines[lines_read : reader.line_num]
        lines_read = reader.line_num


def _workbook_without(sheet: Sheet, participant: str, params: Params) -> bytes:
    """Go through every sheet with a column of ids. openpyxl would spoil formulas and merged cells."""
    import openpyxl

    refusal = InputError(
        f"{sheet.name} can be rewritten only as xlsx without formulas or merged rows. Save it as CSV."
    )
    if sheet.file.suffix.lower() != ".xlsx" or not zipfile.is_zipfile(sheet.file):
        raise refusal
    book, ids = openpyxl.load_workbook(sheet.file), Columns(["participant"], params.tables.columns)
    for page in book.worksheets:
        has_formulas = any(cell.data_type == "f" for row in page.iter_rows() for cell in row)
        if has_formulas or any(cells.max_row > cells.min_row for cells in page.merged_cells.ranges):
            raise refusal
        rows = [[clean(as_text(value)) for value in row] for row in page.iter_rows(values_only=True)]
        places = {place for row in rows[:MOST_TITLE_ROWS] for place in ids.places(row).values()}
        for number, row in reversed(list(enumerate(rows, 1))):
            if any(row[place] == participant for place in places):
                page.delete_rows(number)
    book.save(content := io.BytesIO())
    return content.getvalue()
