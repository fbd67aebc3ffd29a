"""Sorting an imported table's further columns: measures, facts about people, and what is left behind."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from mci_assets.core.cells import folded
from mci_assets.core.errors import InputError
from mci_assets.core.missing_codes import missing_codes
from mci_assets.study.findings import abridged
from mci_assets.study.importers.source import Cells, Request
from mci_assets.study.tables.files import read_table
from mci_assets.study.tables.headers import heading
from mci_assets.study.tables.labels import code_of
from mci_assets.study.tables.sheets import MARK_COLUMN, Sheet
from mci_assets.tasks.table import columns
from mci_assets.tasks.table.numbers import is_quantity, is_undefined, number_reader


@dataclass(frozen=True)
class SortedColumns:
    has_diagnoses: bool
    measures: dict[str, list[float | None]] = field(default_factory=dict)
    kept: dict[str, str] = field(default_factory=dict)
    left_behind: dict[str, str] = field(default_factory=dict)
    """This and `kept` give the reason for each column."""
    missing_codes: dict[str, str] = field(default_factory=dict)
    """The codes that were taken out of each measure."""


def sort_columns(sheet: Sheet, rows: Sequence[Cells], request: Request) -> SortedColumns:
    """`rows` are the cells of the known columns."""
    keep, wanted = set(map(heading, request.keep)), set(map(heading, request.measures))
    _check_names(sheet, keep, wanted)
    known = read_table(request.study, "participants", request.params, request.code_page, [])
    of_people = set(map(heading, known.further_columns if known else ()))
    people, diagnoses = [cells["participant"] for cells in rows], _diagnoses(rows, known)
    further = [sheet.further_cells(row) for row in sheet.rows]
    read = number_reader(cell for cells in further for cell in cells.values())
    result, problems = SortedColumns(bool(diagnoses)), list[str]()
    listed = {code for code in map(code_of, request.params.tables.missing) if not isinstance(code, str)}

    def role_of(name: str, cells: Sequence[str]) -> str | None:
        if heading(name) in keep:
            return "as asked"
        present = [cell for cell in cells if not is_undefined(cell)]
        is_judged = heading(name) not in wanted
        if is_judged and (role := columns.role_by_name(name)):
            return role
        if is_judged and heading(name) in of_people:
            return columns.OF_THE_PERSON
        if is_judged and 2 * sum(map(is_quantity, present)) <= len(present) and present:
            return "text"
        values = []
        for row, cell in zip(sheet.rows, cells, strict=True):
            try:
                values.append(read(cell))
            except ValueError as error:
                problems.append(f"{row.place}: {name} '{cell[:40]}' {error}, or name the column with --keep.")
                return None
        codes = {code for code in missing_codes(values, listed) if is_judged or code in listed}
        written, values = values, [None if value in codes else value for value in values]
        for version in (values, written) if codes else (values,):
            if columns.copies_diagnosis([version[row] for row in diagnoses], list(diagnoses.values())):
                return columns.COPIES_DIAGNOSIS
        if is_judged and (role := columns.role_by_values(values, people)):
            return role
        for code in sorted(codes - listed):
            problems.append(
                f"{sheet.rows[written.index(code)].place}: {name} {code:g} looks like a code for a missing "
                "value. List it under `tables.missing` in params.yaml, or name the column with --measures "
                "if the number is true."
            )
        if codes:
            result.missing_codes[name] = " and ".join(f"{code:g}" for code in sorted(codes))
        result.measures[name] = values
        return None

    for name in sheet.further_columns:
        if role := role_of(name, [cells.get(name, "") for cells in further]):
            # Ids and dates of birth identify people, and a name of ours would be read as that column.
            is_left = role in (columns.AN_ID, columns.A_DATE) or heading(name) in (
                *sheet.columns,
                MARK_COLUMN,
            )
            (result.left_behind if is_left else result.kept)[name] = role
    if problems or not any(v is not None for values in result.measures.values() for v in values):
        raise InputError(*abridged(problems) or [f"{sheet.name} has no column of numbers that is a measure."])
    return result


def _check_names(sheet: Sheet, keep: set[str], wanted: set[str]) -> None:
    headings = [heading(cell) for cell in sheet.grid.header]
    if absent := (keep | wanted) - set(headings):
        raise InputError(f"{sheet.name} has no column `{min(absent)}`.")
    if reserved := wanted & columns.OURS:
        raise InputError(f"`{min(reserved)}` is a column of the study's own tables, and never a measure.")
    if repeated := [
        name for name, index in sheet.further_columns.items() if name != sheet.grid.header[index]
    ]:
        raise InputError(
            f"{sheet.name}: two columns are called `{repeated[0].rpartition(' ')[0]}`. Keep one."
        )


def _diagnoses(rows: Sequence[Cells], known: Sheet | None) -> dict[int, str]:
    """Give the diagnosis of each row that has one: its own, or else its person's only one in the study."""
    of_person = defaultdict(set)
    for row in known.rows if known else ():
        of_person[row.cells.get("participant")].add(folded(row.cells.get("diagnosis", "")))
    only = {person: min(named - {""}) for person, named in of_person.items() if len(named - {""}) == 1}
    found = (folded(cells.get("diagnosis", "")) or only.get(cells["participant"], "") for cells in rows)
    return {row: diagnosis for row, diagnosis in enumerate(found) if not is_undefined(diagnosis)}
