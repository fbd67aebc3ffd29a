"""A transcript file's content, whatever its format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from mci_assets.audio.transcript import Line

TRANSCRIPT_SUFFIXES = (
    ".cha",
    ".eaf",
    ".textgrid",
    ".vtt",
    ".srt",
    ".txt",
    ".csv",
    ".tsv",
    ".docx",
    ".xlsx",
    ".json",
)
"""The best format first."""
MOST_LINES = 100_000
TOO_MANY_LINES = f"the transcript has over {MOST_LINES:,} lines"


@dataclass(frozen=True)
class Document:
    """Everyone's lines, timed on the file's clock. What the file does not say is None."""

    lines: list[Line]
    language: str | None = None
    verbatim: bool | None = None
    segmented: bool = False
    """Whether spaces mark the words even in Chinese."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """What else the file calls a speaker: their role in CHAT, their tier in ELAN, or their initials."""
    is_export: bool = False
    """Whether it is our own export, which a person has corrected."""
    is_unknown_table: bool = False
    """Whether the lines are the rows of a table in which no column of speech was found."""
    warnings: Sequence[str] = ()
