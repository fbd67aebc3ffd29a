"""The study's versions in DVC's cache, and what they become without a person."""

import json
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from mci_assets.core.errors import InputError
from mci_assets.core.files import content_hash, read_json, short_hash, write_bytes
from mci_assets.store.dvc_cache import DvcCache, FileHashes, Rewrite, is_pointer, pointed_at
from mci_assets.store.git_history import GitHistory
from mci_assets.study.folder import Study, safe_name
from mci_assets.study.params import Params
from mci_assets.study.params_file import read_params
from mci_assets.study.result_files import WRITTEN
from mci_assets.study.tables.files import main_table
from mci_assets.upkeep.withdrawal.id_tables import IdTable
from mci_assets.upkeep.withdrawal.owners import (
    IdTables,
    Owners,
    add_corrections,
    read_owners,
    said_in_correction,
)
from mci_assets.upkeep.withdrawal.results import (
    OUR_COLUMNS,
    holds_individuals,
    theme_folder_of,
    themes_made_with,
)


@dataclass(frozen=True)
class Version:
    name: str
    listing: FileHashes
    params: Params
    """As committed with it, or else today's."""
    owners: Owners

    @property
    def is_of_results(self) -> bool:
        return _is_of_results(self.listing)


class History:
    """The versions of data/ and results/ that are this study's, and the `foreign` ones in its cache."""

    def __init__(
        self, study: Study, cache: DvcCache, git: GitHistory, params: Params, tables: IdTables, ran: Set[str]
    ) -> None:
        """`ran` are the versions that runs have noted."""
        self._study, self.cache, self._tables = study, cache, tables
        self._pointed_at = pointed_at([*git.files(), *_pointers_in(study)]) | ran
        listings = cache.versions()
        # A cache outside the study may serve others, whose ids mean other people.
        self.foreign = {
            n: each for n, each in listings.items() if cache.may_be_shared and n not in self._pointed_at
        }
        settings = dict(_committed_params(git))
        self.versions = [
            self._version(name, listing, settings.get(name, params))
            for name, listing in listings.items()
            if name not in self.foreign
        ]

    def files(self, listing: FileHashes) -> dict[str, Path]:
        return {name: self.cache.path(content) for name, content in listing.items()}

    def without(self, person: str, is_theirs: Callable[[str, str], bool], their_files: Set[str]) -> Rewrite:
        """`is_theirs` takes a path within data/ and the hash of its content."""
        change = Rewrite()
        for version in self.versions:
            if version.is_of_results:
                listing = self._results_without(version, person, their_files, change)
            else:
                theirs = {name for name, content in version.listing.items() if is_theirs(name, content)}
                # A correction goes with its recording too, which may have been under another id then.
                files = self.files(version.listing)
                theirs |= {n for n in files if said_in_correction(n, files[n], "file") in theirs}
                kept = {name: content for name, content in version.listing.items() if name not in theirs}
                listing = self._without_rows(version, kept, person, change)
            if listing != version.listing:
                change.listings[version.name] = listing
                change.removed |= set(version.listing.values()) - set(listing.values())
        after = [change.listings.get(version.name, version.listing) for version in self.versions]
        needed = {content for listing in after for content in listing.values()}
        if not self.cache.may_be_shared:
            # Nothing can check these out, and nothing says whose they are. Release 0.1.0 left such objects.
            change.removed |= {
                name for name in self.cache.names() if not name.endswith(".dir")
            } - self._pointed_at
        change.removed -= needed
        return change

    def spared(self, person: str, change: Rewrite, params: Params) -> Iterator[str]:
        """Say what a cache that other studies use may still hold."""
        place = f"in the shared DVC cache {self.cache.objects}"
        if needed := change.removed & {c for listing in self.foreign.values() for c in listing.values()}:
            yield f"{len(needed)} of their files {place}, which versions unknown to this study list too"
        for version, listing in self.foreign.items():
            tables = (
                self._tables.read(n, file, params) for n, file in self.files(listing).items() if main_table(n)
            )
            if any(table and table.rows_of(person) for table in tables):
                yield f"the version {version} {place}, which has this id but is unknown to this study"

    def _version(self, name: str, listing: FileHashes, params: Params) -> Version:
        if _is_of_results(listing):
            return Version(name, listing, OUR_COLUMNS, Owners())
        files = self.files(listing)
        tables = (self._tables.read(n, files[n], params) for n in listing if main_table(n))
        with TemporaryDirectory() as empty_files:
            for path in listing if params.files else ():
                if ".." not in path.split("/") and not path.startswith("/"):
                    Path(empty_files, path).parent.mkdir(parents=True, exist_ok=True)
                    Path(empty_files, path).touch()
            owners = read_owners(self._study, filter(None, tables), params, Path(empty_files))
        add_corrections(owners, files)
        return Version(name, listing, params, owners)

    def _results_without(
        self, version: Version, person: str, their_files: Set[str], change: Rewrite
    ) -> FileHashes:
        files = self.files(version.listing)
        themes = themes_made_with(person, their_files, files, self._tables)
        kept = {
            name: content
            for name, content in version.listing.items()
            if not (theme_folder_of(name) in themes and holds_individuals(name, files))
        }
        listing = self._without_rows(version, kept, person, change)
        # So that a run after `dvc checkout` does not take the shorter tables for someone's edits.
        for name in [name for name in listing if PurePosixPath(name).name == WRITTEN]:
            folder, written = name.removesuffix(WRITTEN), read_json(files[name], {})
            renewed = {
                inner: [short_hash(change.added[listing[folder + inner]])]
                for inner, hashes in written.items()
                if listing.get(folder + inner) != kept.get(folder + inner)
                and folder + inner in listing
                and content_hash(files[folder + inner]) in hashes
            }
            if renewed:
                listing[name] = change.add(json.dumps(written | renewed).encode())
        return listing

    def _without_rows(self, version: Version, old: FileHashes, person: str, change: Rewrite) -> FileHashes:
        new, folder = dict(old), "results/" if version.is_of_results else ""
        for name, file in self.files(old).items():
            table = self._tables.read(folder + name, file, version.params)
            # Someone else's own file may number its rows in any way.
            if table and table.rows_of(person) and person in (version.owners.of(name) or {person}):
                del new[name]
                new |= {path: change.add(content) for path, content in _rewritten(name, table, person)}
        return new


