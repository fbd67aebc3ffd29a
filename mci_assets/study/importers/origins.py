"""Naming a folder's files in data/, so that one that is renamed, edited or finished keeps its copy's name."""

import filecmp
import mmap
import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from mci_assets.core.errors import Unusable
from mci_assets.core.files import short_hash
from mci_assets.study.importers.copying import is_start_of
from mci_assets.study.importers.marks import mark_of
from mci_assets.study.importers.source import Request, by_role

SAMPLED_BYTES = 1 << 20
EXCERPTS, EXCERPT_BYTES = 8, 256
# Silence repeats a few bytes, and so is in every recording.
FEWEST_DIFFERENT_BYTES = 32


class Origins:
    """Names copies. A name ends in a checksum, which data/imported.txt ties to its paths and contents."""

    def __init__(self, request: Request) -> None:
        self.marks: set[str] = set()
        self._request = request
        self._endings: dict[str, list[str]] = defaultdict(list)
        for origin, _, ending in (mark.partition("=") for mark in sorted(request.marks)):
            self._endings[origin] += [ending] if ending else []

    def name_for(self, file: Path, start: str, is_recording: bool) -> str:
        """Give a file's path in data/, less its suffix. Raise Unusable if it may or may not be a new one."""
        path = mark_of(["", "path", start, str(file)])
        if is_recording:
            origin = _content_checksum(file)
            ending = self._of_recording(file, start, origin, path)
        else:
            origin = _checksum(os.fsencode(f"{self._request.source.name}/{self._request.name_of(file)}"))
            ending, copy = origin, self._copy(file, start, origin)
            is_elsewhere = self._endings[origin] and origin not in self._endings[path]
            if is_elsewhere and copy.is_file() and not filecmp.cmp(copy, file, shallow=False):
                raise self._unsure(copy, "rename its folder")
        self.marks |= {f"{path}={ending}", f"{origin}={ending}"}
        return start + ending

    def _of_recording(self, file: Path, start: str, content: str, path: str) -> str:
        if self._endings[content] or self._copy(file, start, content).exists():
            return next(iter(self._endings[content]), content)
        earlier = [ending for ending in self._endings[path] if ending not in self._still_there]
        for ending in earlier:
            if not (copy := self._copy(file, start, ending)).is_file() or _is_edit(copy, file):
                return ending
        for copy in sorted(self._copy(file, start, content).parent.glob(f"*{file.suffix.lower()}")):
            is_alike = copy == self._copy(file, start, ending := copy.stem[-len(content) :])
            if is_alike and is_start_of(copy, file) and ending not in self._still_there:
                return ending
        if earlier:
            raise self._unsure(self._copy(file, start, earlier[0]), "rename it")
        return content

    @cached_property
    def _still_there(self) -> set[str]:
        """The endings of recordings that the source still holds as they were, under whatever name."""
        contents = {_content_checksum(file) for file in self._request.files if "file" in by_role([file])}
        return contents.union(*(self._endings[content] for content in contents))

    def _copy(self, file: Path, start: str, ending: str) -> Path:
        return self._request.study.data / f"{start}{ending}{file.suffix.lower()}"

    def _unsure(self, copy: Path, remedy: str) -> Unusable:
        return Unusable(
            f"another file of this name was imported as data/{self._request.study.name_of(copy)}. "
            f"If this one replaces it, delete that copy; if it is a further recording, {remedy}"
        )


def _is_edit(copy: Path, source: Path) -> bool:
    """An edit keeps the length, or some of the bytes. Otherwise this may be next year's recording."""
    size = copy.stat().st_size
    if size == source.stat().st_size or is_start_of(copy, source) or is_start_of(source, copy):
        return True
    with (
        copy.open("rb") as old,
        source.open("rb") as new,
        mmap.mmap(new.fileno(), 0, access=mmap.ACCESS_READ) as whole,
    ):
        for number in range(1, EXCERPTS):
            old.seek(size * number // EXCERPTS)
            excerpt = old.read(EXCERPT_BYTES)
            if len(set(excerpt)) >= FEWEST_DIFFERENT_BYTES and whole.find(excerpt) >= 0:
                return True
    return False


def _content_checksum(file: Path) -> str:
    with file.open("rb") as content:
        return _checksum(content.read(SAMPLED_BYTES) + str(content.seek(0, 2)).encode())


def _checksum(content: bytes) -> str:
    return short_hash(content, 8)
