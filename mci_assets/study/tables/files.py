"""Finding a study's two tables, and the rows that its patterns add."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mci_assets.core import cells
from mci_assets.core.errors import InputError
from mci_assets.core.text import CODE_PAGES, WESTERN_CODE_PAGE
from mci_assets.core.workbooks import is_workbook
from mci_assets.study.findings import Findings
from mci_assets.study.folder import Study
from mci_assets.study.params import Params
from mci_assets.study.tables import participants, recordings
from mci_assets.study.tables.headers import Columns
from mci_assets.study.tables.patterns import listing_fault, rows_matching
from mci_assets.study.tables.sheets import MARK_COLUMN, MOST_BYTES, TABLE_SUFFIXES, Row, Sheet, read_sheet
from mci_assets.study.tables.spellings import respelt, usual_spellings, without_missing_codes

COLUMNS_OF = {"participants": participants.COLUMNS, "recordings": recordings.COLUMNS}


@dataclass(frozen=True)
class Tables:
    participants: Sheet | None
    """None if it is missing or cannot be read."""
    listed: Sequence[Row]
    matched: Sequence[Row]


def read_tables(study: Study, params: Params, findings: Findings) -> Tables:
    code_page = tables_code_page(study, params)
    sheets: dict[str, Sheet] = {}
    for stem in COLUMNS_OF:
        try:
            if sheet := read_table(study, stem, params, code_page, findings.tables):
                sheets[stem] = sheet
            elif stem == "participants" or not params.files:
                findings.tables.append(
                    f"data/{stem}.csv is missing. `mci init` writes a template, and `dvc pull` fetches data/."
                )
        except InputError as error:
            findings.tables.extend(error.problems)
    if (sheet := sheets.get("recordings")) and (unused := list(sheet.further_columns)):
        findings.notes.append(f"{sheet.name}: these columns are not used: {', '.join(unused[:20])}.")
    findings.settings.extend(_stray_renamings(params, None if findings.tables else list(sheets.values())))
    listed = sheets["recordings"].rows if "recordings" in sheets else []
    matched = _matched(study, params, findings)
    people = without_missing_codes(sheets["participants"], params) if "participants" in sheets else None
    spellings = usual_spellings([*(people.rows if people else ()), *listed, *matched])
    people = people and replace(people, rows=respelt(people.rows, spellings))
    return Tables(people, respelt(listed, spellings), respelt(matched, spellings))


def read_table(study: Study, stem: str, params: Params, code_page: str, problems: list[str]) -> Sheet | None:
    """Read a table in whichever format it is kept. An empty template beside it does not count."""
    columns = Columns((*COLUMNS_OF[stem], MARK_COLUMN), params.tables.columns)
    sheets = [read_sheet(f, f"data/{f.name}", columns, code_page, problems) for f in _files(study, stem)]
    filled = [sheet for sheet in sheets if sheet.rows]
    if len(filled) > 1:
        raise InputError(f"Both {filled[0].name} and {filled[1].name} have rows. Keep one.")
    return next(iter(filled or sheets), None)


def tables_code_page(study: Study, params: Params) -> str:
    """Excel saves CSV in the code page of the study's language, which the table names in ASCII."""
    if params.audio.code_page:
        return params.audio.code_page
    named = {pattern.language or "" for pattern in params.files}
    named |= set(params.audio.model_dump(exclude_unset=True).get("languages", ()))
    with suppress(InputError, OSError):  # It is reported when the table is read in earnest.
        texts = [f for stem in COLUMNS_OF for f in _files(study, stem) if not is_workbook(f)]
        if not all(file.stat().st_size > MOST_BYTES or file.read_bytes().isascii() for file in texts):
            sheet = read_table(study, "recordings", params, "latin_1", [])
            named |= {row.cells.get("language", "") for row in sheet.rows} if sheet else set()
    pages = {CODE_PAGES[code] for code in map(cells.language_code, named) if code in CODE_PAGES}
    # With both Thai and Chinese, either page would misread the other's table.
    return "ascii" if len(pages) > 1 else next(iter(pages), WESTERN_CODE_PAGE)


def main_table(name: str) -> str | None:
    """Say which of the study's two tables a path within data/ is, if either."""
    stem, _, ending = name.lower().partition(".")
    return stem if stem in COLUMNS_OF and f".{ending}" in TABLE_SUFFIXES else None


def _files(study: Study, stem: str) -> list[Path]:
    present = os.listdir(study.data) if study.data.is_dir() else []  # noqa: PTH208  There may be thousands.
    return [study.data / name for name in sorted(present) if main_table(name) == stem]


def _stray_renamings(params: Params, sheets: Sequence[Sheet] | None) -> Iterator[str]:
    for ours, theirs in params.tables.columns.items():
        if not any(ours in columns for columns in COLUMNS_OF.values()):
            yield f"params.yaml: `tables.columns` has `{ours}`, which is no column of either table."
        elif sheets and not any(ours in sheet.columns for sheet in sheets):
            yield f"params.yaml: `tables.columns.{ours}` is `{theirs}`, but neither table has that column."


def _matched(study: Study, params: Params, findings: Findings) -> list[Row]:
    matched = []
    for listed in params.files:
        if fault := listing_fault(listed):
            findings.settings.append(f"params.yaml: the pattern '{listed.pattern}' {fault}.")
        elif rows := list(rows_matching(study.data, listed)):
            matched += rows
        else:
            findings.notes.append(f"params.yaml: the pattern '{listed.pattern}' matches no file in data/.")
    return matched
