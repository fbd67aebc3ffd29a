"""The content-addressed store: one folder per result, complete or absent."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from mci_assets.core.errors import Unusable
from mci_assets.core.files import content_hash, read_json, remove
from mci_assets.core.storage_errors import storage_errors_named
from mci_assets.store.fingerprints import Fingerprint
from mci_assets.store.steps import Call, Exclusion, Stored, result_codec

T = TypeVar("T")

FORMAT = "v2"
RESULT = "result.json"
EXCLUSION = "exclusion.json"
MANIFEST = "manifest.json"


def store_in(folder: Path) -> Path:
    return folder / "store"


def entry_folder(store: Path, step_name: str, key: str) -> Path:
    return store / FORMAT / step_name / key


def all_entries(store: Path) -> Iterator[Path]:
    """List what the store holds, unfinished work included."""
    return store.glob("*/*/*")


def contents(entry: Path) -> dict[str, str]:
    """Give the hash of each file in a finished entry."""
    return {name: marks[-1] for name, marks in read_json(entry / MANIFEST, {}).items()}


def load(call: Call[T], entry: Path) -> Stored[T] | Exclusion | None:
    """Read an entry. A damaged one counts as absent, and is computed again."""
    manifest = read_json(entry / MANIFEST, {})
    try:
        if not manifest or not all(_is_intact(entry / name, *marks) for name, marks in manifest.items()):
            return None
        if EXCLUSION in manifest:
            return Exclusion(json.loads((entry / EXCLUSION).read_bytes()))
        (value,) = result_codec(call.step.function).validate_json((entry / RESULT).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return Stored(value, entry)


def compute(call: Call[T], entry: Path, code: Fingerprint) -> None:
    """Run a call and keep its outcome, unless another process has just done so."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    lock = entry.with_suffix(".lock")
    with FileLock(lock):  # A cluster's worker may outlive the run that started it.
        if load(call, entry) is None:
            partial = entry.with_suffix(".partial")
            with storage_errors_named(partial):
                _run_into(partial, call)
            code.require_unedited()
            remove(entry)
            partial.rename(entry)
    remove(lock)


def _run_into(folder: Path, call: Call[T]) -> None:
    """Only `Unusable` is kept as an exclusion. Any other fault may pass."""
    folder.mkdir(exist_ok=True)
    for leftover in (EXCLUSION, MANIFEST):
        remove(folder / leftover)
    try:
        value = call.step.function(*call.args, **call.kwargs, **dict.fromkeys(call.outputs, folder))
    except Unusable as unusable:
        remove(folder)
        folder.mkdir()
        (folder / EXCLUSION).write_text(json.dumps(str(unusable)))
    else:
        (folder / RESULT).write_bytes(result_codec(call.step.function).dump_json((value,)))
    for weights in folder.rglob("*.safetensors"):
        with suppress(PermissionError):  # The library makes them its owner's alone, even in a group's study.
            weights.chmod(folder.stat().st_mode & 0o666)
    files = (file for file in folder.rglob("*") if file.is_file() and file != folder / MANIFEST)
    manifest = {
        file.relative_to(folder).as_posix(): [
            file.stat().st_size,
            file.stat().st_mtime_ns,
            content_hash(file),
        ]
        for file in files
    }
    (folder / MANIFEST).write_text(json.dumps(manifest))


def _is_intact(file: Path, size: int, modified_ns: int, content: str) -> bool:
    """Read the file only if its time has changed, as it does when a study is copied."""
    stat = file.stat()
    return stat.st_size == size and (stat.st_mtime_ns == modified_ns or content_hash(file) == content)
