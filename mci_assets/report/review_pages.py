"""results/review: a page per recording, for checking the machine's work by eye."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.core.files import write_text
from mci_assets.core.pages import FRAGMENT, render
from mci_assets.store import entries as store

TEMPLATES = Path(__file__).with_name("templates")
INDEX = "index.html"


def write_review_pages(run: ThemeRun, statuses: Sequence[Mapping[str, str | None]], folder: Path) -> None:
    """Write a theme's pages and their index into an empty folder."""
    parts = iter(run.task.reviews(run.theme_results))
    listed = []
    for number, (entry, row) in enumerate(zip(run.theme.entries, statuses, strict=True), 1):
        part = None if entry.left_out else next(parts)
        name, page = row["file"] or row["transcript"], folder / f"{number:04}"
        status = f"Excluded: {row['reason']}." if row["reason"] else "Used."
        if part:
            shutil.copytree(part, page, ignore=shutil.ignore_patterns(FRAGMENT, store.RESULT, store.MANIFEST))
            content = (part / FRAGMENT).read_text(encoding="utf-8")
            write_text(
                page / INDEX,
                render(
                    TEMPLATES / "review.html",
                    name=name,
                    participant=row["participant"],
                    status=status,
                    content=content,
                ),
            )
        listed.append({**row, "name": name, "link": f"{page.name}/{INDEX}" if part else None})
    write_text(
        folder / INDEX,
        render(TEMPLATES / "review_index.html", task=run.theme.task, theme=run.theme.name, rows=listed),
    )
