"""Writing files so that an interruption never leaves half of one."""

import errno
import hashlib
import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mci_assets.core.errors import InputError

FULL_DISK_CODES = (errno.ENOSPC, errno.EDQUOT)
NEARLY_NOTHING_BYTES = 2**20


def write_text(file: Path, text: str) -> None:
    """Replace a file in one step. A link is replaced, never written through."""
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary = file.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        temporary.write_bytes(text.encode())
        temporary.replace(file)
    finally:
        temporary.unlink(missing_ok=True)


def write_json(file: Path, value: object) -> None:
    write_text(file, json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(file: Path, default: Any) -> Any:
    """Read a record that can be made again, so that a damaged one is as good as none."""
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return default


@contextmanager
def full_disk_named(folder: Path) -> Iterator[None]:
    """Each library fails in its own way on a full disk, so look at the disk itself."""
    try:
        yield
    except Exception as error:
        if (
            getattr(error, "errno", None) in FULL_DISK_CODES
            or shutil.disk_usage(folder).free < NEARLY_NOTHING_BYTES
        ):
            raise InputError(
                f"The disk that holds {folder} is full. Finished work is kept: "
                "free some space, perhaps with `mci gc`, and run again."
            ) from error
        raise


def content_hash(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:32]


def remove(path: Path) -> None:
    """Remove a file, a link or a whole folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
