"""The versions of folders in a study's DVC cache, and rewriting them.

A version is a listing, named by its hash, of each file's path and hash. Git commits point at that name, so a
rewritten listing keeps it. DVC allows that: it never hashes a read-only file in its cache again.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from mci_assets.core.errors import InputError
from mci_assets.core.files import read_json, remove, replacing, write_json
from mci_assets.store.versioning import INDEX, keep_index_in_study

TRUSTED_MODE = 0o444
HASH = re.compile(rb"\b[0-9a-f]{32}(?:\.dir)?")
UNFINISHED = Path(".mci", "unfinished_rewrite.json")

FileHashes = dict[str, str]
"""Each file's hash, by its path within the folder."""


@dataclass
class Rewrite:
    listings: dict[str, FileHashes] = field(default_factory=dict)
    """The new content of each version that changes."""
    added: dict[str, bytes] = field(default_factory=dict)
    removed: set[str] = field(default_factory=set)
    """Objects to erase, unless some version still lists them."""

    def add(self, content: bytes) -> str:
        name = hashlib.md5(content, usedforsecurity=False).hexdigest()
        self.added[name] = content
        return name


@dataclass(frozen=True)
class DvcCache:
    root: Path
    objects: Path
    scratch: tuple[Path, ...]
    """DVC's indexes and copies for queued experiments. They hold file names, and DVC makes them again."""
    remotes: tuple[str, ...]

    @classmethod
    def of(cls, root: Path) -> "DvcCache | None":
        if not (root / ".dvc").is_dir():
            return None
        from dvc.repo import Repo

        keep_index_in_study(root)
        with Repo(str(root), uninitialized=True) as repo:
            # A study that was moved or copied has an index for each place where it has stood.
            scratch = (Path(repo.site_cache_dir), root / INDEX / "repo", root / ".dvc" / "tmp" / "exps")
            return cls(root, Path(repo.cache.local.path).resolve(), scratch, tuple(repo.config["remote"]))

    @property
    def may_be_shared(self) -> bool:
        return not self.objects.is_relative_to(self.root)

    def path(self, name: str) -> Path:
        return self.objects / name[:2] / name[2:]

    def names(self) -> set[str]:
        return {file.parent.name + file.name for file in self.objects.glob("??/*") if file.is_file()}

    def versions(self) -> dict[str, FileHashes]:
        versions = {}
        for file in sorted(self.objects.glob("??/*.dir")):
            try:
                listed = {each["relpath"]: each["md5"] for each in json.loads(file.read_bytes())}
            except (OSError, ValueError, KeyError, TypeError) as error:
                raise InputError(
                    f"{file} cannot be read, so which files DVC's cache still needs is unknown. "
                    "Restore it or its permissions, or delete it if it is damaged."
                ) from error
            versions[file.parent.name + file.name] = listed
        return versions

    def rewrite(self, change: Rewrite) -> None:
        """Note the whole change first, so that `finish` can complete it after an interruption."""
        for name, content in change.added.items():
            if not self.path(name).exists():
                self._write(name, content)
        write_json(self.root / UNFINISHED, {"listings": change.listings, "removed": sorted(change.removed)})
        self.finish()

    def finish(self) -> None:
        """Listings change before objects go, so that every version checks out at every moment."""
        if not (change := read_json(self.root / UNFINISHED, None)):
            return
        for name, listing in change["listings"].items():
            files = [{"md5": listing[path], "relpath": path} for path in sorted(listing)]
            self._write(name, json.dumps(files, sort_keys=True).encode())
        for folder in self.scratch:
            remove(folder)
        needed = {name for listing in self.versions().values() for name in listing.values()}
        for name in set(change["removed"]) - needed:
            remove(self.path(name))
        remove(self.root / UNFINISHED)

    def _write(self, name: str, content: bytes) -> None:
        with replacing(self.path(name)) as temporary:
            temporary.write_bytes(content)
            temporary.chmod(TRUSTED_MODE)
        self.path(name).chmod(TRUSTED_MODE)


def object_name(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def pointed_at(files: Iterable[tuple[str, bytes]]) -> set[str]:
    """Give the objects and versions that DVC's own files among these name."""
    pointers = (content for path, content in files if is_pointer(path))
    return {found.decode() for content in pointers for found in HASH.findall(content)}


def is_pointer(path: str) -> bool:
    return path.endswith((".dvc", "dvc.lock"))


def is_cached(file: Path) -> bool:
    """Say whether a file is an object in some DVC cache, as the target of DVC's own links is."""
    return file.match("files/md5/*/*")
