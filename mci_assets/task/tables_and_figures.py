"""Tables and figures, which the report shows and results/ also holds as CSV and SVG."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from mci_assets.core.csv_files import csv_text
from mci_assets.task.table_cells import Cell, Numbers

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

MCI_COLOUR = "#c2571a"
NC_COLOUR = "#1f6fa8"
BASELINE_COLOUR = "#7a7a7a"
LAYOUT_OF_CELL = re.compile(r" \(95% interval\)|, mean ± SD")
"""What a heading may say of its cells, which is no longer true once their parts have columns."""


class SavedFile(NamedTuple):
    name: str
    text: str
    media_type: str


@dataclass(frozen=True)
class Table:
    """`name` is a file name without its suffix. A None cell is an undefined value."""

    name: str
    title: str
    caption: str
    columns: list[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def file(self) -> SavedFile:
        return SavedFile(f"{self.name}.csv", csv_text(*self.in_columns()), "text/csv")

    def in_columns(self) -> tuple[list[str], list[tuple[Cell, ...]]]:
        """Give the headings and rows of the CSV file, in which no cell holds more than one number."""
        columns = [
            column
            for place, heading in enumerate(self.columns)
            for column in _parted(heading, [row[place] for row in self.rows])
        ]
        return [name for name, _ in columns], list(zip(*(cells for _, cells in columns), strict=True))


def _parted(heading: str, cells: Sequence[Cell]) -> Iterator[tuple[str, list[Cell]]]:
    parts = [c.parts if isinstance(c, Numbers) else {} if c is None else {"": c} for c in cells]
    for key in dict.fromkeys(key for of_cell in parts for key in of_cell) or [""]:
        yield f"{LAYOUT_OF_CELL.sub('', heading)} {key}".strip(), [of_cell.get(key) for of_cell in parts]


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    svg: str

    @property
    def file(self) -> SavedFile:
        return SavedFile(f"{self.name}.svg", self.svg, "image/svg+xml")


TableOrFigure = Table | Figure


def new_drawing(width_in: float, height_in: float) -> "Drawing":
    """Start a figure without pyplot, so no window or global state is involved."""
    import matplotlib
    from matplotlib.figure import Figure as Drawing

    matplotlib.rcParams.update(
        {
            "axes.spines.right": False,
            "axes.spines.top": False,
            "font.size": 9,
            "svg.fonttype": "none",  # The browser's fonts then show Thai and Chinese.
            "svg.hashsalt": "mci-assets",
            "text.parse_math": False,  # A theme's name is text, even between dollar signs.
        }
    )
    return Drawing(figsize=(width_in, height_in), layout="constrained")


def to_svg(drawing: "Drawing") -> str:
    """Give the same bytes for the same figure."""
    import warnings

    svg = io.StringIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        drawing.savefig(svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return _compact(svg.getvalue()[svg.getvalue().index("<svg") :])


def _compact(svg: str) -> str:
    """Drop the indentation, the groups' names and all past a hundredth of a point. Text is left alone."""
    svg = re.sub(r'<g id="\w+"', "<g", re.sub(r">\s*\n\s*<", "><", svg))
    return re.sub(
        r'(?<= )(d|x|y)="[^"<]*"(?=[^<>]*>)',
        lambda place: " ".join(re.sub(r"(\.\d\d)\d+", r"\1", place[0]).split()),
        svg,
    )
