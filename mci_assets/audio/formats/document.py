"""A transcript file's content, whatever its format."""

from dataclasses import dataclass

from mci_assets.audio.transcript import Line


@dataclass(frozen=True)
class Document:
    """Everyone's lines, timed on the file's clock. What the file does not say is None."""

    lines: list[Line]
    language: str | None = None
    verbatim: bool | None = None
    segmented: bool = False
    """Whether spaces mark the words even in Chinese."""
