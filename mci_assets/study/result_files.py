"""Which files in results/ a run wrote. Only those are ever replaced or removed.

Each folder that is written as a whole lists its files' hashes in `.written.json`. The list lies beside the
files, so it stays true of a version that DVC checks out, and in a clone.
"""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from mci_assets.core.files import content_hash, move_over, read_json, remove, write_json
from mci_assets.core.progress import announce
from mci_assets.store.digests import Digests
from mci_assets.store.entries import store_in
from mci_assets.study.folder import Study
from mci_assets.task.registry import declarations

WRITTEN = ".written.json"
DRAFT = ".draft"
EDITED = "edited"
MODEL = "model"
THEME_PAGES = "report_pages"
REVIEW_PAGE = re.compile(r"\d{4,}/index\.html")


class ResultFiles:
    """Replaces and removes what runs wrote in results/. Use it under the study's lock."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._time = datetime.now().astimezone().strftime("%Y-%m-%d-%H%M%S")

    @contextmanager
    def replacing(self, folder: Path) -> Iterator[Path]:
        """Give an empty folder to write in. Its files then take the place of the last run's in `folder`."""
        remove(draft := folder / DRAFT)
        old = self._written(folder)
        draft.mkdir(parents=True)
        try:
            yield draft
            self._replace(folder, old, _hashes(draft))
        finally:
            remove(draft)
            self._remove_empty(folder)

    def clear(self, folder: Path) -> None:
        """Remove what was written as `folder`."""
        if folder.is_dir() and (self._written(folder) or (folder / DRAFT).exists()):
            with self.replacing(folder):
                pass

    def clear_theme(self, theme: str) -> None:
        """Remove the results, model and records of `TASK/THEME`, and any review pages of release 0.1.0."""
        for folder in self.folders_of(theme):
            self.clear(folder)
        remove(self._study.theme_records / theme)

    def themes(self) -> set[str]:
        """Name, as `TASK/THEME`, each folder that may hold a theme's results."""
        parents = (self._study.results, self._study.review, self._study.theme_records)
        folders = (
            found for parent in parents for task in declarations() for found in parent.glob(f"{task}/*")
        )
        return {f"{folder.parent.name}/{folder.name}" for folder in folders if folder.is_dir()}

    def folders_of(self, theme: str) -> list[Path]:
        return [self._study.results / theme / MODEL, self._study.results / theme, self._study.review / theme]

    def files(self, folder: Path) -> list[Path]:
        """List what the last run wrote as `folder`."""
        return [folder / name for name in self._written(folder)]

    def _replace(self, folder: Path, old: Mapping[str, list[str]], new: Mapping[str, str]) -> None:
        standing = {n: content_hash(folder / n) for n in {*old, *new} if (folder / n).is_file()}
        for name, content in sorted(standing.items()):
            if content != new.get(name) and content not in old.get(name, ()):
                self._set_aside(folder / name)
        # Until the last file is in place, an interruption may leave either version of each.
        either = {name: [*old.get(name, ()), *filter(None, [new.get(name)])] for name in {*old, *new}}
        write_json(folder / WRITTEN, either)
        for name in old.keys() - new.keys():
            if not (folder / name).is_dir():
                remove(folder / name)
                self._remove_empty((folder / name).parent)
        for name in new:
            if standing.get(name) != new[name]:
                _put_in_place(folder / DRAFT / name, folder / name)
        if new:
            write_json(folder / WRITTEN, {name: [content] for name, content in new.items()})
        else:
            remove(folder / WRITTEN)

    def _set_aside(self, file: Path) -> None:
        study = self._study
        # What comes from a review page stays under review/, which is neither versioned nor shared.
        top = study.review if file.is_relative_to(study.review) else study.results
        kept = top / EDITED / self._time / file.relative_to(top)
        while kept.exists():
            kept = kept.with_stem(f"{kept.stem}-again")
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(file, kept)
        announce(
            f"{file.relative_to(study.root)} was changed by hand, and is now {kept.relative_to(study.root)}. "
            "Runs write results/ and never read it: make corrections in data/."
        )

    def _remove_empty(self, folder: Path) -> None:
        with suppress(OSError):
            while folder != self._study.results:
                folder.rmdir()
                folder = folder.parent

    def _written(self, folder: Path) -> dict[str, list[str]]:
        listed = read_json(folder / WRITTEN, None)
        if not isinstance(listed, dict):
            return self._written_before_lists(folder)
        return {name: listed[name] for name in listed if not {"", ".."} & set(name.split("/"))}

    def _written_before_lists(self, folder: Path) -> dict[str, list[str]]:
        """Release 0.1.0 kept no lists. Its stamps hash each result, and its store holds the review files."""
        study, digests = self._study, Digests(self._study.private)
        inner = folder.relative_to(study.results).parts
        stamp = study.private / "study_report.json"
        if folder.is_relative_to(study.review):
            inner = inner[1:]
        if inner:
            output = "final_model" if inner[2:] else "evaluation_reports"
            stamp = study.theme_records.joinpath(*inner[:2], f"{output}.json")
        if folder.is_relative_to(study.review) and stamp.exists():
            return {
                name: [content]
                for name, content in _hashes(folder).items()
                if name == "index.html" or REVIEW_PAGE.fullmatch(name) or content in self._stored_reviews
            }
        written: dict[str, list[str]] = {}
        for name, digest in read_json(stamp, {}).get("files", {}).items():
            if (path := study.root / name).is_relative_to(folder) and path.exists():
                intact = digests.of(path) == digest
                for file in [path] if path.is_file() else _files(path):
                    written[file.relative_to(folder).as_posix()] = [content_hash(file)] if intact else []
        return written

    @cached_property
    def _stored_reviews(self) -> set[str]:
        return {content_hash(f) for f in store_in(self._study.private).glob("v1/*_review/*/*") if f.is_file()}


def _files(folder: Path) -> list[Path]:
    found = (file for file in folder.rglob("*") if DRAFT not in file.relative_to(folder).parts)
    return sorted(file for file in found if file.is_file())


def _hashes(folder: Path) -> dict[str, str]:
    return {file.relative_to(folder).as_posix(): content_hash(file) for file in _files(folder)}


def _put_in_place(new: Path, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    if file.is_file() and not file.is_symlink():
        shutil.copymode(file, new)
    move_over(new, file)
