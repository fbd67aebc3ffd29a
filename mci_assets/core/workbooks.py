"""A workbook's visible sheets as CSV text.

They are read in a child process, because the reader holds a sheet as one dense grid: a file of 5 kB with a
stray cell in a far corner takes gigabytes, and ends the process where it cannot have them.
"""

import csv
import datetime
import io
import json
import re
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from mci_assets.core.errors import Unusable

# A zip archive (xlsx, ods), and the container of the older xls.
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MOST_UNPACKED_BYTES = 300_000_000
MOST_CELLS = 10_000_000
MOST_CHARACTERS = 100_000_000
MOST_MEMORY_BYTES = 1_500_000_000
MOST_SECONDS = 60
REFUSED = 2
TOO_LARGE = "the workbook is too large or too thinly filled to read. Save just the table as CSV"


def is_workbook(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(4) in SIGNATURES


def worksheets(file: Path, hidden: bool = False) -> dict[str, str]:
    try:
        child = subprocess.run(
            [sys.executable, "-m", __name__, file, *["hidden"] * hidden],
            capture_output=True,
            timeout=MOST_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise Unusable(TOO_LARGE) from error
    if child.returncode == REFUSED:
        raise Unusable(json.loads(child.stdout))
    if child.returncode:
        raise Unusable("the workbook is damaged, or too large to read. Save just the table as CSV")
    return dict(json.loads(child.stdout))


def _convert(file: str, hidden: bool) -> dict[str, str]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise Unusable(TOO_LARGE)
    texts: dict[str, str] = {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(Path(file).read_bytes()))
        for about in book.sheets_metadata:
            if hidden or about.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name)
                if (sheet.total_height + 1) * (sheet.total_width + 1) > MOST_CELLS:
                    raise Unusable(TOO_LARGE)
                grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                texts[about.name] = _as_csv(grid, _merged_cells(sheet, file))
    except CalamineError as error:
        raise Unusable(f"the workbook cannot be read ({error}). Save the table as CSV") from error
    if sum(map(len, texts.values())) > MOST_CHARACTERS:
        raise Unusable(TOO_LARGE)
    return texts


def _merged_cells(sheet: Any, file: str) -> list[tuple[tuple[int, int], tuple[int, int]]]:
    """The reader refuses to tell them for ods, so there it is asked only if some cell spans rows."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(file) as archive:
        if not re.search(rb'number-rows-spanned="(?!1")', archive.read("content.xml")):
            return []
    return list(sheet.merged_cell_ranges or [])


def _as_csv(grid: list[list[Any]], merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> str:
    """A cell merged down a column holds for each of its rows."""
    for (top, column), (bottom, _) in merged:
        for row in grid[top + 1 : bottom + 1]:
            row[column : column + 1] = grid[top][column : column + 1]
    text = io.StringIO()
    csv.writer(text).writerows(map(as_text, row) for row in grid)
    return text.getvalue()


def as_text(value: object) -> str:
    match value:
        case float() if value.is_integer():
            return str(int(value))
        case datetime.time(second=0, microsecond=0) if value != datetime.time():
            # Typed as minutes and seconds, 1:30 is stored as half past one.
            return f"{value.hour}:{value.minute:02} o'clock"
    return str(getattr(value, "value", value))  # An error, such as #REF!, has its text there.


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is already in force.
            resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY_BYTES, MOST_MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        print(json.dumps(_convert(sys.argv[1], "hidden" in sys.argv[2:])))
    except Unusable as refusal:
        print(json.dumps(str(refusal)))
        sys.exit(REFUSED)
