"""Scoring people who had no part in a model: a test set, another study, or those without a diagnosis."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from typing import Any

from mci_assets.analysis.sample import Sample
from mci_assets.analysis.sample_confounds import confounds_of
from mci_assets.analysis.saved_model import SavedModel, Scored
from mci_assets.evaluation.confounds import Confounds
from mci_assets.evaluation.learner import OUTCOME
from mci_assets.evaluation.metrics import decide, delong_variance
from mci_assets.evaluation.outcomes import outcome_statistics
from mci_assets.evaluation.validation import add_interval, score_people
from mci_assets.evaluation.verdict import judge
from mci_assets.study.inputs import Entry, Inputs
from mci_assets.task.base import Task


@dataclass(frozen=True)
class HeldOut:
    tested: list[dict[str, object]] = field(default_factory=list)
    undiagnosed: list[dict[str, object]] = field(default_factory=list)
    metrics: dict[str, Any] = field(default_factory=dict)
    """On the tested people, with a verdict of their own."""
    declined: dict[Entry, str] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    """By `recording_id`."""


def apply_model(
    model: SavedModel,
    task: Task[Any],
    diagnosed: Sample,
    undiagnosed: Sample,
    inputs: Inputs,
    themes: int = 1,
    unproven: bool = False,
) -> HeldOut:
    """A test keeps its far cases, which would flatter the model if dropped, and gives whatever it finds."""
    held_out = HeldOut()
    for offered, people in ((diagnosed, held_out.tested), (undiagnosed, held_out.undiagnosed)):
        is_test = offered is diagnosed
        for entry, measures in zip(offered.entries, offered.measures, strict=True):
            reason = model.reason_to_decline(entry.recording, measures)
            if reason := reason or (None if is_test else model.why_far(measures)):
                held_out.declined[entry] = reason
        sample = offered.where(lambda entry: entry not in held_out.declined)
        if sample.entries:
            scored = model.score(task, sample.measures)
            ids = [entry.recording_id for entry in sample.entries]
            held_out.scores.update(zip(ids, scored.diagnosis.scores.tolist(), strict=True))
            people += _per_visit(model, sample, scored, unproven or is_test)
            if is_test:
                held_out.metrics.update(_metrics(sample, scored, confounds_of(sample, inputs), themes))
    return held_out


def _per_visit(model: SavedModel, sample: Sample, scored: Scored, unproven: bool) -> list[dict[str, object]]:
    rows_of = defaultdict(list)
    for row, entry in enumerate(sample.entries):
        rows_of[entry.recording.participant, entry.visit].append(row)
    return [
        {"participant": person, "diagnosis": sample.entries[rows[0]].assessment.diagnosis}
        | asdict(model.answer(scored, rows, unproven))
        | {"visit": visit, "verdict": model.card.verdict}
        | (
            {"balanced_call": _balanced_call(model, scored, rows)}
            if sample.entries[rows[0]].assessment.label is not None
            else {}
        )
        for (person, visit), rows in rows_of.items()
    ]


def _balanced_call(model: SavedModel, scored: Scored, rows: list[int]) -> str:
    """Give the call behind the reported sensitivity and specificity, which weighs both groups alike."""
    scores, votes = scored.diagnosis.scores, scored.diagnosis.votes
    called = decide(
        scores[rows].mean(keepdims=True), None if votes is None else votes[rows].mean(keepdims=True)
    )
    return model.card.class_names[int(called[0])]


def _metrics(sample: Sample, scored: Scored, confounds: Confounds, themes: int) -> dict[str, Any]:
    """Nothing was fitted on these people, so the intervals need no widening."""
    cohort, scores = sample.cohort, sample.cohort.mean_per_person(scored.diagnosis.scores)
    normal, impaired = cohort.class_sizes.tolist()
    classified = score_people(cohort, scored.diagnosis.scores, scored.diagnosis.votes, "diagnosis")
    variance = delong_variance(cohort.person_labels, scores) or 0.0
    metrics = {"participants": normal + impaired, "impaired": impaired, "normal": normal}
    metrics |= add_interval(classified, cohort, widening=1, variance=variance)
    if scored.mmse:
        metrics |= score_people(cohort, scored.mmse.scores, None, OUTCOME)
        found = outcome_statistics(cohort, scored.mmse.scores[None], confounds, widening=1)
        metrics |= {name: value for name, value in found.items() if name.startswith(("rmse", "r2"))}
    return metrics | judge(cohort, scores[None], confounds, themes=themes, cross_validated=False).record
