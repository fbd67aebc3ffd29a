"""Tables of measures that would mix people up, or overwrite others' measures, if they were imported."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from mci_assets.core.errors import InputError, Unusable
from mci_assets.study.folder import safe_name
from mci_assets.study.importers.source import Cells, Request
from mci_assets.study.tables.headers import heading
from mci_assets.study.tables.sheets import Sheet
from mci_assets.tasks.table.columns import AN_ID, PERSON, role_by_name, words_of
from mci_assets.tasks.table.row_files import read_measures
from mci_assets.tasks.table.sorting import SortedColumns

FILES_COMPARED = 20


def refuse_ids_of_rows(sheet: Sheet) -> None:
    """Where `id` numbers the rows and `patient` the people, one person would sit on both sides of a split."""
    people = len({row.cells.get("participant") for row in sheet.rows})
    for name in sheet.further_columns:
        if role_by_name(name) == AN_ID and re.match(f"{PERSON}|pid|rid|mrn", words_of(name)):
            named = [cell for row in sheet.rows if (cell := sheet.further_cells(row).get(name))]
            if len(set(named)) < min(people, len(named)):
                raise InputError(
                    f"{sheet.name}: `{name}` shows fewer people than the column of ids does. "
                    "Say which names the person, with --column participant=NAME."
                )


def refuse_ids_alike(sheet: Sheet, request: Request) -> None:
    """Merging two people mixes their diagnoses, and parting one puts them on both sides of a split."""
    spellings = defaultdict(set)
    for person in (row.cells.get("participant", "") for row in sheet.rows):
        spellings[person.casefold()].add(person)
    for person in request.people:
        if person.casefold() in spellings and not all(map(request.id_of, spellings[person.casefold()])):
            spellings[person.casefold()].add(person)
    for alike in spellings.values():
        if len(alike) > 1 and not all(person in request.people for person in alike):
            raise InputError(
                f"{sheet.name}: the ids {' and '.join(sorted(alike))} differ only in letter case. "
                "Spell one person's id one way, or give each person a row in participants.csv first."
            )


def refuse_other_measures(sheet: Sheet, request: Request, theme: str) -> None:
    """A table renews its theme's rows, so an unrelated one would overwrite them."""
    headings, earlier = set(map(heading, sheet.grid.header)), list[float]()
    for file in islice((request.study.data / "tables" / safe_name(theme)).glob("*.csv"), FILES_COMPARED):
        with suppress(OSError, Unusable):
            names = list(map(heading, read_measures(file)))
            earlier += [sum(name in headings for name in names) / len(names)] if names else []
    if earlier and max(earlier) <= 0.5:
        raise InputError(
            f"The theme '{theme}' holds other measures than {sheet.name}, which would replace them. "
            "Give this table a theme of its own with --theme."
        )


def refuse_copied_rows(sheet: Sheet, rows: Sequence[Cells], columns: SortedColumns) -> None:
    """A few small counts may agree by chance, and failed measurements all read 0. Ten decimals do not."""
    first: dict[tuple[float | None, ...], tuple[str, int]] = {}
    for row, cells, values in zip(
        sheet.rows, rows, zip(*columns.measures.values(), strict=True), strict=True
    ):
        person, number = first.setdefault(values, (cells["participant"], row.number))
        if person != cells["participant"] and len({v for v in values if v and not v.is_integer()}) >= 10:
            raise InputError(
                f"{row.place}: {cells['participant']} has the very same measures as {person} (row {number}). "
                "Correct the id, or remove one."
            )
