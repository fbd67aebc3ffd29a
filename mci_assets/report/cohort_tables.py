"""Who was studied, and who was not."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Ints
from mci_assets.evaluation.metrics import auc
from mci_assets.task.tables_and_figures import Table

TRAIT_TITLES = {"age": "Age, years", "education": "Education, years", "mmse": "MMSE", "moca": "MoCA"}

Cells = list[str | int | float | None]


@dataclass(frozen=True)
class InclusionStatus:
    """What became of one recording."""

    participant: str
    label: int | None
    held_out: bool
    reason: str | None
    notes: Sequence[str]


def inclusion(statuses: Sequence[InclusionStatus], class_names: tuple[str, str]) -> Table:
    groups: dict[str, list[InclusionStatus]] = defaultdict(
        list, {"Listed": list(statuses), "Used to train and cross-validate": []}
    )
    for status in sorted(statuses, key=lambda status: status.reason or ""):
        used = "Held out as the test set" if status.held_out else "Used to train and cross-validate"
        groups[f"Excluded: {_in_general(status.reason)}" if status.reason else used].append(status)
    for status in (status for status in statuses if not status.reason):
        for note in status.notes:
            groups[f"Used, but: {_in_general(note)}"].append(status)
    columns: dict[int | None, str] = {1: class_names[1], 0: class_names[0]}
    if any(status.label is None for status in statuses):
        columns[None] = "Other or no diagnosis"

    def count(group: Sequence[InclusionStatus], label: int | None) -> str:
        people = [status.participant for status in group if status.label == label]
        return f"{len(people)} ({len(set(people))})"

    return Table(
        "inclusion",
        "Included and excluded",
        "Recordings, with the number of people in brackets. Losing more from one group can bias the result.",
        ["", *columns.values()],
        [[title, *(count(group, label) for label in columns)] for title, group in groups.items()],
    )


def _in_general(reason: str) -> str:
    """Drop one recording's own measurements, so that like reasons are counted together."""
    return re.sub(r"\d+\.\d+|\d{3,}", "…", reason)


def characteristics(people: pd.DataFrame, labels: Ints, class_names: tuple[str, str]) -> Table:
    """Describe the groups. `people` has a row per person."""
    rows: list[Cells] = [["People", int(labels.sum()), int((1 - labels).sum()), None]]
    for trait, values in people.dropna(axis=1, how="all").items():
        rows += _trait_rows(str(trait), values, labels)
    return Table(
        "cohort",
        "The cohort",
        "Mean (SD) or count. The last column is how well that one trait tells the groups apart, "
        "in either direction: near 0.5 they are well matched on it.",
        ["", class_names[1], class_names[0], "AUC of this alone"],
        rows,
    )


def _trait_rows(trait: str, values: "pd.Series[float]", labels: Ints) -> Iterator[Cells]:
    known = values.notna().to_numpy()
    groups = [values[known & (labels == label)] for label in (1, 0)]

    def alone(scores: "pd.Series[float] | pd.Series[bool]") -> float | None:
        area = auc(labels[known], np.asarray(scores, np.float64)[known])
        return None if area is None else max(area, 1 - area)

    if trait in TRAIT_TITLES:
        described = [
            f"{group.mean():.1f} ({group.std():.1f})" if len(group) > 1 else None for group in groups
        ]
        yield [TRAIT_TITLES[trait], *described, alone(values)]
    else:
        for value in sorted(values.dropna().unique()):
            yield [
                f"{trait.title()}: {value}",
                *(int((group == value).sum()) for group in groups),
                alone(values == value),
            ]
    if not known.all():
        unknown = [int((~known & (labels == label)).sum()) for label in (1, 0)]
        yield [f"{TRAIT_TITLES.get(trait, trait.title())}: unknown", *unknown, None]
