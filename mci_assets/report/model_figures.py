"""Plots of how models did."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from mci_assets.analysis.summary import ThemeSummary
from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.roc import mean_roc_points
from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.report.wording import BASELINE_TITLES, theme_title, with_interval
from mci_assets.task.tables_and_figures import (
    BASELINE_COLOUR,
    MCI_COLOUR,
    NC_COLOUR,
    Figure,
    new_drawing,
    to_svg,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BASELINE_MARKERS = {"demographics": "s", "recording_conditions": "^", "amount": "D"}
PEOPLE_PER_BIN = 10
MOST_BINS = 8
THEMES_PER_OVERVIEW = 12


def overviews(summaries: Sequence[ThemeSummary]) -> list[Figure]:
    """Draw as many figures as it takes for each to fit a page."""
    modelled = [summary for summary in summaries if summary.metrics["primary"]]
    starts = range(0, len(modelled), THEMES_PER_OVERVIEW)
    return [_overview(modelled[start : start + THEMES_PER_OVERVIEW], n) for n, start in enumerate(starts, 1)]


def _overview(modelled: Sequence[ThemeSummary], number: int) -> Figure:
    drawing = new_drawing(7, 0.9 + 0.6 * len(modelled))
    axes = drawing.subplots()
    axes.axvline(0.5, color="black", linewidth=0.7, linestyle=":")
    primaries = {row: s.metrics["models"][s.metrics["primary"]] for row, s in enumerate(modelled)}
    _intervals(axes, primaries, -0.27, "The model", MCI_COLOUR, "o", 2.2)
    for place, (name, marker) in enumerate(BASELINE_MARKERS.items()):
        results = {
            row: found for row, s in enumerate(modelled) if (found := s.metrics["baselines"].get(name))
        }
        _intervals(axes, results, -0.05 + 0.16 * place, BASELINE_TITLES[name], BASELINE_COLOUR, marker, 0.8)
    for row in range(1, len(modelled)):
        axes.axhline(row - 0.5, color="#d9dee3", linewidth=0.7)
    titles = [textwrap.fill(theme_title(s.task, s.theme), 26, max_lines=3, placeholder="…") for s in modelled]
    axes.set_yticks(range(len(modelled)), titles)
    axes.set(xlim=(0, 1.01), ylim=(len(modelled) - 0.5, -0.5), xlabel="AUC (0.5 is chance, 1 is perfect)")
    drawing.legend(loc="outside upper center", ncols=4, frameon=False, columnspacing=1, handletextpad=0.2)
    caption = (
        "Lines are approximate 95% intervals. Grey marks are simpler explanations, blind to what was said "
        "or shown. Left of the dotted line means no better than chance."
    )
    name, title = "overview", "Each model beside its baselines"
    if number > 1:
        name, title = f"{name}_{number}", f"{title}, part {number}"
    return Figure(name, title, caption, to_svg(drawing))


def roc(labels: Ints, scores: Floats, metrics: Metrics) -> Figure:
    """Draw the primary model. `scores` has a row per repeat."""
    drawing = new_drawing(3.8, 3.7)
    axes = drawing.subplots()
    axes.plot(*np.transpose(mean_roc_points(labels, scores)), color=MCI_COLOUR, linewidth=1.8)
    axes.plot(1 - (metrics["specificity"] or 0.0), metrics["sensitivity"] or 0.0, "ko", markersize=5)
    axes.text(1, 0.02, f"AUC {with_interval(metrics)}", ha="right", va="bottom")
    _unit_square(axes, "", "1 − specificity", "Sensitivity")
    caption = (
        f"The primary model on {len(labels)} people whom it had not seen"
        + f", as a mean over {len(scores)} repeats" * (len(scores) > 1)
        + ". The area under this curve is the AUC, given with its 95% interval. Nearer the top left corner "
        "is better. The dot marks the reported sensitivity and specificity."
    )
    return Figure("roc", "ROC curve", caption, to_svg(drawing))


def performance(
    labels: Ints, probabilities: Floats, metrics: Metrics, class_names: tuple[str, str]
) -> Figure:
    drawing = new_drawing(6.4, 3)
    calibration, confusion = drawing.subplots(1, 2)
    _calibration(calibration, labels, probabilities, class_names[1])
    _confusion(confusion, labels, metrics, class_names)
    caption = (
        "The primary model. Left: on the diagonal, a stated probability can be taken at its word. "
        "Right: people, as a mean over repeats."
    )
    return Figure("performance", "Calibration and calls", caption, to_svg(drawing))


def _intervals(
    axes: "Axes",
    results: dict[int, Metrics],
    offset: float,
    label: str,
    colour: str,
    marker: str,
    width: float,
) -> None:
    if results:
        area, low, high = np.array([[m["auc"], m["auc_low"], m["auc_high"]] for m in results.values()]).T
        rows = np.array(list(results)) + offset
        axes.hlines(rows, low, high, color=colour, linewidth=width)
        axes.plot(area, rows, marker, color=colour, markersize=3 + 2 * width, label=label)


def _calibration(axes: "Axes", labels: Ints, probabilities: Floats, impaired: str) -> None:
    bins = np.array_split(
        np.argsort(probabilities), int(np.clip(len(labels) // PEOPLE_PER_BIN, 2, MOST_BINS))
    )
    # People of equal probability share their labels, or a bin's edge would part them in order of id.
    tie = np.unique(probabilities, return_inverse=True)[1]
    shares = (np.bincount(tie, labels) / np.bincount(tie))[tie]
    bins = [b for b in bins if len(b) >= FEWEST_SHOWN]
    axes.plot(
        [probabilities[b].mean() for b in bins], [shares[b].mean() for b in bins], "o-", color=NC_COLOUR
    )
    _unit_square(axes, "Calibration", f"Stated probability of {impaired}", f"Share who had {impaired}")


def _confusion(axes: "Axes", labels: Ints, metrics: Metrics, class_names: tuple[str, str]) -> None:
    sensitivity, specificity = metrics["sensitivity"] or 0.0, metrics["specificity"] or 0.0
    shares = np.array([[sensitivity, 1 - sensitivity], [1 - specificity, specificity]])
    people = shares * np.bincount(labels)[::-1, None]
    axes.pcolormesh([-0.5, 0.5, 1.5], [-0.5, 0.5, 1.5], shares, cmap="Blues", vmin=0, vmax=1.6)
    for (row, column), count in np.ndenumerate(people):
        axes.text(column, row, f"{round(count, 1):g}", ha="center", va="center", fontsize=13)
    axes.set_xticks([0, 1], class_names[::-1])
    axes.set_yticks([0, 1], class_names[::-1])
    axes.set(
        title="Right and wrong calls", xlabel="The model said", ylabel="Diagnosis", ylim=(1.5, -0.5), aspect=1
    )


def _unit_square(axes: "Axes", title: str, x: str, y: str) -> None:
    axes.plot([0, 1], [0, 1], ":", color=BASELINE_COLOUR, linewidth=0.8)
    axes.set(title=title, xlabel=x, ylabel=y, xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect=1)
