"""Who was studied, and who was not."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Ints
from mci_assets.evaluation.metrics import auc
from mci_assets.evaluation.small_groups import FEWEST_SHOWN, UNKNOWN, shareable_counts
from mci_assets.task.tables_and_figures import Table

TRAIT_TITLES = {"age": "Age, years", "education": "Education, years", "mmse": "MMSE", "moca": "MoCA"}
HIDDEN = "hidden"
UNMATCHED_AUC = 0.7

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
    listed, trained = "Listed", "Used to train and cross-validate"
    groups: dict[str, list[InclusionStatus]] = defaultdict(list, {listed: list(statuses), trained: []})
    for status in sorted(statuses, key=lambda status: status.reason or ""):
        used = "Held out as the test set" if status.held_out else trained
        groups[f"Excluded: {_in_general(status.reason)}" if status.reason else used].append(status)
    # Everyone listed, less the rows that are shown, would give the diagnoses of a few who are not.
    hidden = {listed} if any(_is_few(groups[title]) for title in groups.keys() - {trained}) else set()
    noted = [(_in_general(note), status) for status in statuses if not status.reason for note in status.notes]
    for note, status in sorted(noted, key=lambda pair: pair[0]):
        groups[f"Used, but: {note}"].append(status)
    hidden |= {title for title in groups.keys() - {trained} if _is_few(groups[title])}
    columns: dict[int | None, str] = {1: class_names[1], 0: class_names[0]}
    if any(status.label is None for status in statuses):
        columns[None] = "Other or no diagnosis"

    def row(title: str, group: Sequence[InclusionStatus]) -> Cells:
        parts = ([status for status in group if status.label == label] for label in columns)
        return [title, *(HIDDEN if title in hidden else _count(part) for part in parts), _count(group)]

    return Table(
        "inclusion",
        "Included and excluded",
        "Recordings, with the number of people in brackets. Losing more from one group can bias the result."
        + f" Diagnoses are hidden where they would tell of under {FEWEST_SHOWN} people." * bool(hidden),
        ["", *columns.values(), "All"],
        [row(title, group) for title, group in groups.items()],
    )


def _count(group: Sequence[InclusionStatus]) -> str:
    return f"{len(group)} ({len({status.participant for status in group})})"


def _is_few(group: Sequence[InclusionStatus]) -> bool:
    return 0 < len({status.participant for status in group}) < FEWEST_SHOWN


def _in_general(reason: str) -> str:
    """Drop one recording's own measurements, so that like reasons are counted together."""
    return re.sub(r"\d+\.\d+|\d{3,}", "…", reason)


def characteristics(people: pd.DataFrame, labels: Ints, class_names: tuple[str, str]) -> Table:
    """Describe the groups. `people` has a row per person."""
    rows: list[Cells] = [["People", int(labels.sum()), int((1 - labels).sum()), None]]
    for trait, values in people.dropna(axis=1, how="all").items():
        rows += (_number_rows if trait in TRAIT_TITLES else _category_rows)(str(trait), values, labels)
    return Table(
        "cohort",
        "The cohort",
        "Mean (SD) or count. The last column is how well that one trait tells the groups apart, "
        "in either direction: near 0.5 they are well matched on it. "
        f"Categories of under {FEWEST_SHOWN} people are merged. Counts under {FEWEST_SHOWN} are hidden, "
        "with any that would give them away.",
        ["", class_names[1], class_names[0], "AUC of this alone"],
        rows,
    )


def _number_rows(trait: str, values: "pd.Series[float]", labels: Ints) -> Iterator[Cells]:
    known = values.notna().to_numpy()
    groups = [values[known & (labels == label)] for label in (1, 0)]
    described = [f"{g.mean():.1f} ({g.std():.1f})" if len(g) >= FEWEST_SHOWN else HIDDEN for g in groups]
    area = None if HIDDEN in described else _auc_alone(labels[known], values[known])
    yield [TRAIT_TITLES[trait], *described, area]
    if not known.all():
        unknown = [int((~known & (labels == label)).sum()) for label in (1, 0)]
        counts = [count if count >= FEWEST_SHOWN else f"under {FEWEST_SHOWN}" for count in unknown]
        yield [f"{TRAIT_TITLES[trait]}: {UNKNOWN}", *counts, None]


def _category_rows(trait: str, values: "pd.Series[str]", labels: Ints) -> Iterator[Cells]:
    categories = values.astype(object).fillna(UNKNOWN).astype(str)
    counts = shareable_counts(categories.tolist(), labels.tolist())
    for name, cells in counts.items():
        members = ~categories.isin(list(counts)) if name is None else categories == name
        area: float | str | None = _auc_alone(labels, members)
        if None in cells and isinstance(area, float):  # The exact figure would give the counts.
            area = f"under {UNMATCHED_AUC}" if area < UNMATCHED_AUC else f"{UNMATCHED_AUC} or more"
        shown: Cells = [HIDDEN if count is None else count for count in cells]
        yield [
            f"{trait.title()}: {_merged_title(categories[members]) if name is None else name}",
            *shown,
            area,
        ]


def _merged_title(categories: "pd.Series[str]") -> str:
    """A rare category's name can itself point to a person."""
    sizes = categories.value_counts()
    return f"{sizes.idxmax()} or other" if sizes.max() >= FEWEST_SHOWN else "other"


def _auc_alone(labels: Ints, scores: "pd.Series[float] | pd.Series[bool]") -> float | None:
    area = auc(labels, np.asarray(scores, np.float64))
    return None if area is None else max(area, 1 - area)
