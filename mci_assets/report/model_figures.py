"""Plots of how models did."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from mci_assets.analysis.summary import ThemeSummary
from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.metrics import Metrics, roc_points
from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.report.wording import BASELINE_TITLES, TASK_TITLES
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


def overview(summaries: Sequence[ThemeSummary]) -> Figure | None:
    modelled = [summary for summary in summaries if summary.metrics["primary"]]
    if not modelled:
        return None
    drawing = new_drawing(8, 1.0 + 0.75 * len(modelled))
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
    axes.set_yticks(range(len(modelled)), [f"{TASK_TITLES[s.task]}: {s.theme}" for s in modelled])
    axes.set(xlim=(0, 1.01), ylim=(len(modelled) - 0.5, -0.5), xlabel="AUC (0.5 is chance, 1 is perfect)")
    drawing.legend(loc="outside upper center", ncols=4, frameon=False)
    caption = (
        "Lines are approximate 95% intervals. Grey marks are simpler explanations, blind to what was said "
        "or shown. Left of the dotted line means no better than chance."
    )
    return Figure("overview", "Each model beside its baselines", caption, to_svg(drawing))


def performance(
    labels: Ints, scores: Floats, probabilities: Floats, metrics: Metrics, class_names: tuple[str, str]
) -> Figure:
    """Draw the primary model. `scores` has a row per repeat."""
    drawing = new_drawing(9, 3)
    roc, calibration, confusion = drawing.subplots(1, 3)
    _roc(roc, labels, scores)
    _calibration(calibration, labels, probabilities, class_names[1])
    _confusion(confusion, labels, metrics, class_names)
    caption = (
        "Left: nearer the top left corner is better, with a line per repeat. Middle: on the diagonal, "
        "a stated probability can be taken at its word. Right: people, as a mean over repeats."
    )
    return Figure("performance", "The primary model", caption, to_svg(drawing))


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


def _roc(axes: "Axes", labels: Ints, scores: Floats) -> None:
    for repeat in scores:
        axes.plot(
            *np.transpose(roc_points(labels, repeat)), color=MCI_COLOUR, alpha=max(0.4, 1 / len(scores))
        )
    _unit_square(axes, "ROC curve", "1 − specificity", "Sensitivity")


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
