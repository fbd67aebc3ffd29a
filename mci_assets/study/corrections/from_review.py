"""What `mci review` saves: data/corrections/RECORDING_ID.json, a file per recording."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mci_assets.core.edits import Edits, TurnEdit, WordEdit
from mci_assets.core.errors import InputError, Unusable
from mci_assets.core.files import short_hash, write_text
from mci_assets.core.recording import Recording
from mci_assets.core.text import read_text
from mci_assets.study.folder import Study
from mci_assets.study.tables.recordings import cell_readers, problem_of
from mci_assets.study.tables.sheets import LONGEST_CELL
from mci_assets.task.registry import declaration_of

NAME = re.compile(r"r[0-9a-f]{12}\.json")
LARGEST_BYTES = 2_000_000
MARKED_BYTES = 2**16
SHARED_CELLS = ("start_s", "end_s", "speaker", "track", "language", "prompt")


class Changes(BaseModel):
    """All that can alter a result."""

    model_config = ConfigDict(extra="forbid")

    exclude: bool | None = None
    """False brings back a recording that its row excludes."""
    cells: dict[str, str] = {}
    """These overrule the row's own cells. An empty one empties it."""
    words: tuple[WordEdit, ...] = ()
    turns: tuple[TurnEdit, ...] = ()
    confirmed: bool = False

    def applied_to(self, recording: Recording) -> Recording:
        """Raise ValueError, with the cause, for cells that recordings.csv could not hold either."""
        shared, own = dict[str, Any](), dict(recording.columns)
        task, readers = declaration_of(recording.task), cell_readers(Path) if self.cells else {}
        for name, cell in self.cells.items():
            if name not in (*SHARED_CELLS, *task.columns) or len(cell) > LONGEST_CELL:
                raise ValueError(f"the cell `{name[:40]}` cannot be corrected here, or is too long")
            try:
                value = readers.get(name, str)(cell.strip()) if cell.strip() else None
            except ValueError as error:
                raise ValueError(f"{name} '{cell}' {error}") from error
            (own if name in task.columns else shared)[name] = value
        corrected = replace(
            recording,
            **shared,
            columns={name: value for name, value in own.items() if value is not None},
            edits=Edits(words=self.words, turns=self.turns, confirmed=self.confirmed),
        )
        if self.cells and (cause := problem_of(corrected)):
            raise ValueError(cause.rstrip("."))
        return corrected


class Save(BaseModel):
    by: str = Field(max_length=100)
    at: datetime


class Correction(Changes):
    participant: str
    task: str
    file: str
    """With the two above, it says whose the correction is, whatever becomes of the tables."""
    prompt: str | None = None
    """The row's own, which tells apart the tests of one file."""
    media_mark: str | None = None
    """The `media_mark` of the sound or video that was checked."""
    checked: bool = False
    warnings_seen: list[str] = []
    """A run that raises any other doubt puts the recording back among the doubtful."""
    saves: list[Save] = []

    @property
    def changes(self) -> Changes:
        return Changes(**{name: getattr(self, name) for name in Changes.model_fields})

    def is_outdated(self, recording: Recording) -> bool:
        """Say whether other sound or video has been put under the file's name since."""
        return self.media_mark is not None and media_mark(recording) not in (None, self.media_mark)


def media_mark(recording: Recording) -> str | None:
    """Hash a file's size and its middle. That tells recordings apart, and is quick for many videos."""
    if not (recording.file and declaration_of(recording.task).media and recording.file.is_file()):
        return None
    with recording.file.open("rb") as content:
        content.seek((size := recording.file.stat().st_size) // 2)
        return short_hash(b"%d %b" % (size, content.read(MARKED_BYTES)), 12)


def correction_file(study: Study, recording_id: str) -> Path:
    return study.corrections / f"{recording_id}.json"


def correction_files(study: Study) -> Iterator[Path]:
    return (file for file in sorted(study.corrections.glob("r*.json")) if NAME.fullmatch(file.name))


def read_correction(file: Path) -> Correction:
    place = f"data/corrections/{file.name}"
    try:
        if file.stat().st_size > LARGEST_BYTES:
            raise InputError(f"{place} is over {LARGEST_BYTES // 10**6} MB, which no correction is.")
        content = file.read_bytes()
        # Only a file that was saved by hand can be in another encoding.
        is_ours = content.startswith(b'{\n "')
        return Correction.model_validate_json(content if is_ours else read_text(file))
    except ValidationError as error:
        raise InputError(f"{place} cannot be read: {cause_of(error)}. Mend it, or remove it.") from error
    except (Unusable, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{place} cannot be read: {cause}. Mend it, or remove it.") from error


def write_correction(study: Study, recording_id: str, correction: Correction) -> None:
    content = correction.model_dump(mode="json", exclude_defaults=True)
    first: list[str] = ["participant", "task", "file", "prompt"]
    ordered = {name: content[name] for name in first if name in content} | content
    if len((text := json.dumps(ordered, indent=1, ensure_ascii=False) + "\n").encode()) > LARGEST_BYTES:
        raise InputError(f"The corrections come to over {LARGEST_BYTES // 10**6} MB.")
    write_text(correction_file(study, recording_id), text)


def cause_of(error: ValidationError) -> str:
    first = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
