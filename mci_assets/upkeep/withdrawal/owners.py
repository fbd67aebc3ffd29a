"""Whose each file in data/ is, by the tables and patterns of one version."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mci_assets.core.errors import InputError, Unusable
from mci_assets.core.text import read_text
from mci_assets.study.corrections.from_review import NAME
from mci_assets.study.folder import Study
from mci_assets.study.params import Params
from mci_assets.study.tables.files import main_table
from mci_assets.study.tables.patterns import all_matching_rows
from mci_assets.study.tables.recordings import FILE_COLUMNS, within
from mci_assets.upkeep.withdrawal.id_tables import IdRow, IdTable, is_table, read_id_table


@dataclass
class Owners:
    """The people that some tables list, and whose each file is, by `key_of` its path within data/."""

    people: set[str] = field(default_factory=set)
    files: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    outside: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Cells that name a file outside data/."""

    def of(self, name: str) -> set[str]:
        """A correction belongs with the recording that it is named after."""
        name = key_of(name)
        if name not in self.files and name.startswith("corrections/"):
            name = name.removeprefix("corrections/").rpartition(".")[0]
        return self.files.get(name, set())

    def update(self, other: "Owners") -> None:
        self.people |= other.people
        for mine, theirs in ((self.files, other.files), (self.outside, other.outside)):
            for name, people in theirs.items():
                mine[name] |= people


class IdTables:
    """Reads each table once, however many versions hold it."""

    def __init__(self, code_page: str) -> None:
        self._code_page = code_page
        self._read: dict[object, IdTable | None] = {}

    def read(self, name: str, file: Path, params: Params) -> IdTable | None:
        """Give None for a file that is not a table with a column of ids."""
        if not (is_table(name) and file.is_file()):
            return None
        if (key := (main_table(name), file, *params.tables.columns.items())) not in self._read:
            self._read[key] = self._try(main_table(name), file, params)
        return self._read[key]

    def _try(self, stem: str | None, file: Path, params: Params) -> IdTable | None:
        # Latin-1 gives any bytes back as they were.
        for code_page in (self._code_page, "latin_1"):
            try:
                return read_id_table(file, stem, params.tables.columns, code_page)
            except (InputError, Unusable, OSError):
                if file.suffix not in ("", ".csv", ".tsv"):
                    break
        return None


def key_of(name: str) -> str:
    """A Mac writes accents as separate characters."""
    return unicodedata.normalize("NFC", name)


def is_the_study_s(study: Study, name: str) -> bool:
    """Say whether a file serves everyone, whichever row may name it."""
    file = study.data / name
    fixed = file in (study.import_marks, study.synthetic_mark) or file.is_relative_to(study.prompts)
    return fixed or main_table(name) is not None


def read_owners(study: Study, tables: Iterable[IdTable], params: Params, files_in: Path) -> Owners:
    """`files_in` is where the patterns look. A row overrules a pattern that finds the same file."""
    owners = Owners()
    add_rows(study, owners, (row for table in tables for row in table.rows if row.is_main))
    listed = set(owners.files)
    for row in all_matching_rows(files_in, params.files):
        for name in {key_of(row.cells[c]) for c in FILE_COLUMNS if c in row.cells} - listed:
            owners.people.add(row.cells["participant"])
            owners.files[name].add(row.cells["participant"])
    return owners


def add_corrections(owners: Owners, files: Mapping[str, Path]) -> None:
    """What `mci review` saved says itself whose it is, so it is found even after its row is gone."""
    for name, file in files.items():
        if person := said_in_correction(name, file, "participant"):
            owners.people.add(person)
            owners.files[name].add(person)


def said_in_correction(name: str, file: Path, field_name: str) -> str | None:
    if name.startswith("corrections/") and NAME.fullmatch(name.removeprefix("corrections/")):
        with suppress(OSError, Unusable, ValueError, LookupError, TypeError):
            return str(json.loads(read_text(file))[field_name])
    return None


def add_rows(study: Study, owners: Owners, rows: Iterable[IdRow]) -> None:
    locate = within(study.data)
    for row in rows:
        owners.people.add(row.participant)
        for cell in (row.cells[column] for column in FILE_COLUMNS if column in row.cells):
            try:
                owners.files[key_of(study.name_of(locate(cell)))].add(row.participant)
            except ValueError:
                owners.outside[cell].add(row.participant)
