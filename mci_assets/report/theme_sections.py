"""Gathers what the report shows of one theme."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from mci_assets.analysis.theme_evaluation import Evaluation
from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.report import cohort_tables, model_figures, model_tables
from mci_assets.report.flow_diagram import flow_diagram
from mci_assets.report.wording import model_title, outcome_title
from mci_assets.task.base import Measures
from mci_assets.task.tables_and_figures import TableOrFigure


def inclusion_statuses(
    run: ThemeRun, recordings: Sequence[Mapping[str, str | None]]
) -> list[cohort_tables.InclusionStatus]:
    return [
        cohort_tables.InclusionStatus(
            entry.recording.participant,
            entry.assessment.label,
            entry.assessment.held_out,
            row["reason"],
            measures.notes if isinstance(measures, Measures) else (),
            entry.visit_number,
        )
        for (entry, measures), row in zip(run.measured, recordings, strict=True)
    ]


def sections(
    run: ThemeRun,
    evaluation: Evaluation | None,
    metrics: Mapping[str, Any],
    statuses: Sequence[cohort_tables.InclusionStatus],
    statistics: dict[str, list[TableOrFigure]],
) -> dict[str, list[TableOrFigure]]:
    """Give the parts in the order of a paper, with what is only exploratory last."""
    who: list[TableOrFigure] = [
        flow_diagram(statuses, run.class_names),
        cohort_tables.inclusion(statuses, run.class_names),
    ]
    if evaluation is None or run.theme_results is None:
        return {"Who was studied": who, **statistics}
    cohort, primary = run.training.cohort, run.primary_result
    labels = cohort.person_labels
    assessments = [run.training.entries[row].assessment for row in cohort.first_rows]
    scores = pd.DataFrame({"mmse": [a.mmse for a in assessments], "moca": [a.moca for a in assessments]})
    people = run.training.traits.take(cohort.first_rows).reset_index(drop=True).join(scores)
    reported = {name: run.results[name] for name in run.model_set.models}
    performance: list[TableOrFigure | None] = [
        model_figures.roc(labels, run.primary_scores, primary.metrics),
        model_figures.performance(
            labels, evaluation.probabilities[cohort.first_rows], primary.metrics, run.class_names
        ),
        model_tables.classifiers(metrics["models"], run.model_set.primary, run.class_names),
        model_tables.families(metrics["families"]),
        model_tables.outcome_models(metrics["models"], metrics["outcomes"]),
        model_tables.test_set(metrics.get("test")),
        model_tables.baselines(metrics["baselines"]),
        model_tables.subgroups(evaluation.subgroups, run.class_names),
        model_tables.other_views(reported),
    ]
    return {
        "Who was studied": [*who, cohort_tables.characteristics(people, labels, run.class_names)],
        "How well it did": [item for item in performance if item],
        **statistics,
        "What drove it, and the paper's tables": run.task.tables_and_figures(run.theme_results),
    }


def cautions(run: ThemeRun, evaluation: Evaluation | None) -> list[str]:
    notes = []
    if run.moca_points:
        notes.append(
            "The labels come from the MoCA, in which this task earns a point. So that the model gets no "
            "credit for that, the point was counted as earned here, and a label can differ from elsewhere."
        )
    elif run.declaration.part_of_moca and run.params.labels.from_score == "moca":
        notes.append(
            "The labels come from the MoCA. If this very trial was part of it, that flatters the result."
        )
    if evaluation and evaluation.outcomes.unfitted:
        names = ", ".join(map(outcome_title, evaluation.outcomes.unfitted))
        notes.append(f"Not predicted, since too few people have a value: {names}.")
    if later := int((~run.training.cohort.at_first_visit).sum()):
        notes.append(
            f"All figures are of each person's first usable visit. {later} later recordings helped to train."
        )
    began_otherwise = {e.recording.participant for e, _ in run.measured if e.ignored and e.visit_number == 1}
    if began_otherwise & set(run.training.participants):
        notes.append(
            "Some people began with a diagnosis in labels.ignore. The model counts them from their first "
            f"visit as {' or '.join(run.class_names)}, and differences and slopes by their first diagnosis."
        )
    if run.splits:
        reasons: dict[str, list[str]] = {}
        unfitted = run.model_set.unfitted
        for name, reason in unfitted.items():
            if not name.endswith("_mmse") or unfitted.get(name.removesuffix("_mmse")) != reason:
                reasons.setdefault(reason.rstrip("."), []).append(model_title(name))
        notes += [f"Not fitted: {', '.join(names)}. Why: {reason}." for reason, names in reasons.items()]
    return notes
