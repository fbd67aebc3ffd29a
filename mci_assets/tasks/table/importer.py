"""`mci import features`: a row per person or visit, each into a file of its own."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from mci_assets.core.errors import InputError
from mci_assets.core.text import first_few
from mci_assets.study.findings import abridged
from mci_assets.study.folder import safe_name
from mci_assets.study.importers.earlier_options import marks_of_options, with_earlier_options
from mci_assets.study.importers.marks import mark_of
from mci_assets.study.importers.people_rows import is_footer, refuse_lost_zeros
from mci_assets.study.importers.source import Cells, Found, Offer, Request
from mci_assets.study.tables import participants
from mci_assets.study.tables.dates import date_reader
from mci_assets.study.tables.headers import CIRCUMSTANCES, heading
from mci_assets.study.tables.sheets import Row, Sheet, filled, read_cells
from mci_assets.tasks.table import refusals
from mci_assets.tasks.table.columns import A_DATE, role_by_name, words_of
from mci_assets.tasks.table.row_files import row_text
from mci_assets.tasks.table.sorting import SortedColumns, sort_columns

OF_THE_RECORDING = ("recorded_on", "visit", "language", "prompt", "exclude", *CIRCUMSTANCES)
COLUMNS = tuple(dict.fromkeys([*participants.COLUMNS, *OF_THE_RECORDING]))
DATES = ("recorded_on", "assessed_on")
OTHER_NAMES = {
    "visit": r"(visit|session)_?(id|no|nr|num|number|code|name)?|viscode|wave|time_?point|redcap_event_name",
    "site": r"(site|centre|center|clinic|protocol)(_id|_code|_name)?",
}
MOST_ROWS = 20_000
MOST_CELLS = 10_000_000
MOST_NAMED = 60


def read_features(request: Request) -> Found:
    theme = request.fixed.get("theme", "all")
    sheet, request = _sheet(request, kind := f"features {theme.casefold()}")
    footers = {row.number for row in sheet.rows if _is_footer(row)}
    withdrawn = {
        row.number for row in sheet.rows if request.may_have_withdrawn(row.cells.get("participant", ""))
    }
    left_out = footers | withdrawn
    sheet = replace(sheet, rows=[row for row in sheet.rows if row.number not in left_out])
    refusals.refuse_ids_alike(sheet, request)
    refuse_lost_zeros(sheet, request)
    rows = _rows(sheet, request)
    columns = sort_columns(sheet, rows, request)
    refusals.refuse_copied_rows(sheet, rows, columns)
    found = Found(read={request.source}, notes=_notes(sheet, columns), marks=marks_of_options(request, kind))
    for numbers, why in (
        (footers, "as totals or notes"),
        (withdrawn, "under the id of someone who withdrew"),
    ):
        if numbers:
            found.notes.append(
                f"Rows left behind, {why}: {first_few([str(n) for n in sorted(numbers)], MOST_NAMED)}."
            )
    refusals.refuse_other_measures(sheet, request, theme)
    seen: Counter[tuple[str, ...]] = Counter()
    for number, (row, cells) in enumerate(zip(sheet.rows, rows, strict=True)):
        person = cells["participant"]
        seen[visit := (theme.casefold(), person, cells.get("visit") or cells["recorded_on"])] += 1
        identity = mark_of(("features", *visit, str(seen[visit])))
        name = f"tables/{safe_name(theme)}/{safe_name(person[:20])}_{identity}.csv"
        text = row_text(person, {measure: values[number] for measure, values in columns.measures.items()})
        own = {column: cells[column] for column in ("participant", *OF_THE_RECORDING) if column in cells}
        found.add_recording(identity, own | {"task": "table", **request.fixed}, {"file": (name, text)})

        further = filled(sheet.further_cells(row))
        about = {c: cell for c, cell in cells.items() if c not in OF_THE_RECORDING or c == "visit"}
        about |= {column: further.get(column, "") for column in columns.kept}
        if any(
            cell for column, cell in about.items() if column not in ("participant", "assessed_on", "visit")
        ):
            found.participants.append(Offer((identity,), about))
    return found


def _sheet(request: Request, kind: str) -> tuple[Sheet, Request]:
    """Read the table, and again if its date, visit or site stands under another name."""
    if not request.source.is_file():
        raise InputError(f"{request.source.name} is a folder. Name the table of measures itself.")
    renamed = {**request.params.tables.columns, **request.columns}
    sheet = request.sheet(request.source, COLUMNS, renamed)
    request = with_earlier_options(request, kind, sheet.grid.header)
    if not request.columns.items() <= renamed.items():
        sheet = request.sheet(request.source, COLUMNS, renamed := {**renamed, **request.columns})
    if absent := [theirs for ours, theirs in request.columns.items() if ours not in sheet.columns]:
        raise InputError(f"{sheet.name} has no column `{absent[0]}`.")
    if not 0 < len(sheet.rows) <= min(MOST_ROWS, MOST_CELLS / len(sheet.grid.header)):
        raise InputError(
            f"{sheet.name} has {len(sheet.rows):,} rows. "
            f"An import takes from 1 to {MOST_ROWS:,}, and at most {MOST_CELLS:,} cells."
        )
    if "participant" not in renamed:
        refusals.refuse_ids_of_rows(sheet)
    others = [
        name
        for name in sheet.further_columns
        if heading(name) not in map(heading, [*request.measures, *request.keep])
    ]
    dates = [n for n in others if role_by_name(n) == A_DATE and re.search("date|stamp", n, re.I)]
    dates = [name for name in dates if not re.search("birth|born|diagnos|dx|onset|death", name, re.I)]
    dates = [] if set(DATES) & set(sheet.columns) else [n for n in dates if heading(n) == "date"] or dates
    if dates[1:]:
        raise InputError(
            f"{sheet.name}: `{dates[0]}` and `{dates[1]}` could both be the date of the measures. "
            "Name it with --column assessed_on=NAME."
        )
    guessed = {"recorded_on": dates[0]} if dates else {}
    for ours, pattern in OTHER_NAMES.items():
        names = [name for name in others if re.fullmatch(pattern, words_of(name))]
        guessed |= {ours: names[0]} if names and ours not in sheet.columns else {}
    return request.sheet(request.source, COLUMNS, renamed | guessed) if guessed else sheet, request


def _is_footer(row: Row) -> bool:
    """An id without any measure is of no use here either."""
    return is_footer(row) or sum(bool(cell.strip()) for cell in row.raw) == 1


def _rows(sheet: Sheet, request: Request) -> list[Cells]:
    """Give each row's known columns. One date serves as both, in a spelling that fits any table."""
    order, problems, rows = request.params.tables.date_order, list[str](), []
    readers = {c: date_reader((row.cells.get(c, "") for row in sheet.rows), order) for c in DATES}
    for row in sheet.rows:
        cells = {column: str(value) for column, value in read_cells(row, readers, problems).items()}
        if not (person := cells.get("participant", "")):
            problems.append(f"{row.place}: the participant is empty. Fill it in, or remove the row.")
        day = cells.get("recorded_on") or cells.get("assessed_on", "")
        empty = dict.fromkeys(sheet.columns, "") | dict.fromkeys(DATES, day)
        rows.append(empty | cells | {"participant": request.id_of(person) or person})
    if problems:
        raise InputError(*abridged(problems))
    return rows


def _notes(sheet: Sheet, columns: SortedColumns) -> list[str]:
    taken = [f"{ours} from `{sheet.grid.header[index]}`" for ours, index in sheet.grid.places.items()]
    notes = [
        f"Columns taken: {', '.join(taken)}.",
        f"Measures ({len(columns.measures)}): {first_few(list(columns.measures), MOST_NAMED)}. "
        "Name any that is no measure with --keep.",
        *_by_reason("Kept in participants.csv", columns.kept),
        *_by_reason("Left behind", columns.left_behind),
        *_by_reason("Read as missing", columns.missing_codes),
    ]
    if columns.kept or columns.left_behind:
        notes.append("Name any of those that is a measure with --measures.")
    if not columns.has_diagnoses:
        notes.append("No diagnosis is known yet. If the table has it, name it with --column diagnosis=NAME.")
    return notes


def _by_reason(title: str, reasons: Mapping[str, str]) -> list[str]:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    return [f"{title} ({reason}): {first_few(listed, MOST_NAMED)}." for reason, listed in names.items()]
