"""A REDCap export, or any other table of people. Columns that no study needs are taken only on request."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from mci_assets.core.errors import InputError
from mci_assets.study.headers import CIRCUMSTANCES, heading
from mci_assets.study.importers.source import Cells, Found, Offer, Request
from mci_assets.study.labels import group_named
from mci_assets.study.participants import COLUMNS
from mci_assets.study.sheets import MARK_COLUMN, TABLE_SUFFIXES, Sheet, filled

EVENT = "redcap_event_name"
ROW_MARKS = (EVENT, "redcap_repeat_instrument", "redcap_repeat_instance")
CHOICES = "Choices, Calculations, OR Slider Labels"
CODED = ("diagnosis", "sex", "site", "split", "education", *CIRCUMSTANCES)


def read_redcap(request: Request) -> Found:
    export = _export(request)
    renamed = {"participant": _first_column(export), **request.params.tables.columns, **request.columns}
    sheet = request.sheet(export, (*COLUMNS, *ROW_MARKS), renamed)
    taken = {column: sheet.grid.header[i] for column, i in sheet.grid.places.items() if column in COLUMNS}
    if absent := [column for column in request.columns if column not in taken]:
        raise InputError(
            *(f"{sheet.name} has no column `{request.columns[c]}` to take as {c}." for c in absent)
        )
    taken |= {name: name for name in _kept(sheet, request.keep)}
    found = Found(read={export})
    choices = _choices(request, export, taken, found)
    if choices.pop("education", None):
        found.notes.append(
            f"`{taken.pop('education')}` holds categories and not years, so it is left behind."
        )
    found.notes.append(
        f"Columns taken: {', '.join(f'{ours} from `{name}`' for ours, name in taken.items())}."
    )
    if left := [name for name in sheet.further_columns if name not in taken]:
        found.notes.append(f"Columns left behind: {', '.join(left)}. Take any with --keep A,B.")
    if (source := request.params.labels.from_score or "diagnosis") not in taken:
        found.notes.append(f"No column is taken as the {source}. Name it with --column {source}=NAME.")

    if unnamed := [row.place for row in sheet.rows if "participant" not in row.cells]:
        found.notes.append(f"Rows without an id are left behind: {'; '.join(unnamed)}.")
    _offer_rows(sheet, taken, choices, request, found)
    return found


def _kept(sheet: Sheet, wanted: Sequence[str]) -> list[str]:
    """Find the columns asked for. A checkbox field has one for each box, as `race___1`."""
    kept = []
    for name in wanted:
        columns = [
            c for c in sheet.further_columns if heading(name) in (heading(c), heading(c.split("___")[0]))
        ]
        if not columns and heading(name) not in map(heading, sheet.grid.header):
            raise InputError(f"{sheet.name} has no column `{name}` to keep.")
        if columns and heading(name) in (*COLUMNS, MARK_COLUMN):
            raise InputError(
                f"`{name}` cannot be kept, as participants.csv has another use for it. Rename it."
            )
        kept += columns
    return kept


def _offer_rows(
    sheet: Sheet, taken: Cells, choices: dict[str, Cells], request: Request, found: Found
) -> None:
    """Keep a row for each event that says something, and one for a person of whom none does."""
    rows = [{**sheet.further_cells(row), **row.cells} for row in sheet.rows if "participant" in row.cells]
    # A repeating instrument has a row of its own, and its event's date stands on another.
    event_dates = {
        (row["participant"], row[EVENT]): row["assessed_on"]
        for row in rows
        if EVENT in row and "assessed_on" in row and ROW_MARKS[1] not in row
    }
    seen: Counter[tuple[str, ...]] = Counter()
    for row in rows:
        person = row["participant"]
        cells = {c: _decoded(c, cell, choices, request) for c, cell in filled(row).items() if c in taken}
        if cells.keys() - {"participant", "assessed_on", "visit"}:
            day = event_dates.get((person, row.get(EVENT, "")))
            marks = [row[mark] for mark in ROW_MARKS if mark in row] or [row.get("assessed_on", "")]
            seen[identity := (person, *marks)] += 1
            cells = (
                dict.fromkeys(taken, "")
                | ({"assessed_on": day} if day else {})
                | cells
                | {"participant": person}
            )
            found.participants.append(Offer((*identity, str(seen[identity])), cells))
    described = {identity[0] for identity in seen}
    for person in dict.fromkeys(row["participant"] for row in rows):
        if person not in described:
            found.participants.append(Offer((person,), {"participant": person}))


def _decoded(column: str, cell: str, choices: dict[str, Cells], request: Request) -> str:
    """A code that params.yaml lists as a label stays a code."""
    if column == "diagnosis" and group_named(cell, request.params.labels):
        return cell
    return choices.get(column, {}).get(cell, cell)


def _is_dictionary(file: Path) -> bool:
    return "dictionary" in file.name.lower() and file.suffix.lower() == ".csv"


def _export(request: Request) -> Path:
    if request.source.is_file() and not _is_dictionary(request.source):
        return request.source
    tables = [f for f in request.files if f.suffix.lower() in TABLE_SUFFIXES and not _is_dictionary(f)]
    if len(tables) != 1:
        raise InputError(
            f"{request.source.name} holds {len(tables)} tables of records; a data dictionary is not one. "
            "Name the export itself."
        )
    return tables[0]


def _first_column(export: Path) -> str:
    """REDCap puts the record's id first, under whatever name the project gave it."""
    with export.open("rb") as content:
        return re.split(r"[,;\t\r\n]", content.read(200).decode(errors="ignore"))[0]


def _choices(request: Request, export: Path, taken: Cells, found: Found) -> dict[str, Cells]:
    """Read what the codes mean from the data dictionary beside the export."""
    likeness = {
        file: len(os.path.commonprefix([file.name, export.name]))  # noqa: RUF071  These are names, not paths.
        for file in sorted(export.parent.iterdir())
        if _is_dictionary(file)
    }
    if not likeness:
        return {}
    dictionary = max(likeness, key=likeness.__getitem__)
    renamed = {"field": "Variable / Field Name", "choices": CHOICES}
    rows = request.sheet(dictionary, ("field", "choices"), renamed).rows
    written = {row.cells.get("field"): row.cells.get("choices", "") for row in rows}
    if taken["participant"] not in written:
        return {}
    found.read.add(dictionary)
    found.notes.append(f"Codes are read by {dictionary.name}.")
    return {
        column: dict(re.findall(r"(?:^|\|)\s*([\w.\-]+)\s*,\s*([^|]*[^|\s])", written.get(taken[column], "")))
        for column in taken
        if column in CODED or column not in COLUMNS
    }
