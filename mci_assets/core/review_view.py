"""What a task shows of one recording in `mci review`. The page draws these, and knows no task.

Every time is on the clock of the whole file.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from mci_assets.core.edits import WordEdit

Spans = Sequence[tuple[float, float]]
Settled = Mapping[str, int | str]
"""What a run worked out from a whole theme, and so cannot be worked out from one recording."""


@dataclass(frozen=True)
class Lane:
    """Stretches that are drawn on the timeline."""

    label: str
    kind: Literal["own", "other"]
    spans: Spans


@dataclass(frozen=True)
class Speaker:
    """Someone who may be the participant. `value` chooses them in the `speaker` cell."""

    label: str
    value: str
    spans: Spans
    chosen: bool
    says: str = ""


@dataclass(frozen=True, kw_only=True)
class WordRow:
    """A line of a transcript, or an answer of a list."""

    edit: WordEdit
    """The row's edit, or one that would change nothing."""
    index: int | None = None
    """That edit's place among the saved ones."""
    pieces: Sequence[tuple[str, float | None, float | None]] = ()
    """The text cut at each word, with that word's times."""
    ruling: str | None = None
    counts: bool = False
    remark: str = ""
    doubt: str = ""


@dataclass(frozen=True, kw_only=True)
class Words:
    title: str
    help: str
    rows: Sequence[WordRow]
    rulings: Sequence[str] = ()
    """Those that a person may give. With none, the rows are running text."""
    language: str | None = None
    is_draft: bool = False
    """Whether they count only once a person has confirmed them."""


@dataclass(frozen=True)
class Spot:
    """A place to click in a picture, as shares of its size, and the cells that a click sets."""

    box: tuple[float, float, float, float]
    cells: Mapping[str, str]
    chosen: bool


@dataclass(frozen=True)
class Picture:
    jpeg: str
    """In base 64."""
    caption: str = ""
    time_s: float | None = None
    spots: Sequence[Spot] = ()


@dataclass(frozen=True)
class Gallery:
    title: str
    help: str
    pictures: Sequence[Picture]


@dataclass(frozen=True)
class Listing:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class CellField:
    """A cell of recordings.csv that a person may set: to one of `options`, or without any to some text."""

    cell: str
    label: str
    empty: str = ""
    """What an empty cell comes to."""
    options: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class View:
    headline: Mapping[str, str] = field(default_factory=dict)
    """The few measures that are shown large, each with its label."""
    lanes: Sequence[Lane] = ()
    speakers: Sequence[Speaker] = ()
    has_turns: bool = False
    """Whether a stretch can be given to the participant or to someone else."""
    time_allowed_s: float | None = None
    """For a timed test."""
    words: Words | None = None
    galleries: Sequence[Gallery] = ()
    listings: Sequence[Listing] = ()
    fields: Sequence[CellField] = ()
    track: int | None = None
    channel: str | None = None
    """The sound that was measured, which is the one to play."""
    extras: str | None = None
    """Names what the view holds only when it is asked for in full, since that takes longer."""
    downloads: Mapping[str, str] = field(default_factory=dict)
    """Text by file name."""
