"""One use of a file: a row of recordings.csv, or the options of `mci inspect`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from mci_assets.core.edits import Edits

BATTERY = "battery"
"""What a row has in `task` if its recording holds several tests."""


@dataclass(frozen=True, kw_only=True)
class Recording:
    """Paths are absolute, and at least one of `file` and `transcript` is there."""

    task: str
    participant: str = ""
    theme: str = "all"
    file: Path | None = None
    transcript: Path | None = None
    language: str | None = None
    prompt: str | None = None
    turns: Path | None = None
    speaker: str | None = None
    track: int | None = None
    recorded_on: date | None = None
    visit: str | None = None
    interviewer: str | None = None
    device: str | None = None
    room: str | None = None
    start_s: float | None = None
    end_s: float | None = None
    columns: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The filled cells of the columns that its task declares."""
    edits: Edits = field(default_factory=Edits)
    whole: "Recording | None" = None
    """The battery that this is a part of. That is heard once, for all its parts."""
    voice: int | None = None
    """In a battery that has been cut: which of the separated voices is the participant's."""
