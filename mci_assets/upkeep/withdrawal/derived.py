"""What runs made from a person: entries in the store, results, and records."""

from collections.abc import Callable, Iterator, Set
from html import escape
from pathlib import Path

from mci_assets.analysis.open_study import OUTPUTS, OpenStudy
from mci_assets.core.files import read_json, remove
from mci_assets.core.recording import Recording
from mci_assets.study.battery.parts import battery_records, keep_cuts
from mci_assets.study.folder import Study
from mci_assets.study.reading import read_usable_inputs
from mci_assets.study.result_files import DRAFT, EDITED, WRITTEN
from mci_assets.study.store_use import StoreUse
from mci_assets.study.tables.recordings import within
from mci_assets.upkeep.garbage_collection import entries_except, entries_of, entries_of_batteries
from mci_assets.upkeep.withdrawal.owners import IdTables, Owners, add_rows, key_of
from mci_assets.upkeep.withdrawal.results import OUR_COLUMNS, TOP, is_theirs, themes_made_with


class Derived:
    """What runs made with a person. No entry says whose it is, so only those known to lack them stay."""

    def __init__(self, study: Study, person: str, tables: IdTables) -> None:
        self._study, self._person, self._tables = study, person, tables
        self._opened = OpenStudy(study)
        self._records = list(StoreUse.all_in(study))
        self._remembered = self._opened.digests.remembered()
        self._their_records: dict[StoreUse, set[str]] = {}
        self._others: list[tuple[StoreUse, set[str]]] = []
        self._other_batteries: dict[str, Recording] = {}
        self.themes: set[str] = set()
        self.entries: list[Path] = []

    def dvc_versions(self) -> set[str]:
        return {f"{record.sources.dvc_version}.dir" for record in self._records}

    def owners(self) -> Owners:
        """Say whose files the runs took each to be, which rows deleted by hand no longer do."""
        owners = Owners()
        for record in self._records:
            for person, files in record.sources.files.items():
                owners.people.add(person)
                for name in files:
                    owners.files[key_of(name)].add(person)
        table = self._tables.read(
            "results/recordings.csv", self._study.results / "recordings.csv", OUR_COLUMNS
        )
        add_rows(self._study, owners, table.rows if table else [])
        return owners

    def hashes(self) -> set[str]:
        """Give the content of the files that runs measured as this person's."""
        recorded = (record.sources.files.get(self._person, {}) for record in self._records)
        hashes = {content for files in recorded for content in files.values() if content}
        if not self._records:  # Release 0.1.0 remembered only each path's last content.
            names = tuple(
                f"/data/{n}" for n, people in self.owners().files.items() if people == {self._person}
            )
            hashes |= {content for path, content in self._remembered.items() if key_of(path).endswith(names)}
        return hashes

    def plan(self, their_files: Set[str]) -> None:
        self.themes = self._themes_made_with(their_files)
        kept: set[str] = set()
        for record in self._records:
            sources = record.sources.files
            people = {p for p in sources if p == self._person or their_files & set(map(key_of, sources[p]))}
            if people:
                self._their_records[record] = people
            else:
                kept |= record.entries
        # Release 0.1.0 kept no records, but a finished theme lists its entries.
        for theme in self._opened.results.themes() - self.themes:
            records = self._study.theme_records / theme
            for output in OUTPUTS if (records / "summary.json").exists() else ():
                stamped = read_json(records / f"{output}.json", {}).get("entries", [])
                kept.update(entry for entry in stamped if entry.startswith("v1/"))
        if entries_except(self._study, kept) or battery_records(self._study).exists():
            self._others = list(self._entries_of_others())
        self.entries = entries_except(self._study, kept.union(*(entries for _, entries in self._others)))

    def folders(self) -> list[Path]:
        results = self._opened.results
        return [
            f for t in self.themes for f in (results.folders_of(t) if t != TOP else [self._study.results])
        ]

    def erase_store_and_results(self) -> None:
        for record, entries in self._others:
            record.add(entries)
        keep_cuts(self._study, self._other_batteries)
        results = self._opened.results
        if self.themes:
            results.clear(self._study.results)
        for theme in sorted(self.themes - {TOP}):
            results.clear_theme(theme)
        for path in [*self._study.results.rglob(DRAFT), *self.entries]:
            remove(path)

    def erase_paths(self, their_files: Set[str], names_them: Callable[[str], bool]) -> None:
        """Drop remembered hashes. Their paths may be from before the study was moved."""
        endings, digests = tuple(f"/data/{name}" for name in their_files), self._opened.digests
        root = str(self._study.root)
        digests.drop(
            [
                p
                for p in digests.remembered()
                if key_of(p).endswith(endings) or names_them(p.removeprefix(root))
            ]
        )

    def erase_records(self) -> None:
        for record, people in self._their_records.items():
            record.remove_people(people)

    def kept_from_reviews(self) -> Iterator[str]:
        """A review page's files are numbered, so the user's own and edited ones may be anyone's."""
        study, results = self._study, self._opened.results
        written = {file for theme in results.themes() for file in results.files(study.review / theme)}
        for file in sorted(study.review.rglob("*")):
            if file.is_file() and file not in written and file.name != WRITTEN:
                how = "edited" if file.is_relative_to(study.review / EDITED) else "put there"
                yield f"{file.relative_to(study.root)}, which was {how} by hand and may be theirs"

    def _themes_made_with(self, their_files: Set[str]) -> set[str]:
        study, results = self._study, self._opened.results
        known = results.themes()
        folders = [study.results, *(folder for theme in known for folder in results.folders_of(theme)[:2])]
        files = {f.relative_to(study.results).as_posix(): f for each in folders for f in results.files(each)}
        themes = themes_made_with(self._person, their_files, files, self._tables) & {*known, TOP}
        for theme in known:
            rows = read_json(study.theme_records / theme / "summary.json", {}).get("recordings", [])
            index = study.review / theme / "index.html"
            is_reviewed = index.is_file() and f">{escape(self._person)}<".encode() in index.read_bytes()
            if any(is_theirs(row, self._person, their_files) for row in rows) or (is_reviewed and not rows):
                themes |= {theme, TOP}
        return themes

    def _entries_of_others(self) -> Iterator[tuple[StoreUse, set[str]]]:
        """Follow each other recording through the store. A file out of reach is taken to be as last seen."""
        study, opened = self._study, self._opened
        locate = within(study.data)
        opened.digests.assume({Path(path): content for path, content in self._remembered.items()})
        for record in self._records:
            files = (item for of_person in record.sources.files.values() for item in of_person.items())
            opened.digests.assume({locate(name): content for name, content in files if content})
        opened.inputs = read_usable_inputs(study, opened.digests)
        self._other_batteries = wholes = {
            name: r for name, r in opened.inputs.batteries.recordings.items() if r.participant != self._person
        }
        if wholes:
            yield StoreUse.of(study, [*wholes.values()], opened.digests), entries_of_batteries(opened, wholes)
        for theme in opened.inputs.themes:
            others = [e.recording for e in theme.entries if e.recording.participant != self._person]
            if others:
                yield StoreUse.of(study, others, opened.digests), entries_of(opened, theme.task, others)
