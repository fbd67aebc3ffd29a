"""Which code produced a result."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import mci_assets
from mci_assets.core.files import read_json, short_hash, write_json

SOURCE_SUFFIXES = {".py", ".html", ".css", ".js", ".csv", ".txt", ".json", ".yaml"}


@cache
def code_version() -> str:
    """Give the release and a hash of the source, which tells apart the commits between releases."""
    files = sorted(f for f in Path(mci_assets.__file__).parent.rglob("*") if f.suffix in SOURCE_SUFFIXES)
    source = b"".join(file.read_bytes() for file in files).replace(b"\r\n", b"\n")
    return f"{mci_assets.__version__}+{short_hash(source, 10)}"


def remembered_fingerprint(memory: Path, roots: Sequence[str]) -> str:
    """Give the fingerprint of some code and its libraries, without parsing it while no file has changed."""
    known, installation = read_json(memory, {}), [*roots, mci_assets.__file__, _installed()]
    with suppress(FileNotFoundError):
        if known.get("installation") == installation and all(
            Path(file).stat().st_mtime_ns == modified_ns for file, modified_ns in known["files"].items()
        ):
            return str(known["fingerprint"])
    from mci_assets.store.fingerprints import fingerprint

    found = fingerprint(*roots)
    found.require_unedited()
    files = {str(file): modified_ns for file, modified_ns in found.files.items()}
    with suppress(PermissionError):  # Someone who may only read a study may still ask for its status.
        write_json(
            memory, {"installation": installation, "files": files, "fingerprint": found.with_libraries}
        )
    return found.with_libraries


@cache
def _installed() -> str:
    """Hash the names of the installed packages' records, which hold their versions."""
    folders = filter(os.path.isdir, sys.path)
    names = {name for folder in folders for name in os.listdir(folder) if name.endswith("-info")}  # noqa: PTH208
    return short_hash(" ".join(sorted(names)), 16)
