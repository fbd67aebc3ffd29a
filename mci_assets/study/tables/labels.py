"""From a diagnosis or a score to one of the two classes."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Literal

from mci_assets.core import cells
from mci_assets.study.settings import LabelSettings

Group = Literal["positive", "negative", "ignore"]
GROUPS: tuple[Group, ...] = ("positive", "negative", "ignore")
SCORE_NAMES = {"moca": "MoCA", "mmse": "MMSE"}


def group_named(diagnosis: str, labels: LabelSettings) -> Group | None:
    return _groups_by_name(labels).get(code_of(diagnosis))


def read_diagnosis(cell: str, labels: LabelSettings) -> str | None:
    """Give a diagnosis as it is written, or None for a mark such as NA. "None" could mean healthy."""
    if group_named(cell, labels) or labels.from_score:
        return cell
    if cell.casefold() in cells.UNKNOWN - {"none"}:
        return None
    raise ValueError(
        "is not a known label. List it under `labels.positive`, `labels.negative` or "
        "`labels.ignore` in params.yaml"
    )


def classify(values: Mapping[str, Any], labels: LabelSettings, moca_point: float = 1) -> dict[str, Any]:
    """Give a row's group if it has one, and for a group by score the diagnosis that names it.

    A model must not be credited with the point that its own task earns in the MoCA. Given that `moca_point`,
    the group is the one that the person would have had with the point.
    """
    named = group_named(values.get("diagnosis", ""), labels)
    if labels.from_score is None or named == "ignore":
        return {"group": named} if named else {}
    if labels.from_score not in values:
        return {}
    score = SCORE_NAMES[labels.from_score]
    if values[labels.from_score] + 1 - moca_point < labels.below:
        return {"group": "positive", "diagnosis": f"{score} under {labels.below:g}"}
    return {"group": "negative", "diagnosis": f"{score} {labels.below:g} or more"}


@cache
def _groups_by_name(labels: LabelSettings) -> dict[str | float, Group]:
    return {code_of(name): group for group in GROUPS for name in getattr(labels, group)}


def code_of(diagnosis: str) -> str | float:
    """The codes 1, 1.0 and 1,0 are one code."""
    try:
        return cells.number(-1e9, 1e9)(diagnosis)
    except ValueError:
        return cells.folded(diagnosis).removesuffix(".")
