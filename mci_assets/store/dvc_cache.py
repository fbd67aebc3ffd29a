"""The versions of data/ and results/ that a study's DVC cache holds."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Version:
    """One recorded state of a folder."""

    listing: Path
    objects: dict[str, Path]
    """Each file's object in the cache, by its path within the folder."""

    @property
    def is_of_results(self) -> bool:
        return not any(name.lower().startswith("participants.") for name in self.objects)


@dataclass(frozen=True)
class DvcCache:
    objects: Path
    scratch: tuple[Path, ...]
    """DVC's indexes and copies for queued experiments. They hold file names, and DVC makes them again."""
    remotes: tuple[str, ...]

    @classmethod
    def of(cls, root: Path) -> "DvcCache | None":
        if not (root / ".dvc").is_dir():
            return None
        from dvc.repo import Repo

        with Repo(str(root), uninitialized=True) as repo:
            scratch = (Path(repo.site_cache_dir), root / ".dvc" / "tmp" / "exps")
            return cls(Path(repo.cache.local.path), scratch, tuple(repo.config["remote"]))

    def versions(self) -> Iterator[Version]:
        for listing in sorted(self.objects.glob("*/*.dir")):
            files = json.loads(listing.read_bytes())
            yield Version(listing, {f["relpath"]: self.objects / f["md5"][:2] / f["md5"][2:] for f in files})
