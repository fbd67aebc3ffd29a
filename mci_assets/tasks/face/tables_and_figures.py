"""The face paper's ablation tables and its figure of segments, for a study's own data."""

from collections.abc import Mapping, Sequence

import numpy as np

from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.evaluation.validation import ModelResult
from mci_assets.task.table_cells import Cell, estimate
from mci_assets.task.tables_and_figures import (
    MCI_COLOUR,
    NC_COLOUR,
    Figure,
    Table,
    TableOrFigure,
    new_drawing,
    to_svg,
)
from mci_assets.tasks.face.measures.segments import RATE_HZ
from mci_assets.tasks.face.models.ablations import ABLATIONS
from mci_assets.tasks.face.settings import TransformerSettings

COLUMNS = ["Accuracy", "F1", "AUC (95% interval)"]
CAPTION = (
    "People are scored, with the folds pooled. Only the primary model was chosen beforehand: "
    "the best of the rest will look better than it is."
)


def ablation_tables(base: TransformerSettings, results: Mapping[str, ModelResult]) -> list[TableOrFigure]:
    return [
        Table(
            f"table_{ablation.table}",
            f"{ablation.title} (the paper's table {ablation.table})",
            CAPTION,
            [ablation.title, *COLUMNS],
            [
                [heading, *_cells(results[name].metrics if name in results else {})]
                for heading, (name, _) in ablation.variants(base).items()
            ],
        )
        for ablation in ABLATIONS
    ]


def _cells(metrics: Metrics) -> list[Cell]:
    area = estimate(metrics.get("auc"), metrics.get("auc_low"), metrics.get("auc_high"), 2)
    return [metrics.get("accuracy"), metrics.get("f1"), area]


def segments_figure(
    segment_frames: Sequence[Sequence[int]],
    labels: Sequence[int],
    class_names: tuple[str, str],
    shortest: int,
) -> Figure:
    drawing = new_drawing(6, 3.2)
    axes = drawing.subplots()
    for label, colour in enumerate((NC_COLOUR, MCI_COLOUR)):
        # A line per video would give its diagnosis to anyone who has seen that video.
        ends = [
            np.cumsum(frames) / RATE_HZ
            for frames, own in zip(segment_frames, labels, strict=True)
            if own == label
        ]
        reached = (
            [video[turn] for video in ends if len(video) > turn]
            for turn in range(max(map(len, ends), default=0))
        )
        quartiles = [np.percentile(times, [25, 50, 75]) for times in reached if len(times) >= FEWEST_SHOWN]
        early, median, late = np.maximum.accumulate([np.zeros(3), *quartiles]).T
        turns = np.maximum(1, np.arange(len(median)))
        axes.step(median, turns, color=colour, label=class_names[label])
        axes.fill_betweenx(turns, early, late, color=colour, alpha=0.15, linewidth=0)
    axes.set(xlabel="Time on screen (s)", ylabel="Segment number")
    axes.locator_params(axis="y", integer=True)
    axes.legend(frameon=False)
    caption = (
        "Each group's median video, which steps up at each new turn on screen: the shorter the turns, "
        "the steeper. The shade spans the middle half of the videos, "
        f"as far as at least {FEWEST_SHOWN} reach. "
        f"Turns under {shortest / RATE_HZ:g} s are left out."
    )
    return Figure("segments", "Segments through each video (the paper's figure 5)", caption, to_svg(drawing))
