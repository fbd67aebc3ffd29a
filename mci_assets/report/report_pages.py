"""report.html, put together from the summaries of the themes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from mci_assets.analysis.summary import ThemeSummary
from mci_assets.core.pages import render
from mci_assets.report import model_figures, model_tables, table_layout, tripod
from mci_assets.report.wording import TASK_TITLES, VERDICT_TITLES, theme_title
from mci_assets.study.folder import safe_name
from mci_assets.study.result_files import THEME_PAGES
from mci_assets.task.tables_and_figures import Table, TableOrFigure

TEMPLATE = Path(__file__).with_name("templates") / "report.html"
REPORT = "report.html"
LARGEST_PAGE_BYTES = 4_000_000


@dataclass(frozen=True)
class Chapter:
    """One theme's part of the report."""

    summary: ThemeSummary
    anchor: str
    is_outdated: bool

    @property
    def title(self) -> str:
        return theme_title(self.summary.task, self.summary.theme)

    @property
    def file_stem(self) -> str:
        return file_stem(self.summary)


@dataclass(frozen=True)
class Report:
    summaries: Sequence[ThemeSummary]
    fused: Mapping[str, Mapping[str, Any]]
    outdated: Collection[tuple[str, str]]
    """Tasks and themes, some of which may have no summary yet."""
    is_synthetic: bool
    code_version: str
    data_version: str | None

    def files(self) -> dict[str, str]:
        """Give the pages, and the study's own tables and figures, by their paths in results/."""
        titled = {theme_title(s.task, s.theme): s.metrics for s in self.summaries}
        themes = model_tables.themes(titled) if len(titled) > 1 else None
        drawn = [themes, *model_figures.overviews(self.summaries), model_tables.fusion(self.fused)]
        overall, checklist = [item for item in drawn if item], tripod.checklist(self.summaries)
        saved = {item.file.name: item.file.text for item in [*overall, checklist]}
        return saved | self._pages(overall, checklist)

    def _pages(self, overall: Sequence[TableOrFigure], checklist: Table) -> dict[str, str]:
        """Give one page if it is small enough to send, and else a front page and one for each theme."""
        chapters = [
            Chapter(summary, f"theme-{number}", (summary.task, summary.theme) in self.outdated)
            for number, summary in enumerate(self.summaries, 1)
        ]
        outdated = [theme_title(*theme) for theme in sorted(self.outdated)]
        front = partial(self._page, chapters, outdated, overall=overall, checklist=checklist)
        whole = front()
        if len(whole.encode()) <= LARGEST_PAGE_BYTES or len(chapters) == 1:
            return {REPORT: whole}
        return {REPORT: front(pages=THEME_PAGES)} | {
            f"{THEME_PAGES}/{chapter.file_stem}.html": self._page(
                [chapter], [chapter.title] * chapter.is_outdated, front=f"../{REPORT}"
            )
            for chapter in chapters
        }

    def _page(self, chapters: Sequence[Chapter], outdated: Sequence[str], **parts: object) -> str:
        summaries = [chapter.summary for chapter in chapters]
        return render(
            TEMPLATE,
            synthetic=self.is_synthetic,
            chapters=chapters,
            outdated=outdated,
            layout=table_layout,
            verdicts=VERDICT_TITLES,
            dictionaries=list(_dictionaries(summaries)),
            versions=self._versions(summaries),
            **parts,
        )

    def _versions(self, summaries: Sequence[ThemeSummary]) -> Table:
        rows = [["mci-assets", self.code_version], ["All data, in DVC", self.data_version or "not recorded"]]
        rows += [[f"Data of {theme_title(s.task, s.theme)}", s.data_version] for s in summaries]
        caption = (
            "Each theme's model folder records the same code and data versions, with the settings. "
            "The methods name the pretrained models."
        )
        return Table("versions", tripod.VERSIONS, caption, ["Part", "Version"], rows)


def file_stem(summary: ThemeSummary) -> str:
    return f"{summary.task}-{safe_name(summary.theme)}"


def _dictionaries(summaries: Sequence[ThemeSummary]) -> Iterator[Table]:
    for task in dict.fromkeys(summary.task for summary in summaries if summary.dictionary):
        meanings = {name: text for s in summaries if s.task == task for name, text in s.dictionary.items()}
        yield Table(f"{task}_measures", TASK_TITLES[task], "", ["Measure", "Meaning"], list(meanings.items()))
