"""recordings.csv: each row read into a Recording."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from mci_assets.audio.formats.document import TRANSCRIPT_SUFFIXES
from mci_assets.core import cells
from mci_assets.core.files import short_hash
from mci_assets.core.recording import Recording
from mci_assets.study.tables.dates import date_reader
from mci_assets.study.tables.headers import CIRCUMSTANCES
from mci_assets.study.tables.sheets import Row, read_cells
from mci_assets.task.declaration import Declaration
from mci_assets.task.registry import declarations, row_tasks

TASK_COLUMNS = {name: column for task in declarations().values() for name, column in task.columns.items()}
COLUMNS = (
    "participant",
    "task",
    "file",
    "theme",
    "language",
    "prompt",
    "transcript",
    "turns",
    "speaker",
    "track",
    "recorded_on",
    "visit",
    *CIRCUMSTANCES,
    "start_s",
    "end_s",
    *TASK_COLUMNS,
    "exclude",
)
FILE_COLUMNS = ("file", "transcript", "turns")
LONGEST_THEME_BYTES = 80
NOT_EXCLUDED = {"no", "n", "false", "f", "0", "0.0"}


def cell_readers(
    locate: Callable[[str], Path], dates: Iterable[str] = (), date_order: str | None = None
) -> cells.Readers:
    return dict.fromkeys(FILE_COLUMNS, locate) | {
        "task": cells.one_of(row_tasks()),
        "theme": _theme,
        "language": cells.language,
        "recorded_on": date_reader(dates, date_order),
        "track": _track,
        "start_s": cells.seconds,
        "end_s": cells.seconds,
        **{name: column.read for name, column in TASK_COLUMNS.items()},
        "exclude": lambda cell: cells.folded(cell) not in NOT_EXCLUDED,
    }


def within(data: Path) -> Callable[[str], Path]:
    """Make a reader of paths that must lie in data/, since DVC versions nothing else."""
    folder = data.as_posix() + "/"

    def locate(cell: str) -> Path:
        name = posixpath.normpath(posixpath.join(folder, cell.replace("\\", "/")))
        if not name.startswith(folder) or cell[1:2] == ":":
            raise ValueError("is outside data/. Put the file or a link there, and give its path from there")
        if name.isascii() or os.path.lexists(name):
            return Path(name)
        # Files that come from a Mac have their accents as separate characters.
        decomposed = folder + unicodedata.normalize("NFD", name.removeprefix(folder))
        return Path(decomposed if os.path.lexists(decomposed) else name)

    return locate


def read_row(
    row: Row, readers: cells.Readers, problems: list[str]
) -> tuple[Recording | None, dict[str, Any]]:
    """Give the recording, or None for a faulty row, and in either case the cells that could be read."""
    found = len(problems)
    values = read_cells(row, readers, problems)
    task = row_tasks().get(values.get("task", ""))
    is_text = "file" in values and values["file"].suffix.lower() in TRANSCRIPT_SUFFIXES
    if task and task.media and is_text and "transcript" not in values:
        values["transcript"] = values.pop("file")
    if len(problems) > found:
        return None, values
    if task is None:
        problems.append(f"{row.place}: the task is empty. Write one of: {', '.join(row_tasks())}.")
        return None, values
    shared = {name: value for name, value in values.items() if name not in ("exclude", *TASK_COLUMNS)}
    recording = Recording(**shared, columns={name: values[name] for name in task.columns if name in values})
    if cause := problem_of(recording):
        problems.append(f"{row.place}: {cause.rstrip('.')}.")
    return None if cause else recording, values


def problem_of(recording: Recording) -> str | None:
    task = row_tasks()[recording.task]
    return _contradiction(recording, task) or task.row_problem(recording)


def recording_id(*identity: object) -> str:
    """Hash what tells a recording apart. A letter leads, so that Excel keeps it as text."""
    return "r" + short_hash(ascii(identity), 12)


def files_of(recording: Recording) -> list[Path]:
    return [file for column in FILE_COLUMNS if (file := getattr(recording, column))]


def _theme(cell: str) -> str:
    if len(cell.encode()) > LONGEST_THEME_BYTES:
        raise ValueError("is too long to name a folder. Shorten it")
    return cell


def _track(cell: str) -> int:
    if not (number := re.fullmatch(r"(?:track ?)?0?([1-9]\d?)(?:[.,]0+)?", cells.folded(cell))):
        raise ValueError("is not the number of a sound track. Count them from 1")
    return int(number[1])


def _contradiction(recording: Recording, task: Declaration) -> str | None:
    if not recording.file and task.media != "sound":
        return f"the {task.name} task needs a {task.media or 'file'} in `file`"
    if not (recording.file or recording.transcript):
        return "both `file` and `transcript` are empty. Fill in at least one"
    if recording.end_s is not None and recording.end_s <= (recording.start_s or 0):
        return "`end_s` is not after `start_s`. Correct one"
    return None
