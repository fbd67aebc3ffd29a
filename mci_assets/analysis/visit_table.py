"""A theme's measured recordings, as the table of visits that its statistics read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from mci_assets.analysis.sample import Sample
from mci_assets.core.arrays import Ints
from mci_assets.core.cells import folded
from mci_assets.core.recording import Recording
from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.evaluation.statistics.visits import Visits
from mci_assets.study.inputs import PersonVisit
from mci_assets.study.params import Params
from mci_assets.study.tables.headers import heading
from mci_assets.study.tables.labels import code_of
from mci_assets.study.tables.named_columns import named_column
from mci_assets.study.tables.participants import DAYS_PER_YEAR, Assessment
from mci_assets.study.tables.spellings import CATEGORIES
from mci_assets.task.base import Measures


def visits_of(sample: Sample, params: Params, controls: str) -> Visits:
    """Average each visit's recordings. The people are numbered in the order of their ids."""
    rows = rows_by_visit(sample)
    visits = [PersonVisit.of([sample.entries[row] for row in visit]) for visit in rows]
    assessments = [visit.assessment for visit in visits]
    people = np.unique([visit.entries[0].recording.participant for visit in visits], return_inverse=True)[1]
    days = np.array([visit.day.toordinal() if visit.day else np.nan for visit in visits], float)
    forms = [
        form_of((sample.entries[row].recording, sample.measures[row]) for row in visit) for visit in rows
    ]
    visit_of_row = {row: number for number, visit in enumerate(rows) for row in visit}
    measures = sample.inputs.select_dtypes("number").replace([np.inf, -np.inf], np.nan)
    return Visits(
        people.astype(np.int64),
        np.array(_groups(assessments, people, controls), np.str_),
        (days - days[np.searchsorted(people, people)]) / DAYS_PER_YEAR,
        np.array(forms, np.str_),
        *traits_and_confounds(assessments, params),
        measures.groupby(pd.Series(visit_of_row, dtype=int)).mean().dropna(axis=1, how="all"),
        controls,
    )


def _groups(assessments: Sequence[Assessment], people: Ints, controls: str) -> list[str]:
    """All the names for normal cognition are one group, and any other diagnosis is its own.

    The impaired are one group too, unless two of their diagnoses are common enough to be shown apart.
    Otherwise a rare subtype's people would count in the verdict and in no statistic.
    """
    spelt = zip(assessments, one_spelling(assessments), strict=True)
    names = [controls if a.label == 0 else name for a, name in spelt]
    firsts = np.searchsorted(people, people)
    sizes = Counter(names[row] for row in set(firsts) if assessments[row].label == 1)
    if sum(size >= FEWEST_SHOWN for size in sizes.values()) > 1:
        return names
    # A change of diagnosis must stay a change.
    pooled = "/".join(sorted(sizes))
    return [pooled if n in sizes and n == names[first] else n for n, first in zip(names, firsts, strict=True)]


def rows_by_visit(sample: Sample) -> list[list[int]]:
    """Begin each person at their first visit with a diagnosis, if they have one."""
    rows = defaultdict(list)
    diagnosed: dict[str, list[int]] = defaultdict(list)
    for row, entry in enumerate(sample.entries):
        rows[entry.recording.participant, entry.visit_number].append(row)
        diagnosed[entry.recording.participant] += [entry.visit_number] if entry.assessment.group else []
    return [rows[p, number] for p, number in sorted(rows) if number >= min(diagnosed[p], default=0)]


def traits_and_confounds(
    assessments: Sequence[Assessment], params: Params
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give what is always adjusted for, and what is only where it could mislead."""
    traits = traits_of(assessments, params.analysis.adjust)
    confounds = traits_of(assessments, [*CATEGORIES, *params.evaluation.confounds])
    return traits, confounds.drop(columns=list(traits), errors="ignore")


def traits_of(assessments: Sequence[Assessment], names: Iterable[str]) -> pd.DataFrame:
    columns = {name: named_column(assessments, name) for name in map(heading, names)}
    return pd.DataFrame(columns, index=range(len(assessments)))


def form_of(measured: Iterable[tuple[Recording, Measures]]) -> str:
    """Name what a visit asked for, from each recording's language and prompt."""
    asked = ((measures.language, measures.prompt or recording.prompt) for recording, measures in measured)
    return " + ".join(sorted({folded(" ".join(filter(None, parts))) for parts in asked}))


def one_spelling(assessments: Sequence[Assessment]) -> list[str]:
    """Give each diagnosis, or an empty text, with `MCI` and `mci` spelt alike."""
    written = sorted({assessment.diagnosis or "" for assessment in assessments}, reverse=True)
    names = {code_of(name): name for name in written}
    return [names[code_of(assessment.diagnosis or "")] for assessment in assessments]
