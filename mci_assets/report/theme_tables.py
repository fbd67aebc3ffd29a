"""The rows of a theme's CSV files. They name participants and files, so the report never shows them."""

from collections.abc import Mapping

from mci_assets.analysis.theme_evaluation import Evaluation
from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.evaluation.metrics import decide
from mci_assets.evaluation.validation import pool, recording_scores
from mci_assets.store.steps import Exclusion
from mci_assets.study.inputs import Entry
from mci_assets.task.base import Measures

STATUS_COLUMNS = (
    *("file", "transcript", "participant", "task", "theme", "status", "reason", "notes"),
    *("recording_id", "visit", "recorded_on", "prompt", "start_s", "end_s"),
)


def status_rows(run: ThemeRun, declined: Mapping[Entry, str]) -> list[dict[str, str | None]]:
    rows = []
    for entry, measures in run.measured:
        reason = (
            measures.reason if isinstance(measures, Exclusion) else declined.get(entry) or entry.unlabelled
        )
        status = {
            "task": run.theme.task,
            "theme": run.theme.name,
            "status": "excluded" if reason else "used",
            "reason": reason,
            "notes": "; ".join(measures.notes) if isinstance(measures, Measures) else None,
        }
        rows.append(_naming(run, entry) | status)
    return rows


def feature_rows(run: ThemeRun) -> list[Mapping[str, object]]:
    return [
        {**_naming(run, entry), "diagnosis": entry.assessment.diagnosis, "language": m.language, **m.features}
        for entry, m in run.measured
        if isinstance(m, Measures)
    ]


def prediction_rows(run: ThemeRun, evaluation: Evaluation) -> list[Mapping[str, object]]:
    """Give each recording's scores from the first repeat, and its visit's class and probability.

    The class is the likelier one. `balanced_call` weighs both groups alike, as the reported figures do.
    """
    cohort = run.training.cohort
    fold_of = {row: split.fold + 1 for split in run.splits for row in split.test.tolist()}
    scores, votes = pool(run.primary_result.fits)
    called = decide(cohort.mean_per_visit(scores), None if votes is None else cohort.mean_per_visit(votes))
    first = cohort.at_first_visit
    by_model = {name: pool(run.results[name].fits)[0] for name in run.model_set.models}
    return [
        {
            **_naming(run, entry),
            "diagnosis": entry.assessment.diagnosis,
            "label": entry.assessment.label,
            "fold": fold_of[row],
            "score": float(scores[row]),
            "predicted": run.class_names[int(evaluation.probabilities[row] > 0.5)],
            "probability": float(evaluation.probabilities[row]),
            "first_visit": int(first[row]),
            **{f"score_{name}": float(values[row]) for name, values in by_model.items()},
            "balanced_call": run.class_names[int(called[visit])],
        }
        for row, (entry, visit) in enumerate(zip(run.training.entries, cohort.visit_of_row, strict=True))
    ]


def mean_scores(run: ThemeRun) -> dict[str, float]:
    """Give the primary model's out-of-fold scores by `recording_id`, as a mean over the repeats."""
    means = recording_scores(run.primary_result.fits).mean(axis=0)
    return {entry.recording_id: float(mean) for entry, mean in zip(run.training.entries, means, strict=True)}


def _naming(run: ThemeRun, entry: Entry) -> dict[str, str | None]:
    recording = entry.recording
    return {
        "participant": recording.participant,
        "file": run.study.name_of(recording.file),
        "transcript": run.study.name_of(recording.transcript),
        "recording_id": entry.recording_id,
        "visit": entry.visit,
        "recorded_on": recording.recorded_on.isoformat() if recording.recorded_on else None,
        "prompt": recording.prompt,
        "start_s": None if recording.start_s is None else str(recording.start_s),
        "end_s": None if recording.end_s is None else str(recording.end_s),
    }
