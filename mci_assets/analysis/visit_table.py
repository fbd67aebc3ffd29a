"""A theme's measured recordings, as the table of visits that its statistics read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np
import pandas as pd

from mci_assets.analysis.sample import Sample
from mci_assets.core.cells import folded
from mci_assets.core.recording import Recording
from mci_assets.evaluation.statistics.visits import Visits
from mci_assets.study.headers import heading
from mci_assets.study.inputs import Entry
from mci_assets.study.labels import code_of
from mci_assets.study.named_columns import named_column
from mci_assets.study.participants import DAYS_PER_YEAR, Assessment
from mci_assets.task.base import Measures


def visits_of(sample: Sample, adjust: Sequence[str], controls: str) -> Visits:
    """Average each visit's recordings. The people are numbered in the order of their ids."""
    rows = rows_by_visit(sample)
    entries = [[sample.entries[row] for row in visit] for visit in rows]
    assessments = [visit[0].assessment for visit in entries]
    people = np.unique([visit[0].recording.participant for visit in entries], return_inverse=True)[1]
    days = np.array([day.toordinal() if (day := day_of(visit)) else np.nan for visit in entries], float)
    forms = [
        form_of((sample.entries[row].recording, sample.measures[row]) for row in visit) for visit in rows
    ]
    visit_of_row = {row: number for number, visit in enumerate(rows) for row in visit}
    measures = sample.inputs.select_dtypes("number").replace([np.inf, -np.inf], np.nan)
    traits = {name: named_column(assessments, name) for name in map(heading, adjust)}
    return Visits(
        people.astype(np.int64),
        np.array(_group_names(assessments, controls), np.str_),
        (days - days[np.searchsorted(people, people)]) / DAYS_PER_YEAR,
        np.array(forms, np.str_),
        pd.DataFrame(traits, index=range(len(rows))),
        measures.groupby(visit_of_row).mean().dropna(axis=1, how="all"),
        controls,
    )


def rows_by_visit(sample: Sample) -> list[list[int]]:
    rows = defaultdict(list)
    for row, entry in enumerate(sample.entries):
        rows[entry.recording.participant, entry.visit_number].append(row)
    return [rows[visit] for visit in sorted(rows)]


def day_of(visit: Sequence[Entry]) -> date | None:
    """Date a visit by its recordings, or else by its assessment."""
    days = [entry.recording.recorded_on for entry in visit]
    return min(filter(None, days), default=visit[0].assessment.assessed_on)


def form_of(measured: Iterable[tuple[Recording, Measures]]) -> str:
    """Name what a visit asked for, from each recording's language and prompt."""
    asked = ((measures.language, measures.prompt or recording.prompt) for recording, measures in measured)
    return " + ".join(sorted({folded(" ".join(filter(None, parts))) for parts in asked}))


def _group_names(assessments: Sequence[Assessment], controls: str) -> list[str]:
    """All the names for normal cognition are one group. Any other diagnosis is its own, spelt one way."""
    written = sorted({assessment.diagnosis or "" for assessment in assessments}, reverse=True)
    names = {code_of(name): name for name in written}
    return [controls if a.label == 0 else names[code_of(a.diagnosis or "")] for a in assessments]
