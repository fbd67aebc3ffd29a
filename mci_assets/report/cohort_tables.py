"""Who was studied, and who was not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Ints
from mci_assets.evaluation.metrics import auc
from mci_assets.evaluation.small_groups import FEWEST_SHOWN, UNKNOWN, shareable_counts
from mci_assets.task.table_cells import HIDDEN, Cell, Numbers, count_and_percent, mean_and_sd
from mci_assets.task.tables_and_figures import Table

TRAIT_TITLES = {"age": "Age, years", "education": "Education, years", "mmse": "MMSE", "moca": "MoCA"}
TRAINED = "Used to train and cross-validate"
FEW = Numbers(f"under {FEWEST_SHOWN}")
UNMATCHED_AUC = 0.7

Cells = list[Cell]


@dataclass(frozen=True)
class InclusionStatus:
    """What became of one recording."""

    participant: str
    label: int | None
    held_out: bool
    reason: str | None
    notes: Sequence[str]
    visit_number: int = 1


Group = Sequence[InclusionStatus]


@dataclass(frozen=True)
class Flow:
    """Each person by their first usable recording, or by their first if none is usable."""

    trained: list[InclusionStatus]
    held_out: list[InclusionStatus]
    left_out: dict[str, list[InclusionStatus]]
    """By reason."""

    @classmethod
    def of(cls, statuses: Sequence[InclusionStatus]) -> "Flow":
        flow = cls([], [], {})
        for status in _firsts(statuses).values():
            if status.reason:
                flow.left_out.setdefault(_in_general(status.reason), []).append(status)
            else:
                (flow.held_out if status.held_out else flow.trained).append(status)
        return flow


def _firsts(statuses: Group) -> dict[str, InclusionStatus]:
    people: dict[str, InclusionStatus] = {}
    for status in sorted(statuses, key=lambda status: (bool(status.reason), status.visit_number)):
        people.setdefault(status.participant, status)
    return people


def is_few(count: int) -> bool:
    return 0 < count < FEWEST_SHOWN


def inclusion(statuses: Sequence[InclusionStatus], class_names: tuple[str, str]) -> Table:
    # By the diagnosis at each visit, the counts would tell of the few who converted, and all be hidden.
    firsts = _firsts(statuses)
    has_changed = any(status.label != firsts[status.participant].label for status in statuses)
    statuses = [replace(status, label=firsts[status.participant].label) for status in statuses]
    groups: dict[str, list[InclusionStatus]] = defaultdict(list, {TRAINED: []})
    for status in sorted(statuses, key=lambda status: status.reason or ""):
        used = "Held out as the test set" if status.held_out else TRAINED
        groups[f"Excluded: {_in_general(status.reason)}" if status.reason else used].append(status)
    columns: dict[int | None, str] = {1: class_names[1], 0: class_names[0]}
    if any(status.label is None for status in statuses):
        columns[None] = "Other or no diagnosis"

    def row(title: str, group: Group, others: Sequence[Group]) -> Cells:
        """Hide what would tell of a few people in any of `others`."""
        parts = [_count([status for status in group if status.label == label]) for label in columns]
        if any(is_few(n) for other in others for n in _by_label(other).values()):
            parts = [HIDDEN] * len(parts)
        if any(is_few(_people(other)) for other in others):
            return [title, *parts, FEW if is_few(_people(group)) else HIDDEN]
        return [title, *parts, _count(group)]

    # Everyone listed, less the rows that are shown, would give those that are not.
    lost = [*Flow.of(statuses).left_out.values(), *(groups[t] for t in groups if t != TRAINED)]
    noted = [(_in_general(note), status) for status in statuses if not status.reason for note in status.notes]
    for note, status in sorted(noted, key=lambda pair: pair[0]):
        groups[f"Used, but: {note}"].append(status)
    rows = [row("Listed", statuses, lost)]
    rows += [row(title, group, [] if title == TRAINED else [group]) for title, group in groups.items()]
    caption = (
        "Recordings, with the number of people in brackets. Losing more from one group can bias the result."
    )
    if has_changed:
        caption += " A person whose diagnosis changed stands under that of their first usable visit."
    if any(HIDDEN in cells for cells in rows):
        caption += f" Counts of under {FEWEST_SHOWN} people are hidden, with any that would give them away."
    return Table("inclusion", "Included and excluded", caption, ["Status", *columns.values(), "All"], rows)


def _count(group: Group) -> Numbers:
    return Numbers(f"{len(group)} ({_people(group)})", {"recordings": len(group), "people": _people(group)})


def _people(group: Group) -> int:
    return len({status.participant for status in group})


def _by_label(group: Group) -> Counter[int | None]:
    return Counter(label for _, label in {(status.participant, status.label) for status in group})


def _in_general(reason: str) -> str:
    """Drop one recording's own measurements, so that like reasons are counted together."""
    return re.sub(r"\d+\.\d+|\d{3,}", "…", re.sub(r": \d+(?=\.(?: |$))", "", reason))


