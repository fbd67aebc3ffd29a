"""Planning a withdrawal whole, and then carrying it out."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mci_assets.core.errors import InputError
from mci_assets.core.files import copy_file, remove, remove_half_written, write_bytes
from mci_assets.store.dvc_cache import DvcCache, Rewrite, is_cached
from mci_assets.store.git_history import read_history
from mci_assets.store.linked_folders import MIRROR, files_under
from mci_assets.store.settings import SLURM_LOGS
from mci_assets.store.versioning import record_data_version
from mci_assets.study.corrections.from_review import correction_files
from mci_assets.study.folder import Study
from mci_assets.study.importers.marks import is_withdrawn, mark_withdrawn, read_marks
from mci_assets.study.params_file import read_params
from mci_assets.study.removals import KnownFiles
from mci_assets.study.tables.files import COLUMNS_OF, main_table, read_table, tables_code_page
from mci_assets.study.tables.recordings import within
from mci_assets.study.tables.sheets import clean
from mci_assets.upkeep.withdrawal.derived import Derived
from mci_assets.upkeep.withdrawal.history import History
from mci_assets.upkeep.withdrawal.id_tables import IdTable
from mci_assets.upkeep.withdrawal.owners import (
    IdTables,
    Owners,
    add_corrections,
    is_the_study_s,
    key_of,
    read_owners,
)
from mci_assets.upkeep.withdrawal.search import Search
from mci_assets.upkeep.withdrawal.their_files import TheirFiles

ALWAYS_OUT_OF_REACH = (
    "backups, other clones, folders that you imported from, and models or results copied elsewhere"
)


@dataclass(frozen=True)
class ErasureSummary:
    """What will be erased, and what cannot be."""

    rows: list[str]
    files: list[str]
    themes: list[str]
    """Their results and models go, until the next run makes them without this person."""
    store_entries: int
    dvc_objects: int
    dvc_versions: int
    out_of_reach: list[str]


class Erasure:
    """One person's withdrawal. Make it and carry it out under the study's lock.

    Making it plans everything, and refuses whatever could not be finished.
    """

    def __init__(self, study: Study, person: str, also: Sequence[str] = ()) -> None:
        """`also` are files in data/ that the user knows to be this person's."""
        self._study, self._person = study, (person := clean(person))
        if not person:
            raise InputError("The participant's id is empty.")
        self._params = read_params(study.params_file)
        self._code_page = tables_code_page(study, self._params)
        self._tables = IdTables(self._code_page)
        self._git, self._cache = read_history(study.root), DvcCache.of(study.root)
        if self._cache:
            self._cache.finish()
        self._derived = Derived(study, person, self._tables)
        self._history = self._read_history(self._tables)

        main = self._main_tables()
        self._today = read_owners(study, main.values(), self._params, study.data)
        add_corrections(self._today, {study.name_of(file): file for file in correction_files(study)})
        self._ever = self._derived.owners()
        versions = [v for v in self._history.versions if not v.is_of_results] if self._history else []
        for version in versions:
            self._ever.update(version.owners)
        mixed = dict(self._tables_shared_with_others())
        self._shortened = {name: table for name, table in (mixed | main).items() if table.rows_of(person)}
        self._rewritten = {name: self._without_person(name) for name in self._shortened}
        self._files = TheirFiles(
            study,
            person,
            self._today,
            versions,
            self._ever,
            self._derived.hashes(),
            self._chosen(also),
            set(mixed),
        )
        self._derived.plan(self._files.own)
        self._rewrite = Rewrite()
        if self._history:
            self._rewrite = self._history.without(person, self._files.in_version, self._files.own)
        self._ever.update(self._today)
        self._refuse_unknown_id()
        self._refuse_unwritable()

    def summary(self) -> ErasureSummary:
        remotes = self._cache.remotes if self._cache else ()
        return ErasureSummary(
            rows=[
                f"data/{name}, {f'sheet {row.sheet}, ' if row.sheet else ''}row {row.number}"
                for name, table in self._shortened.items()
                for row in table.rows_of(self._person)
            ],
            files=[os.path.relpath(file, self._study.root) for file in dict.fromkeys(self._files.erased)],
            themes=sorted(filter(None, self._derived.themes)),
            store_entries=len(self._derived.entries),
            dvc_objects=len(self._rewrite.removed),
            dvc_versions=len(self._rewrite.listings),
            out_of_reach=[
                *self._spared(),
                *(f"the DVC remote '{name}'" for name in remotes),
                ALWAYS_OUT_OF_REACH,
            ],
        )

    def carry_out(self) -> list[str]:
        """Erase, and say what is left. Whatever shows a thing to be theirs goes after that thing does."""
        study, spared = self._study, list(self._spared())
        mark_withdrawn(study, self._person)
        remove_half_written(study.data)
        for file in self._files.unlisted:
            remove(file)
        KnownFiles(study).drop(self._files.own)
        self._derived.erase_paths(self._files.own, self._search(self._tables).names_them)
        self._derived.erase_store_and_results()
        if self._cache:
            self._detach_from(self._cache)
            self._cache.rewrite(self._rewrite)
        for file in self._files.erased:
            remove(file)
        self._remove_their_empty_folders()
        self._derived.erase_records()
        for name in sorted(self._rewritten, key=lambda name: main_table(name) is not None):
            write_bytes(study.data / name, self._rewritten[name])
        remove(study.last_failure)
        remove(study.private / SLURM_LOGS)  # A killed run leaves them.
        if self._params.automation.version_data:
            try:
                record_data_version(study.root)
            except InputError as error:
                spared.append(f"data.dvc, which was not brought up to date: {error}")
        return [*spared, *self._found()]

    def _detach_from(self, cache: DvcCache) -> None:
        """Where DVC keeps files as links into its cache, those that stay must outlive their objects."""
        going = {cache.path(name) for name in self._rewrite.removed}
        for file, _ in (*files_under(self._study.data), *files_under(self._study.results)):
            if file.is_symlink() and file not in self._files.erased and file.resolve() in going:
                copy_file(file.resolve(), file)

    def _remove_their_empty_folders(self) -> None:
        """Only those named after them: another empty folder may be where a disk is mounted."""
        search, root = self._search(self._tables), self._study.root
        for name in self._files.own:
            for folder in (parent for parent in Path(name).parents if search.names_them(parent.as_posix())):
                for top in (self._study.data, root / MIRROR):
                    with suppress(OSError):
                        (top / folder).rmdir()

    def _read_history(self, tables: IdTables) -> History | None:
        if self._cache is None:
            return None
        ran = self._derived.dvc_versions()
        return History(self._study, self._cache, self._git, self._params, tables, ran)

    def _main_tables(self) -> dict[str, IdTable]:
        """Without both, nobody can tell whose a file is. A faulty row does no harm."""
        if not self._study.data.is_dir():
            raise InputError(f"{self._study.data} is missing. Bring it back, perhaps by `dvc checkout`.")
        for stem in COLUMNS_OF:
            read_table(self._study, stem, self._params, self._code_page, [])
        files = [file for file in sorted(self._study.data.iterdir()) if main_table(file.name)]
        tables = {file.name: self._tables.read(file.name, file, self._params) for file in files}
        if unread := [name for name, table in tables.items() if not table]:
            raise InputError(f"data/{unread[0]} cannot be read whole. Save the table as CSV.")
        return {name: table for name, table in tables.items() if table}

    def _tables_shared_with_others(self) -> Iterator[tuple[str, IdTable]]:
        """Find the files named by their rows that have other people's rows too."""
        for name, people in self._today.files.items():
            if self._person in people and not is_the_study_s(self._study, name):
                table = self._tables.read(name, within(self._study.data)(name), self._params)
                rows = [row for row in table.rows if row.is_sure] if table else []
                if table and {row.participant for row in rows} - {""} > {self._person}:
                    yield name, table

    def _without_person(self, name: str) -> bytes:
        if (content := self._shortened[name].without(self._person)) is None:
            raise InputError(
                f"data/{name} is a kind of workbook that cannot be rewritten. "
                "Save it as xlsx or CSV in its place. Nothing was erased."
            )
        return content

    def _chosen(self, also: Sequence[str]) -> set[str]:
        names = set()
        for given in also:
            try:
                file = within(self._study.data)(given.removeprefix("data/"))
            except ValueError as error:
                raise InputError(f"{given} is outside data/. Delete it yourself.") from error
            name = key_of(self._study.name_of(file))
            if is_the_study_s(self._study, name) or self._today.of(name) - {self._person} or file.is_dir():
                raise InputError(f"{given} is a folder, or serves other people too. Nothing was erased.")
            versions = self._history.versions if self._history else []
            if not (os.path.lexists(file) or any(name in map(key_of, v.listing) for v in versions)):
                raise InputError(f"{given} is neither in data/ nor in any version of it.")
            names.add(name)
        return names

    def _refuse_unknown_id(self) -> None:
        is_known = self._person in self._ever.people or self._derived.themes or self._rewrite.listings
        if not (is_known or self._files.erased or is_withdrawn(self._person, read_marks(self._study))):
            raise InputError(
                f"This study holds nothing of a participant '{self._person}' that a table lists. "
                "Check the id's spelling.",
                *(f"Not erased: {place}." for place in self._found()),
            )

    def _refuse_unwritable(self) -> None:
        files = [self._study.import_marks, *self._files.erased, *self._derived.entries]
        files += [self._study.data / name for name in self._rewritten]
        if self._cache:
            files += map(self._cache.path, [*self._rewrite.listings, *self._rewrite.removed])
        folders = {*(file.parent for file in files), *self._derived.folders()}
        if closed := sorted(f for f in folders if f.exists() and not os.access(f, os.W_OK | os.X_OK)):
            raise InputError(*(f"{folder} may not be changed. Nothing was erased." for folder in closed))

    def _spared(self) -> Iterator[str]:
        """Say what is theirs, or may be, and stays."""
        yield from self._files.left
        yield from self._files.copies()
        for other in sorted(self._files.other_ids()):
            yield f"the rows of '{other}' in older versions, which gave that id this person's files"
        for name in self._rewritten:
            if (file := self._study.data / name).is_symlink() and not is_cached(file.resolve()):
                yield f"{file.resolve()}, to which data/{name} was a link"
        if self._history:
            yield from self._history.spared(self._person, self._rewrite, self._params)

    def _search(self, tables: IdTables) -> Search:
        today = Owners(self._ever.people, self._today.files)
        return Search(self._study, self._person, today, self._params, tables)

    def _found(self) -> Iterator[str]:
        """Read the study afresh, and search it."""
        search = self._search(tables := IdTables(self._code_page))
        yield from search.in_files()
        if history := self._read_history(tables):
            yield from search.in_versions(history)
        yield from search.in_git(self._git)
        yield from self._derived.kept_from_reviews()
