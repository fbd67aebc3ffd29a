"""Which people's data went into which entries of the store.

An entry is named by a hash, and does not say whose it is. So a run notes each entry, before computing it, in
a record of the people and files that it is working on. A withdrawal keeps the entries of every record
without that person, and never has to open anyone else's media.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from mci_assets.core.files import read_json, remove, write_json, write_text
from mci_assets.core.recording import Recording
from mci_assets.store.digests import Digests
from mci_assets.store.versioning import dvc_data_version
from mci_assets.study.folder import Study
from mci_assets.study.tables.recordings import files_of

FOLDER = "store_use"


@dataclass(frozen=True)
class Sources:
    files: Mapping[str, Mapping[str, str | None]]
    """By participant: the path within data/ of each of their files, and its content's hash."""
    dvc_version: str | None


class StoreUse:
    """One record: NAME.json holds the sources, and NAME.txt the entries."""

    def __init__(self, file: Path, sources: Sources) -> None:
        self._file, self.sources = file, sources

    @classmethod
    def of(cls, study: Study, recordings: Sequence[Recording], digests: Digests) -> "StoreUse":
        files: dict[str, dict[str, str | None]] = {}
        for recording in recordings:
            files.setdefault(recording.participant, {}).update(
                (study.name_of(file), digests.known(file)) for file in files_of(recording)
            )
        sources = Sources(files, dvc_data_version(study.root))
        name = digests.of(sources)
        return cls(study.private / FOLDER / f"{name}.json", sources)

    @classmethod
    def all_in(cls, study: Study) -> Iterator["StoreUse"]:
        for file in sorted((study.private / FOLDER).glob("*.json"), key=lambda f: f.stat().st_mtime_ns):
            if content := read_json(file, None):
                yield cls(file, Sources(**content))

    @cached_property
    def entries(self) -> set[str]:
        """Relative to the store."""
        return set(self._list.read_text().split()) if self._list.exists() else set()

    def add(self, entries: Iterable[str]) -> None:
        if not self._file.exists():
            write_json(self._file, asdict(self.sources))
        if new := set(entries) - self.entries:
            with self._list.open("a") as listed:
                listed.writelines(f"\n{entry}" for entry in sorted(new))
            self.entries |= new

    def keep_only(self, entries: set[str]) -> None:
        self.entries &= entries
        write_text(self._list, "\n".join(sorted(self.entries)))

    def remove_people(self, people: Iterable[str]) -> None:
        """Give up the entries, and go on knowing the others' files."""
        remove(self._list)
        gone = set(people)
        others = {person: files for person, files in self.sources.files.items() if person not in gone}
        # Under its old name, a run that met these people again would take it for its own.
        self._file = self._file.replace(self._file.with_stem(self._file.stem.partition("-")[0] + "-rest"))
        write_json(self._file, asdict(Sources(others, self.sources.dvc_version)))

    @property
    def _list(self) -> Path:
        return self._file.with_suffix(".txt")