def _is_of_results(listing: FileHashes) -> bool:
    return bool({"metrics.json", WRITTEN} & listing.keys()) and not any(
        main_table(name) == "participants" for name in listing
    )


def _rewritten(name: str, table: IdTable, person: str) -> Iterator[tuple[str, bytes]]:
    """Nobody can save an old version anew, so a workbook that cannot be rewritten becomes a CSV per sheet."""
    if (content := table.without(person)) is not None:
        yield name, content
        return
    stem = name.rpartition(".")[0]
    main = next((row.sheet for row in table.rows if row.is_main), None)
    for sheet in table.lines:
        path = f"{stem}.csv" if sheet == main else f"{stem} ({safe_name(sheet)}).csv"
        yield path, table.text_without(person, sheet).encode("utf-8-sig")


def _pointers_in(study: Study) -> Iterable[tuple[str, bytes]]:
    ours = (study.data, study.results, study.private, study.root / ".git", study.root / ".dvc")
    tops = [path for path in study.root.iterdir() if path not in ours]
    files = (
        file for top in tops for file in (top, *top.rglob("*")) if is_pointer(file.name) and file.is_file()
    )
    return ((file.name, file.read_bytes()) for file in files)


def _committed_params(git: GitHistory) -> Iterator[tuple[str, Params]]:
    """Give each committed version with the settings that named its columns and patterns."""
    read: dict[bytes, Params] = {}
    with TemporaryDirectory() as scratch:
        for text in {commit.get("params.yaml", b"") for commit in git.commits} - {b""}:
            write_bytes(file := Path(scratch, "params.yaml"), text)
            with suppress(InputError):
                read[text] = read_params(file)
    for commit in git.commits:
        if params := read.get(commit.get("params.yaml", b"")):
            yield from ((name, params) for name in pointed_at(commit.items()))
