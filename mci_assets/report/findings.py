"""The headline of a theme or a test set: what was found, what was ruled out, and what could not be."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from mci_assets.core.text import listed
from mci_assets.evaluation.chance import SIGNIFICANCE
from mci_assets.evaluation.settings import FEWEST_PER_CLASS
from mci_assets.report.cohort_tables import InclusionStatus, is_few
from mci_assets.report.statistics_wording import added_value_sentence
from mci_assets.report.wording import VERDICT_TITLES, confound_names

Record = Mapping[str, Any]

MANY_MORE_LOST = 0.15
FEWEST_LOST = 3


def headline(metrics: Record, class_names: tuple[str, str], statuses: Sequence[InclusionStatus]) -> str:
    found = metrics["models"].get(metrics["primary"], {}) | dict(metrics)
    sentences = [finding(found, class_names), *added_value_sentence(metrics)]
    if test := metrics.get("test"):
        said = metrics["unchecked"] if metrics["verdict"] not in ("too_few", "no_signal") else []
        test = test | {"unchecked": [name for name in test["unchecked"] if name not in said]}
        sentences.append(
            f"Outside test: {VERDICT_TITLES[test['verdict']].lower()}. {finding(test, class_names)}"
        )
    return " ".join([*sentences, *_unequal_losses(statuses, class_names)])


def finding(found: Record, class_names: tuple[str, str]) -> str:
    """Put a judgement's record, with the counts of people and the AUC, into words."""
    normal, impaired = class_names
    people = f"{found['participants']} people ({found['impaired']} {impaired}, {found['normal']} {normal})"
    if found["verdict"] == "too_few":
        area = f" (AUC {found['auc']:.2f})" if found.get("auc") is not None and "primary" not in found else ""
        return (
            f"With {people}, there are too few to judge{area}. Each group needs at least {FEWEST_PER_CLASS}."
        )
    p, themes = found["permutation_p"], found["themes_tested"]
    evidence = _area(found, "auc") + ("" if p is None else f"; p = {p:.3f}")
    if found["verdict"] == "no_signal":
        shared = f" With {themes} themes tested, it had to be clear at the {SIGNIFICANCE / themes:.2%} level."
        differing = _with_areas(found, found["confounds"])
        return (
            f"Among {people}, a difference was not shown ({evidence}).{shared * (themes > 1)} "
            f"An AUC as high as {found['auc_high']:.2f} is not ruled out."
        ) + (differing and f" The groups differ in {differing}.")
    shared = f", allowing for {themes} themes" * (themes > 1)
    start = f"Among {people}, the model told the groups apart better than chance{shared} ({evidence})."
    warning = [] if found["verdict"] == "signal" else [f"Do not read it as a sign of {impaired}."]
    return " ".join([start, _against_confounds(found), *warning, *_limits(found)])


def _against_confounds(found: Record) -> str:
    if found["obstacle"] == "age_unknown":
        return (
            f"But age is known for under {FEWEST_PER_CLASS} people in a group, so it may be all that differs."
        )
    at_fault = _with_areas(found, found["at_fault"])
    if found["obstacle"] == "fixes_label":
        return f"But the diagnosis is all but fixed by {at_fault}, so the two cannot be told apart."
    if found["obstacle"] == "negative_control":
        return (
            f"But the groups were recorded differently: they are told apart by {at_fault}, which nothing in "
            "the tables explains. A model can sense a room or a device better than it can be adjusted for."
        )
    alike = f"among people alike in {confound_names(found['adjusted_for']) or 'all that is known'}"
    if found["adjusted_auc"] is not None:
        alike += f" (adjusted {_area(found, 'adjusted_auc')})"
    if found["verdict"] == "signal":
        is_vague = found["adjusted_auc"] is not None and found["adjusted_auc_low"] <= 0.5
        return f"It still did {alike}." + " That interval reaches 0.5, so how well is uncertain." * is_vague
    cause = f"Most of the difference goes with {at_fault}." if at_fault else "No one of these stands out."
    return f"But that was not shown {alike}. {cause}"


def _limits(found: Record) -> Iterator[str]:
    twice, used = found["look_alikes"], found["adjusted_participants"]
    if twice:
        yield (
            f"{twice} people were left out of that check, since they form pairs so alike that each may be "
            "one person under two ids."
        )
    if used and used + twice < found["participants"]:
        yield f"The check used the {used} people whose confounds are known."
    if unchecked := [name for name in found["unchecked"] if name not in found["at_fault"]]:
        yield f"Not known, and so not ruled out: {confound_names(unchecked)}."


def _area(found: Record, name: str) -> str:
    return f"AUC {found[name]:.2f}, 95% interval {found[f'{name}_low']:.2f} to {found[f'{name}_high']:.2f}"


def _with_areas(found: Record, names: Iterable[str]) -> str:
    return listed([f"{confound_names([name])} (AUC {found['confounds'][name]:.2f} alone)" for name in names])


def _unequal_losses(statuses: Sequence[InclusionStatus], class_names: tuple[str, str]) -> Iterator[str]:
    groups = [[bool(status.reason) for status in statuses if status.label == label] for label in (0, 1)]
    shares = [sum(lost) / max(len(lost), 1) for lost in groups]
    worse = int(shares[1] > shares[0])
    if all(groups) and abs(shares[1] - shares[0]) >= MANY_MORE_LOST and sum(groups[worse]) >= FEWEST_LOST:
        more, fewer = (f"{sum(groups[label])} of {len(groups[label])}" for label in (worse, 1 - worse))
        # A group's total, less those who were analysed, would give a count that the flow diagram hides.
        counts = f" ({more}, against {fewer})" * (not any(is_few(sum(lost)) for lost in groups))
        yield (
            f"The {class_names[worse]} group lost many more recordings{counts}, "
            "so those who are left may not be typical of it."
        )
