"""A theme's verdict and statistics as Python values, with nothing written to results/."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from mci_assets.analysis.final_model import write_model
from mci_assets.analysis.held_out import apply_model
from mci_assets.analysis.saved_model import SavedModel
from mci_assets.analysis.theme_evaluation import evaluate
from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.analysis.theme_statistics import theme_statistics
from mci_assets.report.findings import headline
from mci_assets.report.statistics_files import statistics_rows
from mci_assets.report.theme_records import theme_metrics
from mci_assets.report.theme_sections import cautions


@dataclass(frozen=True, eq=False)
class TableAnalysis:
    """Each table has the columns of the CSV file of its name, and is empty where the data is too thin."""

    verdict: str
    headline: str
    cautions: list[str]
    metrics: dict[str, Any]
    """As in metrics.json, with `added_value`, `conversion`, `people_needed` and `test`."""
    measures: list[str]
    group_differences: pd.DataFrame
    control_effects: pd.DataFrame
    reliability: pd.DataFrame
    slopes: pd.DataFrame


def analyse_theme(run: ThemeRun) -> TableAnalysis:
    evaluation, statistics = evaluate(run) if run.splits else None, theme_statistics(run)
    metrics = theme_metrics(run, evaluation, _outside_test(run), statistics)
    return TableAnalysis(
        metrics["verdict"],
        headline(metrics, run.class_names, []),
        [*cautions(run, evaluation), *statistics.notes],
        metrics,
        list(run.visits.measures.columns),
        **{name: pd.DataFrame(rows) for name, rows in statistics_rows(statistics).items()},
    )


def _outside_test(run: ThemeRun) -> dict[str, Any]:
    if not (run.splits and run.held_out.entries):
        return {}
    with TemporaryDirectory() as folder:
        write_model(run, Path(folder))
        return apply_model(
            SavedModel(Path(folder)), run.task, run.held_out, run.unlabelled, run.inputs
        ).metrics
