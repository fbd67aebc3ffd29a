"""Files: writing one so that an interruption never leaves half of it, hashing and removing."""

import hashlib
import json
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mci_assets.core.storage_errors import storage_errors_named

HALF_WRITTEN = f".{'?' * 32}.tmp"
"""Matches what a killed program leaves of a file that it was replacing."""


@contextmanager
def replacing(file: Path, temporary_name: str | None = None) -> Iterator[Path]:
    """Give a temporary file to fill, which then takes the place of `file` and keeps who may read it.

    A link is replaced, never written through.
    """
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary = file.with_name(temporary_name or f".{uuid.uuid4().hex}.tmp")
    try:
        with storage_errors_named(file):
            temporary.touch(0o600 if file.exists() else 0o666)
            yield temporary
            if file.exists():
                _copy_access(file, temporary)
            move_over(temporary, file)
    finally:
        remove(temporary)


def move_over(new: Path, file: Path) -> None:
    _allow_removal(file)
    new.replace(file)


def _copy_access(old: Path, new: Path) -> None:
    before = old.stat()
    mode = stat.S_IMODE(before.st_mode)
    if old.is_symlink() or before.st_nlink > 1:
        mode |= stat.S_IWUSR  # DVC's links are read-only to guard its cache, which the new file is not in.
    shutil.copystat(old, new)  # For the access control list.
    os.utime(new)
    if sys.platform != "win32" and new.stat().st_gid != before.st_gid:
        try:
            os.chown(new, -1, before.st_gid)
        except PermissionError:
            mode &= ~stat.S_IRWXG  # Those rights were given to another group.
    if sys.platform != "win32" and new.stat().st_uid != before.st_uid:
        with suppress(PermissionError):
            os.chown(new, before.st_uid, -1)
    with suppress(PermissionError):  # Some network and USB disks have no modes.
        new.chmod(mode)


def write_bytes(file: Path, content: bytes) -> None:
    with replacing(file) as temporary:
        temporary.write_bytes(content)


def write_text(file: Path, text: str) -> None:
    write_bytes(file, text.encode())


def copy_file(source: Path, target: Path) -> None:
    """Copy a file in one step. A new copy is open to no more people than its source."""
    # Under a fixed name, what a killed copy leaves is overwritten by the next.
    with replacing(target, f".{target.name}.partial") as temporary:
        with suppress(PermissionError):
            temporary.chmod(temporary.stat().st_mode & (source.stat().st_mode | 0o600))
        shutil.copyfile(source, temporary)


def write_json(file: Path, value: object) -> None:
    write_text(file, json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(file: Path, default: Any) -> Any:
    """Read a record that can be made again, so that a damaged one is as good as none."""
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return default


def is_readable(file: Path) -> bool:
    """Unlike `is_file` alone, this never raises, even on an overlong name."""
    return os.access(file, os.R_OK) and file.is_file()


def short_hash(content: str | bytes, length: int = 32) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:length]


def content_hash(file: Path) -> str:
    """Give the `short_hash` of a file's bytes."""
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:32]


def remove_half_written(folder: Path) -> None:
    """Call it only while nothing else writes below the folder."""
    for file in list(folder.rglob(HALF_WRITTEN)):
        remove(file)


def remove(path: Path) -> None:
    """Remove a file, a link or a whole folder, if it is there."""
    _allow_removal(path)
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _allow_removal(path: Path) -> None:
    """Windows neither deletes nor replaces a read-only file, as all in DVC's cache and in git's are."""
    if sys.platform == "win32" and path.exists() and not path.is_symlink():
        for each in (path, *path.rglob("*")):
            if not each.is_symlink() and not (mode := each.stat().st_mode) & stat.S_IWUSR:
                each.chmod(mode | stat.S_IWUSR)
