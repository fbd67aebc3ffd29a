"""What extraction is given and what it reports. Imports nothing heavy, so stored results load quickly."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mci_assets.tasks.face.measures.segments import Segment

Evidence = Literal["name tag", "main face"]


@dataclass(frozen=True)
class Source:
    """A video, and what says who the participant is."""

    file: Path
    name_tag: str | None = None
    needs_tag: bool = False
    """Refuse a video that never shows the tag, in place of taking its main face."""
    region: tuple[float, float, float, float] | None = None
    """Left, top, right and bottom, as shares of the picture's size."""
    start_s: float | None = None
    end_s: float | None = None


@dataclass(frozen=True)
class Extraction:
    evidence: Evidence
    segments: list[Segment]
    """Every one, however short. Times count from the file's start."""
    other_faces: int
    """Sampled frames whose main face was not taken for the participant's."""
    frozen_faces: int
    covered_faces: int
    """Sampled frames of the participant that were left out, as a still picture or as masked."""
    pictures_read: int
    """Sampled frames on which text was read."""
    quality: dict[str, float]
    movement: dict[str, float | None]
