"""What each asset does, and its metadata: counts and figures for groups, never an id, a file name or text."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import dagster as dg

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.pages import data_uri
from mci_assets.store.steps import Exclusion
from mci_assets.store.tracking import has_runs, theme_of
from mci_assets.study.inputs import Theme
from mci_assets.task.tables_and_figures import Figure

if TYPE_CHECKING:
    from mci_assets.analysis.theme_run import ThemeRun

Metadata = dict[str, Any]

FEWEST_SUMMARISED = 5
"""The mean of fewer people's values comes close to showing one person's."""
MOST_COLUMNS = 200


def measure(method: str, opened: OpenStudy, theme: Theme, _: Collection[int]) -> Metadata:
    return _exclusions(getattr(opened.run(theme).task, method)())


def features(opened: OpenStudy, theme: Theme, _: Collection[int]) -> Metadata:
    import pandas as pd

    run = opened.run(theme)
    usable = [(e.recording.participant, m.features) for e, m in run.measured if not isinstance(m, Exclusion)]
    table = pd.DataFrame([dict(row) for _, row in usable], [person for person, _ in usable], dtype=float)
    columns, lines = [], ["| Measure | Recordings | Mean | SD |", "|---|---|---|---|"]
    for name in table.columns[:MOST_COLUMNS]:
        columns.append(dg.TableColumn(name, "float", run.declaration.meanings.get(name)))
        values = table[name].dropna()
        is_group = values.index.nunique() >= FEWEST_SUMMARISED
        spread = f"{values.mean():.4g} | {values.std():.4g}" if is_group else " | "
        lines.append(f"| `{name}` | {len(values)} | {spread} |")
    return _exclusions([*run.task_measures, *[Exclusion("unsure")] * theme.doubted_parts]) | {
        "dagster/row_count": len(table),
        "dagster/column_schema": dg.TableSchema(columns),
        "measures": len(table.columns),
        "summary": dg.MetadataValue.md("\n".join(lines)),
    }


def fit(method: str, opened: OpenStudy, theme: Theme, folds: Collection[int]) -> dict[int, Metadata]:
    run = opened.run(theme)
    getattr(run.task, method)(run.training.inputs, [split.train for split in run.folds_among(folds)])
    return _fold_sizes(run, folds)


def train(opened: OpenStudy, theme: Theme, folds: Collection[int]) -> dict[int, Metadata]:
    import numpy as np

    from mci_assets.evaluation.validation import score_people

    run = opened.run(theme)
    fits, by_fold = run.fit(folds), _fold_sizes(run, folds)
    for one in fits[run.model_set.primary] if fits else []:
        if one.repeat == 0:
            tested, votes = (
                run.training.cohort[np.array(one.rows)],
                np.array(one.votes) if one.votes else None,
            )
            figures = score_people(tested, np.array(one.scores), votes, "diagnosis")
            by_fold[one.fold] |= {"models": len(fits), "primary": run.model_set.primary, **figures}
    return by_fold


def evaluate(opened: OpenStudy, theme: Theme, _: Collection[int]) -> Metadata:
    from mci_assets.report.theme_outputs import publish_evaluation

    summary = publish_evaluation(opened, theme)
    metrics = summary.metrics
    metadata = {"finding": summary.sentence} | {name: metrics[name] for name in ("verdict", "participants")}
    if summary.mlflow_url:
        plot = next(e for items in summary.sections.values() for e in items if isinstance(e, Figure))
        metadata |= metrics["models"][metrics["primary"]]
        metadata["mlflow"] = dg.MetadataValue.url(summary.mlflow_url)
        metadata["plot"] = dg.MetadataValue.md(f"![{plot.title}]({data_uri(plot.svg)})")
    elif has_runs(opened.study.private):
        name = theme.task, theme.name.casefold()
        opened.track(lambda tracker: tracker.retire(lambda run: theme_of(run) == name)).result()
    return metadata


def final_model(opened: OpenStudy, theme: Theme, _: Collection[int]) -> Metadata:
    from mci_assets.analysis.saved_model import SavedModel
    from mci_assets.report.theme_outputs import publish_model

    folder = publish_model(opened, theme)
    if folder is None:
        return {"verdict": "too_few"}
    card = SavedModel(folder).card
    return {"path": dg.MetadataValue.path(folder), "verdict": card.verdict, "people": len(card.people)}


def _exclusions(results: Sequence[object]) -> Metadata:
    return {"recordings": len(results), "excluded": sum(isinstance(one, Exclusion) for one in results)}


def _fold_sizes(run: "ThemeRun", folds: Collection[int]) -> dict[int, Metadata]:
    people = run.training.cohort.people
    shared = sum(len(set(people[split.train]) & set(people[split.test])) for split in run.splits)
    by_fold: dict[int, Metadata] = {
        fold: {"note": "The theme has too few people for this fold.", "on_both_sides": shared}
        for fold in folds
    }
    for split in run.folds_among(folds):
        by_fold[split.fold] = {
            "training_people": len(set(people[split.train])),
            "test_people": len(set(people[split.test])),
            "test_recordings": len(split.test),
            "on_both_sides": shared,
        }
    return by_fold
