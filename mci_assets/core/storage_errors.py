"""A full disk, a file in use or a damaged database, as one message that names the file."""

import errno
import re
import shutil
import sqlite3
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mci_assets.core.errors import InputError

NO_ROOM_CODES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NEARLY_NOTHING_BYTES = 2**20
DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# Windows says that access is denied, or that sharing is violated.
IN_USE_CODES = (5, 32)


class StorageError(InputError):
    """Its cause has been named, so outer guards leave it alone."""


@contextmanager
def storage_errors_named(place: Path) -> Iterator[None]:
    """Guard work on a file or folder. Each library fails in its own way, so also look at the disk itself."""
    try:
        yield
    except StorageError:
        raise
    except Exception as error:
        if problem := _full_disk(error, place) or _in_use(error) or _damaged_database(error, place):
            raise StorageError(problem) from error
        raise


def _full_disk(error: Exception, place: Path) -> str | None:
    existing = next(path for path in (place, *place.parents) if path.exists())
    if any(map(_is_lack_of_room, _causes(error))) or shutil.disk_usage(existing).free < NEARLY_NOTHING_BYTES:
        return (
            f"The disk is full, so {_weights_file(error) or place} could not be written. "
            "Finished work is kept: free some space, perhaps with `mci gc`, and run again."
        )
    return None


def _is_lack_of_room(error: BaseException) -> bool:
    in_words = re.search(r"I/O error: .*\(os error (\d+)\)", str(error))  # As safetensors puts it.
    code = int(in_words[1]) if in_words else getattr(error, "errno", None)
    return code in NO_ROOM_CODES or _sqlite_code(error) == sqlite3.SQLITE_FULL


def _weights_file(error: Exception) -> object:
    """Safetensors leaves the file out of its errors, so take it from the call."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__package__") == "safetensors":
            return frame.f_locals.get("filename")
    return None


def _in_use(error: Exception) -> str | None:
    """Windows neither replaces nor deletes a file that a program has open."""
    for cause in _causes(error):
        if isinstance(cause, OSError) and getattr(cause, "winerror", None) in IN_USE_CODES:
            return (
                f"{cause.filename2 or cause.filename} is open in another program, such as Excel, or is "
                "not yours to change. Finished work is kept: close it, and run again."
            )
    return None


def _damaged_database(error: Exception, folder: Path) -> str | None:
    if not any(isinstance(cause, sqlite3.DatabaseError) for cause in _causes(error)):
        return None
    files = [*folder.glob("*.db"), *folder.glob("dagster/**/*.db")]
    problems = [
        f"The database {file} is damaged. It holds only the history of runs: restore it from a backup, "
        "or move it out of the study to start a new history. No result is lost either way."
        for file in sorted(files)
        if _is_damaged(file)
    ]
    return "\n".join(problems)


def _is_damaged(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(file)) as database:
            return bool(database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
    except sqlite3.DatabaseError as error:
        return _sqlite_code(error) in DAMAGE_CODES


def _sqlite_code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF  # The higher bits give detail.


def _causes(error: BaseException | None) -> list[BaseException]:
    causes: list[BaseException] = []
    while error is not None and error not in causes:
        causes.append(error)
        error = error.__cause__ or error.__context__
    return causes
