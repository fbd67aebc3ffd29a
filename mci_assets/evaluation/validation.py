"""Cross-validation: fit on one side of each split, predict the other, and score people."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Floats, Ints
from mci_assets.core.hardware import Hardware
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import Split, repeated_splits
from mci_assets.evaluation.learner import OUTCOME, Fitting, History, Learner, Model, Target
from mci_assets.evaluation.metrics import (
    Metrics,
    auc_interval,
    classification_metrics,
    decide,
    regression_metrics,
)


@dataclass(frozen=True)
class FoldFit:
    """One model's predictions for the rows that it never saw."""

    repeat: int
    fold: int
    rows: list[int]
    scores: list[float]
    votes: list[float] | None
    history: History


@dataclass(frozen=True)
class ModelResult:
    """A model's metrics. All count people, except `per_recording`, and are means over repeats."""

    metrics: Metrics
    per_recording: Metrics
    per_fold: list[Metrics]
    """The first repeat's folds, in order."""
    fold_mean: Metrics
    fold_sd: Metrics
    per_language: dict[str, Metrics]
    fits: list[FoldFit]


def fit_on(learner: Learner, inputs: pd.DataFrame, cohort: Cohort, rows: Ints, fitting: Fitting) -> Model:
    """Fit on those of the rows whose target is known."""
    if learner.target == OUTCOME:
        rows = rows[~np.isnan(cohort.outcome[rows])]
    return learner.fit(inputs.take(rows), cohort[rows], fitting)


def fit_fold(
    learner: Learner,
    inputs: pd.DataFrame,
    cohort: Cohort,
    split: Split,
    seed: int = 0,
    hardware: Hardware | None = None,
    checkpoints: Path | None = None,
) -> FoldFit:
    """Predict a split's test rows. The learner is handed the training rows and nothing else."""
    fitting = Fitting(seed, checkpoints=checkpoints, hardware=hardware or Hardware())
    model = fit_on(learner, inputs, cohort, split.train, fitting)
    prediction = model.predict(inputs.take(split.test))
    if not np.isfinite(prediction.scores).all():
        raise FloatingPointError(f"{type(learner).__name__} gave a score that is not a number")
    votes = None if prediction.votes is None else prediction.votes.tolist()
    return FoldFit(
        split.repeat, split.fold, split.test.tolist(), prediction.scores.tolist(), votes, model.history
    )


def fit_folds(
    fits: Sequence[tuple[Learner, pd.DataFrame, Split]],
    cohort: Cohort,
    seed: int,
    hardware: Hardware,
    checkpoints: Path | None = None,
) -> list[FoldFit]:
    """Make several fits in turn. Of these, at most one may use the checkpoints."""
    return [
        fit_fold(model, table, cohort, split, seed, hardware, checkpoints) for model, table, split in fits
    ]


def cross_validate(
    learner: Learner, inputs: pd.DataFrame, cohort: Cohort, folds: int = 10, repeats: int = 1, seed: int = 0
) -> ModelResult:
    """Evaluate a learner by participant, in this process and with nothing stored."""
    splits = repeated_splits(cohort, folds, seed, repeats)
    if not splits:
        raise ValueError("Cross-validation needs at least two people in each class")
    return summarise([fit_fold(learner, inputs, cohort, s, seed) for s in splits], cohort, learner.target)


def pool(fits: Sequence[FoldFit], repeat: int = 0) -> tuple[Floats, Floats | None]:
    """Put one repeat's out-of-fold scores and votes in the order of recordings."""
    fits = [fit for fit in fits if fit.repeat == repeat]
    order = np.argsort([row for fit in fits for row in fit.rows])
    scores = np.concatenate([fit.scores for fit in fits])[order]
    votes = [fit.votes for fit in fits if fit.votes is not None]
    return scores, np.concatenate(votes)[order] if votes else None


def recording_scores(fits: Sequence[FoldFit]) -> Floats:
    """Give the out-of-fold scores, with a row per repeat and a column per recording."""
    return np.array([pool(fits, repeat)[0] for repeat in sorted({fit.repeat for fit in fits})])


def person_scores(fits: Sequence[FoldFit], cohort: Cohort) -> Floats:
    """Give the out-of-fold scores, with a row per repeat and a column per person."""
    return np.array([cohort.mean_per_person(row) for row in recording_scores(fits)])


def measure_rows(fits: Sequence[FoldFit], cohort: Cohort, rows: Ints, target: Target) -> Metrics:
    """Score the people of some rows, as a mean over repeats and with an interval."""
    repeats = sorted({fit.repeat for fit in fits})
    tables = [_measure(pool(fits, repeat), cohort, rows, target) for repeat in repeats]
    return add_interval(_across(tables, statistics.fmean), cohort[rows])


def summarise(fits: Sequence[FoldFit], cohort: Cohort, target: Target) -> ModelResult:
    """Score the pooled out-of-fold predictions of every repeat."""
    pooled = {repeat: pool(fits, repeat) for repeat in {fit.repeat for fit in fits}}
    per_fold = [_measure(pooled[fit.repeat], cohort, np.array(fit.rows), target) for fit in fits]
    everyone = np.arange(len(cohort))
    first = everyone[cohort.at_first_visit]
    per_recording = measure_rows(fits, replace(cohort, people=everyone), first, target)
    languages = np.unique(cohort.languages[first]).tolist()
    return ModelResult(
        metrics=measure_rows(fits, cohort, everyone, target),
        # Recordings of one person are not independent, so they get no interval.
        per_recording={name: per_recording[name] for name in per_fold[0]},
        per_fold=[metrics for metrics, fit in zip(per_fold, fits, strict=True) if fit.repeat == 0],
        fold_mean=_across(per_fold, statistics.fmean),
        fold_sd=_across(per_fold, lambda values: float(np.std(values))),
        per_language={
            language: measure_rows(fits, cohort, first[cohort.languages[first] == language], target)
            for language in languages
            if len(languages) > 1
        },
        fits=list(fits),
    )


def score_people(cohort: Cohort, scores: Floats, votes: Floats | None, target: Target) -> Metrics:
    """Average the recordings of each person's first visit, then score the people."""
    if target == OUTCOME:
        known = ~np.isnan(cohort.outcome)
        scored = cohort[known]
        return regression_metrics(
            scored.mean_per_person(scored.outcome), scored.mean_per_person(scores[known])
        )
    means = cohort.mean_per_person(scores)
    called_mci = decide(means, None if votes is None else cohort.mean_per_person(votes))
    return classification_metrics(cohort.person_labels, means, called_mci)


def add_interval(metrics: Metrics, cohort: Cohort, **options: float) -> Metrics:
    """Put the AUC's interval after it. The width comes from the number of people, not of repeats."""
    if "auc" not in metrics:
        return metrics
    area, (negatives, positives) = metrics["auc"], cohort.class_sizes.tolist()
    low, high = (None, None) if area is None else auc_interval(area, positives, negatives, **options)
    return {"auc": area, "auc_low": low, "auc_high": high} | metrics


def _measure(pooled: tuple[Floats, Floats | None], cohort: Cohort, rows: Ints, target: Target) -> Metrics:
    scores, votes = pooled
    return score_people(cohort[rows], scores[rows], None if votes is None else votes[rows], target)


def _across(tables: Sequence[Metrics], combine: Callable[[list[float]], float]) -> Metrics:
    defined = {name: [v for table in tables if (v := table[name]) is not None] for name in tables[0]}
    return {name: combine(values) if values else None for name, values in defined.items()}