def characteristics(people: pd.DataFrame, labels: Ints, class_names: tuple[str, str]) -> Table:
    """Describe the groups. `people` has a row per person."""
    sizes = [count_and_percent(size, len(labels)) for size in _sizes(labels)]
    rows: list[Cells] = [["People", *sizes, None]]
    for trait, values in people.dropna(axis=1, how="all").items():
        rows += (_number_rows if trait in TRAIT_TITLES else _category_rows)(str(trait), values, labels)
    return Table(
        "cohort",
        "The cohort",
        "Mean ± SD, or count (percent), at the first usable visit. "
        "The last column is how well that one trait tells the groups apart, "
        "in either direction: near 0.5 they are well matched on it. "
        f"Categories of under {FEWEST_SHOWN} people are merged. Counts under {FEWEST_SHOWN} are hidden, "
        "with any that would give them away.",
        ["Trait", class_names[1], class_names[0], "All", "AUC of this alone"],
        rows,
    )


def _number_rows(trait: str, values: "pd.Series[float]", labels: Ints) -> Iterator[Cells]:
    known = values.notna().to_numpy()
    groups = [values[known & (labels == label)] for label in (1, 0)]
    described = [mean_and_sd(g.mean(), g.std(), 1) if len(g) >= FEWEST_SHOWN else HIDDEN for g in groups]
    if HIDDEN in described:  # The mean of all would give the hidden one.
        yield [TRAIT_TITLES[trait], *described, HIDDEN, None]
    else:
        overall = mean_and_sd(values.mean(), values.std(), 1)
        yield [TRAIT_TITLES[trait], *described, overall, _auc_alone(labels[known], values[known])]
    if not known.all():
        unknown = [int((~known & (labels == label)).sum()) for label in (1, 0)]
        counts = [count if count >= FEWEST_SHOWN else None for count in unknown]
        yield [f"{TRAIT_TITLES[trait]}: {UNKNOWN}", *_shares(counts, labels, FEW), None]


def _category_rows(trait: str, values: "pd.Series[str]", labels: Ints) -> Iterator[Cells]:
    categories = values.astype(object).fillna(UNKNOWN).astype(str)
    counts = shareable_counts(categories.tolist(), labels.tolist())
    for name, cells in counts.items():
        members = ~categories.isin(list(counts)) if name is None else categories == name
        area: Cell = _auc_alone(labels, members)
        if None in cells and isinstance(area, float):  # The exact figure would give the counts.
            area = Numbers(f"under {UNMATCHED_AUC}" if area < UNMATCHED_AUC else f"{UNMATCHED_AUC} or more")
        title = _merged_title(categories[members]) if name is None else name
        yield [f"{trait.title()}: {title}", *_shares(cells, labels, HIDDEN), area]


def _shares(counts: Sequence[int | None], labels: Ints, hidden: Numbers) -> Cells:
    """Give each group's count, and their total unless it would give away one that is hidden."""
    *sizes, everyone = _sizes(labels)
    cells: Cells = [
        hidden if count is None else count_and_percent(count, size)
        for count, size in zip(counts, sizes, strict=True)
    ]
    return [*cells, HIDDEN if None in counts else count_and_percent(sum(filter(None, counts)), everyone)]


def _sizes(labels: Ints) -> list[int]:
    return [int(labels.sum()), int((1 - labels).sum()), len(labels)]


def _merged_title(categories: "pd.Series[str]") -> str:
    """A rare category's name can itself point to a person."""
    sizes = categories.value_counts()
    return f"{sizes.idxmax()} or other" if sizes.max() >= FEWEST_SHOWN else "other"


def _auc_alone(labels: Ints, scores: "pd.Series[float] | pd.Series[bool]") -> float | None:
    area = auc(labels, np.asarray(scores, np.float64))
    return None if area is None else max(area, 1 - area)
