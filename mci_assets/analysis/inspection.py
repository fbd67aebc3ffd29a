"""Measuring one file, with no study."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mci_assets.core.errors import InputError
from mci_assets.core.recording import BATTERY, Recording
from mci_assets.store.runner import Runner
from mci_assets.store.steps import Exclusion
from mci_assets.study.params import Params
from mci_assets.study.tables.recordings import COLUMNS, cell_readers, read_row
from mci_assets.study.tables.sheets import Row
from mci_assets.task.registry import declaration_of


def describe_file(file: Path | str, columns: Mapping[str, object]) -> Recording:
    """Read a file and those of its options that are columns, as a row of recordings.csv is read."""
    cells = {name: str(columns[name]) for name in COLUMNS if columns.get(name) is not None} | {
        "file": str(file)
    }
    problems: list[str] = []
    recording, _ = read_row(Row(str(file), cells), cell_readers(_existing_file), problems)
    if recording is None:
        raise InputError(*problems)
    if recording.task == BATTERY:
        raise InputError(
            "A battery is cut only within a study. Name one test's task, with its start and end."
        )
    return recording


def inspect_recording(recording: Recording, params: Params, prompts: Path | None = None) -> dict[str, Any]:
    with TemporaryDirectory() as scratch:
        task = params.task(recording.task, [recording], Runner(Path(scratch), workers=1), prompts)
        (measures,) = task.measure()
    if isinstance(measures, Exclusion):
        return {
            "status": "excluded",
            "reason": measures.reason,
            "features": {},
            **declaration_of(recording.task).empty_details,
        }
    usable = measures.or_exclusion()
    return {
        "status": "excluded" if isinstance(usable, Exclusion) else "used",
        "reason": usable.reason if isinstance(usable, Exclusion) else None,
        "notes": list(measures.notes),
        "features": dict(measures.features),
        "language": measures.language,
        **measures.details,
    }


def _existing_file(name: str) -> Path:
    if not Path(name).is_file():
        raise ValueError("is not a file")
    return Path(name).absolute()
