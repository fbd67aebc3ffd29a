"""results/review: a page per recording, for checking the machine's work by eye."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.core.files import write_text
from mci_assets.core.pages import render

TEMPLATES = Path(__file__).with_name("templates")
INDEX = "index.html"


def write_review_pages(run: ThemeRun, statuses: Sequence[Mapping[str, str | None]], folder: Path) -> None:
    """Write a theme's pages and their index into an empty folder."""
    listed = [{**row, "name": row["file"] or row["transcript"], "link": None} for row in statuses]
    write_text(
        folder / INDEX,
        render(TEMPLATES / "review_index.html", task=run.theme.task, theme=run.theme.name, rows=listed),
    )
