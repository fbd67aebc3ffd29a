"""Writing the study's own results, from the summaries of its themes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.analysis.summary import ThemeSummary
from mci_assets.core.csv_files import write_csv, write_records
from mci_assets.core.files import write_json, write_text
from mci_assets.evaluation.fusion import fuse
from mci_assets.report.report_pages import Report, file_stem
from mci_assets.report.theme_tables import STATUS_COLUMNS
from mci_assets.report.visit_totals import visit_total_rows
from mci_assets.report.visits_file import write_visits
from mci_assets.report.wording import TASK_TITLES
from mci_assets.store.code_version import code_version
from mci_assets.store.versioning import dvc_data_version
from mci_assets.study.inputs import Theme
from mci_assets.study.removals import KnownFiles
from mci_assets.task.registry import declarations


def publish_report(opened: OpenStudy) -> list[Theme]:
    """Write report.html, metrics.json and the study's tables, and give the themes that are not up to date."""
    study, themes = opened.study, opened.themes()
    behind = [theme for theme in themes if not opened.is_current(theme, ["evaluation_reports"])]
    summaries = [summary for theme in themes if (summary := opened.summary(theme))]
    outdated = {(theme.task, theme.name) for theme in behind}
    for gone in opened.results.themes() - {f"{theme.task}/{theme.key}" for theme in themes}:
        opened.results.clear_theme(gone)
    with opened.results.replacing(study.results) as draft:
        _write_results(opened, summaries, outdated, draft)
    opened.stamp_report(opened.results.files(study.results))
    KnownFiles(study).remember(opened.inputs.listed_files, opened.inputs.matched_files)
    return behind


def _write_results(
    opened: OpenStudy, summaries: Sequence[ThemeSummary], outdated: set[tuple[str, str]], folder: Path
) -> None:
    study = opened.study
    current = [summary for summary in summaries if (summary.task, summary.theme) not in outdated]
    metrics: dict[str, dict[str, Any]] = {}
    for summary in summaries:
        marks = {
            "synthetic": study.synthetic_mark.exists(),
            "out_of_date": (summary.task, summary.theme) in outdated,
        }
        metrics.setdefault(summary.task, {})[summary.theme] = summary.metrics | {
            m: True for m in marks if marks[m]
        }
    write_json(folder / "metrics.json", metrics)
    write_records(folder / "recordings.csv", [row for s in summaries for row in s.recordings], STATUS_COLUMNS)
    write_visits(folder, opened.inputs.visits, current)
    if totals := visit_total_rows(summaries):
        write_records(folder / "visit_totals.csv", totals)
    report = Report(
        summaries,
        _fused(current),
        outdated,
        is_synthetic=study.synthetic_mark.exists(),
        code_version=code_version(),
        data_version=dvc_data_version(study.root),
    )
    for name, text in report.files().items():
        write_text(folder / name, text)
    _write_plot_data(folder / "plots", summaries)


def _write_plot_data(folder: Path, summaries: Sequence[ThemeSummary]) -> None:
    """Write each theme's ROC curve for `dvc plots`."""
    for summary in (summary for summary in summaries if summary.roc):
        file = folder / f"{file_stem(summary)}.csv"
        write_csv(file, ["false_positive_rate", "sensitivity"], summary.roc)


def _fused(summaries: Sequence[ThemeSummary]) -> dict[str, dict[str, Any]]:
    modelled = [summary for summary in summaries if summary.centred_scores]
    groups = {
        f"All themes of {TASK_TITLES[t].lower()}": [s for s in modelled if s.task == t]
        for t in declarations()
    }
    if len({summary.task for summary in modelled}) > 1:
        groups["All tasks"] = modelled
    tested = max(1, sum(summary.metrics["verdict"] != "too_few" for summary in modelled))
    return {
        name: fuse([s.centred_scores for s in group], [s.confounds for s in group], tested)
        for name, group in groups.items()
        if len(group) > 1
    }
