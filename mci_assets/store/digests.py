"""Content hashes of files and of the values that steps take."""

import dataclasses
import json
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mci_assets.core.files import content_hash, is_readable, read_json, short_hash, write_json
from mci_assets.core.hub import revision_of
from mci_assets.core.settings import FolderName, HubName
from mci_assets.store.entries import contents, store_in

# A file rewritten within one tick of a coarse clock keeps its time, so young files are not remembered.
SETTLED_NS = 2_000_000_000


@dataclasses.dataclass
class Seen:
    """What hashing met in some values: the classes whose code they bring, and the pretrained models."""

    classes: set[type] = dataclasses.field(default_factory=set)
    revisions: dict[str, str | None] = dataclasses.field(default_factory=dict)
    download: bool = False
    """Whether to ask the hub for the revision of a model that is neither pinned nor on this machine."""
    tables: dict[int, str] = dataclasses.field(default_factory=dict)
    """Each table's hash, so that one shared by many calls is described once."""


class Digests:
    """Hashes values. A path stands for its content, remembered by size and modification time."""

    def __init__(self, folder: Path) -> None:
        self._store = store_in(folder)
        self._memory = folder / "digests.json"
        self._remembered: dict[str, list[Any]] = read_json(self._memory, default={})
        self._this_run: dict[tuple[str, int, int], str] = {}
        self._assumed: dict[Path, str] = {}
        self._unsaved = False

    def of(self, value: object, seen: Seen | None = None) -> str:
        return short_hash(json.dumps(self._describe(value, seen or Seen()), sort_keys=True))

    def of_file(self, file: Path) -> str:
        stat = file.stat()
        name, stamp = str(file), [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
        if (known := self._remembered.get(name)) and known[:-1] == stamp:
            return str(known[-1])
        seen = (name, stat.st_size, stat.st_ctime_ns)
        if seen not in self._this_run:
            self._this_run[seen] = content_hash(file)
            if time.time_ns() - stat.st_mtime_ns > SETTLED_NS:
                self._remembered[name] = [*stamp, self._this_run[seen]]
                self._unsaved = True
        return self._this_run[seen]

    def known(self, file: Path) -> str | None:
        """Hash a file that can be read, and else give what `assume` was told."""
        return self.of_file(file) if is_readable(file) else self._assumed.get(file)

    def assume(self, hashes: Mapping[Path, str]) -> None:
        """Take these for the content of files that are out of reach, such as on an unplugged disk."""
        self._assumed |= hashes

    def remembered(self) -> dict[str, str]:
        return {name: marks[-1] for name, marks in self._remembered.items()}

    def drop(self, names: Iterable[str]) -> None:
        """Stop remembering these paths, which may identify someone."""
        for name in names:
            self._remembered.pop(name, None)
        write_json(self._memory, self._remembered)

    def save(self) -> None:
        if self._unsaved:
            write_json(self._memory, self._remembered)
            self._unsaved = False

    def _describe(self, value: Any, seen: Seen) -> object:
        match value:
            case FolderName():
                return self._describe_path(Path(value))
            case HubName():
                if value not in seen.revisions:
                    seen.revisions[value] = revision_of(value, seen.download)
                return [value.partition("@")[0], seen.revisions[value]]
            case None | str() | int() | float():
                return value
            case Path():
                return self._describe_path(value)
            case list() | tuple():
                return [self._describe(item, seen) for item in value]
            case Mapping():
                return {str(key): self._describe(item, seen) for key, item in value.items()}
            case BaseModel():
                return self._describe(dict(value), seen)
        if dataclasses.is_dataclass(value):
            fields = {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.compare}
            seen.classes.add(type(value))
            return [type(value).__name__, self._describe(fields, seen)]
        if hasattr(value, "isoformat"):
            return value.isoformat()
        if hasattr(value, "columns"):  # By duck typing, so that `mci status` need not import pandas.
            if id(value) not in seen.tables:
                columns = [[name, column.to_numpy()] for name, column in value.items()]
                seen.tables[id(value)] = self.of([len(value), columns])
            return seen.tables[id(value)]
        if value.ndim and value.dtype.kind in "biufU":
            return [value.dtype.str, value.shape, short_hash(value.tobytes(), 64)]
        return self._describe(value.tolist(), seen)

    def _describe_path(self, path: Path) -> object:
        if path.is_relative_to(self._store):
            # By content and not by key: training twice under one key need not give the same weights.
            entry, inner = (parts := path.relative_to(self._store).parts)[:3], "/".join(parts[3:])
            files = contents(self._store.joinpath(*entry))
            return files.get(inner, files)
        if path.is_dir():
            found = (file for file in path.rglob("*") if file.is_file())
            return {file.relative_to(path).as_posix(): self.of_file(file) for file in found}
        # The suffix counts, because it chooses a transcript's reader.
        return [path.suffix.lower(), content] if (content := self.known(path)) else None
