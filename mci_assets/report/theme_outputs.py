"""Writing one theme's part of results/."""

from itertools import compress
from pathlib import Path
from typing import Any

from mci_assets.analysis.final_model import write_model
from mci_assets.analysis.held_out import HeldOut, apply_model
from mci_assets.analysis.open_study import OpenStudy
from mci_assets.analysis.saved_model import SavedModel
from mci_assets.analysis.summary import ThemeSummary
from mci_assets.analysis.theme_evaluation import Evaluation, evaluate
from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.analysis.theme_statistics import Statistics, theme_statistics
from mci_assets.core.csv_files import write_records
from mci_assets.core.files import remove, write_text
from mci_assets.evaluation.confounds import Row
from mci_assets.evaluation.fusion import centred_scores
from mci_assets.evaluation.roc import mean_roc_points
from mci_assets.report import theme_tables
from mci_assets.report.findings import headline
from mci_assets.report.methods import methods_text
from mci_assets.report.statistics_files import write_statistics
from mci_assets.report.statistics_sections import statistics_sections
from mci_assets.report.theme_records import mlflow_job, theme_metrics, theme_settings
from mci_assets.report.theme_sections import cautions, inclusion_statuses, sections
from mci_assets.study.inputs import Theme
from mci_assets.study.result_files import MODEL
from mci_assets.task.base import Measures, warnings_of


def publish_model(opened: OpenStudy, theme: Theme) -> Path | None:
    """Write the final model, or remove an old one where too few people are left."""
    run, folder = opened.run(theme), opened.study.theme_results(theme.task, theme.name) / MODEL
    with opened.results.replacing(folder) as draft:
        if run.splits:
            write_model(run, draft)
    for entry in opened.stamped_entries(theme, ["final_model"]) - set(run.runner.entries()):
        if Path(entry).parent.name in run.task.disposable_steps:
            remove(run.runner.store / entry)
    opened.stamp(theme, "final_model", opened.results.files(folder) if run.splits else [])
    return folder if run.splits else None


def publish_evaluation(opened: OpenStudy, theme: Theme) -> ThemeSummary:
    """Write the tables and figures, log to MLflow, and keep a summary for the report."""
    run, folder = opened.run(theme), opened.study.theme_results(theme.task, theme.name)
    evaluation = evaluate(run) if run.splits else None
    held_out = _held_out(opened, theme, folder / MODEL)
    statistics = theme_statistics(run)
    metrics = theme_metrics(run, evaluation, held_out.metrics, statistics)
    tried, logged = 0, None
    if evaluation:
        about = theme.task, theme.name, theme_settings(run)
        tried = opened.track(lambda tracker: tracker.count_other_settings(*about)).result()
        logged = opened.track(mlflow_job(run, metrics, (folder / MODEL).relative_to(opened.study.root)))
    summary = _summarise(run, evaluation, held_out, statistics, metrics, tried)
    summary.mlflow_url = logged.result() if logged else None

    with opened.results.replacing(folder) as draft:
        _write_tables(draft, run, evaluation, held_out, summary)
        write_statistics(draft, statistics)
    opened.results.clear(opened.study.review / theme.task / theme.key)  # The pages of release 0.1.0.
    write_text(opened.summary_file(theme), summary.model_dump_json())
    written = [*opened.results.files(folder), opened.summary_file(theme)]
    opened.stamp(theme, "evaluation_reports", written)
    return summary


def _write_tables(
    folder: Path, run: ThemeRun, evaluation: Evaluation | None, held_out: HeldOut, summary: ThemeSummary
) -> None:
    write_records(folder / "features.csv", theme_tables.feature_rows(run), ["participant"])
    if evaluation:
        write_records(folder / "predictions.csv", theme_tables.prediction_rows(run, evaluation))
    for name, people in (("test_predictions", held_out.tested), ("new_predictions", held_out.undiagnosed)):
        if people:
            write_records(folder / f"{name}.csv", people)
    for file in (item.file for items in summary.sections.values() for item in items):
        write_text(folder / file.name, file.text)


def _held_out(opened: OpenStudy, theme: Theme, model: Path) -> HeldOut:
    run = opened.run(theme)
    if not (run.splits and (run.held_out.entries or run.unlabelled.entries)):
        return HeldOut()
    if not opened.is_current(theme, ["final_model"]):
        publish_model(opened, theme)
    return apply_model(
        SavedModel(model), run.task, run.held_out, run.unlabelled, opened.inputs, run.themes_tested
    )


def _unseen_scores(run: ThemeRun, held_out: HeldOut) -> dict[str, float]:
    """An undiagnosed visit may be of someone whose other visits trained the final model."""
    trained = set(run.training.participants)
    unseen = {e.recording_id for e, _ in run.measured if e.recording.participant not in trained}
    return {recording: score for recording, score in held_out.scores.items() if recording in unseen}


def _centred_scores(run: ThemeRun) -> dict[str, tuple[int, float]]:
    cohort = run.training.cohort
    scores = centred_scores(run.primary_result.fits, cohort)
    labelled = zip(cohort.person_labels.tolist(), scores.tolist(), strict=True)
    return dict(zip(run.training.participants, labelled, strict=True))


def _first_visit_confounds(run: ThemeRun) -> dict[str, list[Row]]:
    confounds: dict[str, list[Row]] = {}
    rows = zip(run.training.entries, run.confounds.rows(), strict=True)
    for entry, row in compress(rows, run.training.cohort.at_first_visit):
        confounds.setdefault(entry.recording.participant, []).append(row)
    return confounds


def _summarise(
    run: ThemeRun,
    evaluation: Evaluation | None,
    held_out: HeldOut,
    statistics: Statistics,
    metrics: dict[str, Any],
    tried: int,
) -> ThemeSummary:
    recordings = theme_tables.status_rows(run, held_out.declined)
    statuses = inclusion_statuses(run, recordings)
    features = {name for measures in run.studied.measures for name in measures.features}
    return ThemeSummary(
        task=run.theme.task,
        theme=run.theme.name,
        data_version=run.data_version,
        metrics=metrics,
        sentence=headline(metrics, run.class_names, statuses),
        cautions=[*cautions(run, evaluation), *statistics.notes],
        sections=sections(
            run,
            evaluation,
            metrics,
            statuses,
            statistics_sections(statistics, run.visits, metrics["participants"]),
        ),
        methods=methods_text(run, metrics, statistics, tried),
        dictionary={name: meaning for name, meaning in run.declaration.meanings.items() if name in features},
        recordings=recordings,
        features={e.recording_id: dict(m.features) for e, m in run.measured if isinstance(m, Measures)},
        scores=(theme_tables.mean_scores(run) if evaluation else {}) | _unseen_scores(run, held_out),
        warnings={e.recording_id: warnings_of(m) for e, m in run.measured if not e.left_out},
        settled=dict(run.task.settled(run.theme_results)),
        centred_scores=_centred_scores(run) if evaluation else {},
        confounds=_first_visit_confounds(run) if evaluation else {},
        roc=mean_roc_points(run.training.cohort.person_labels, run.primary_scores) if evaluation else [],
    )
