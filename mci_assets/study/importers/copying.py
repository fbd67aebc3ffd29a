"""Keeping the copies in data/ up with their sources, without overwriting one that the user has changed."""

import filecmp
import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mci_assets.audio.formats.document import TRANSCRIPT_SUFFIXES
from mci_assets.core.files import content_hash, copy_file
from mci_assets.core.progress import with_progress
from mci_assets.study.folder import Study
from mci_assets.study.importers.marks import add_marks, mark_of, read_marks

BLOCK_BYTES = 1 << 20
# A recorder writes the length into the header last.
HEADER_BYTES = 256


@dataclass(frozen=True)
class Copying:
    """The copies that an import will make, each by its path in data/ and with its source."""

    due: dict[str, Path] = field(default_factory=dict)
    verified: dict[str, Path] = field(default_factory=dict)
    """Copies that had to be read to be found the same. Marking them saves that next time."""
    notes: list[str] = field(default_factory=list)


def plan_copying(
    data: Path, wanted: Mapping[str, Path], sources: Sequence[Path], marks: Collection[str]
) -> Copying:
    plan = Copying()
    for name, source in wanted.items():
        copy = data / name
        if not os.path.lexists(copy):
            plan.due[name] = source
        elif not copy.is_file():
            plan.notes.append(stays(name))
        elif _looks_unchanged(copy, source):
            continue
        elif filecmp.cmp(copy, source, shallow=False):
            plan.verified[name] = source
        elif _is_cut_short(source, copy):
            plan.notes.append(f"data/{name} stays, since its source is now cut short.")
        elif _content_mark(name, copy) in marks or _is_in_source(copy, source, sources):
            plan.due[name] = source
            plan.notes.append(f"data/{name} is replaced by its new source. Check any correction of it.")
        else:
            plan.notes.append(stays(name))
    return plan


def stays(name: str) -> str:
    return f"data/{name} differs from its source, and stays. Delete it to have it copied again."


def copy_files(study: Study, plan: Copying) -> None:
    marks = set()
    before = {name: source.stat() for name, source in (plan.due | plan.verified).items()}
    for name in with_progress(list(before), "Copying"):
        if name in plan.due:
            copy_file(plan.due[name], study.data / name)
        marks.add(_content_mark(name, study.data / name))
    if marks - read_marks(study):
        add_marks(study, marks)
    for name, about in before.items():
        if not (copy := study.data / name).is_symlink():  # Windows cannot date a link itself.
            with suppress(OSError):  # Only its owner may date a file. The next import then reads it again.
                os.utime(copy, ns=(about.st_atime_ns, about.st_mtime_ns))


def is_start_of(part: Path, whole: Path) -> bool:
    """Tell whether a file is what an unfinished copy of another leaves: its start, and perhaps zeros."""
    if part.stat().st_size > whole.stat().st_size:
        return False
    with part.open("rb") as first, whole.open("rb") as second:
        if part.stat().st_size > 4 * HEADER_BYTES and part.stat().st_size < whole.stat().st_size:
            first.seek(second.seek(HEADER_BYTES))
        while block := first.read(BLOCK_BYTES):
            if not second.read(len(block)).startswith(block.rstrip(b"\0")):
                return False
    return True


def _is_cut_short(part: Path, whole: Path) -> bool:
    """A transcript may lose its last lines on purpose."""
    is_shorter = part.stat().st_size < whole.stat().st_size
    return is_shorter and part.suffix.lower() not in TRANSCRIPT_SUFFIXES and is_start_of(part, whole)


def _looks_unchanged(copy: Path, source: Path) -> bool:
    """Recordings are too large to read at every import, so a copy is dated like its source."""
    ours, theirs = copy.stat(), source.stat()
    is_alike = (ours.st_size, ours.st_mtime_ns) == (theirs.st_size, theirs.st_mtime_ns)
    return is_alike and theirs.st_ctime_ns <= ours.st_ctime_ns


def _is_in_source(copy: Path, source: Path, sources: Sequence[Path]) -> bool:
    """Release 0.1.0 left no marks of content. Nothing is lost if the source has all that a copy holds."""
    beside = (file for file in sources if file.is_relative_to(source.parent.parent))
    return _is_cut_short(copy, source) or any(filecmp.cmp(copy, file, shallow=False) for file in beside)


def _content_mark(name: str, file: Path) -> str:
    return mark_of(["", "content", name, content_hash(file)])
