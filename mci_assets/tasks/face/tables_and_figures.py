"""The face paper's ablation tables and its figure of segments, for a study's own data."""

from collections.abc import Mapping, Sequence

import numpy as np

from mci_assets.evaluation.validation import ModelResult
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

FIGURES = {"accuracy": "Accuracy", "f1": "F1", "auc": "AUC", "auc_low": "AUC from", "auc_high": "AUC to"}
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
            [ablation.title, *FIGURES.values()],
            [
                [heading, *(results[name].metrics[figure] if name in results else None for figure in FIGURES)]
                for heading, (name, _) in ablation.variants(base).items()
            ],
        )
        for ablation in ABLATIONS
    ]


def segments_figure(
    segment_frames: Sequence[Sequence[int]],
    labels: Sequence[int],
    class_names: tuple[str, str],
    shortest: int,
) -> Figure:
    drawing = new_drawing(6, 3.2)
    axes = drawing.subplots()
    for label, colour in enumerate((NC_COLOUR, MCI_COLOUR)):
        videos = [list(frames) for frames, own in zip(segment_frames, labels, strict=True) if own == label]
        for number, frames in enumerate(sorted(videos)):
            ends = np.cumsum([0, *frames]) / RATE_HZ
            name = None if number else class_names[label]
            axes.step(ends, [1, *range(1, len(frames) + 1)], color=colour, alpha=0.6, linewidth=1, label=name)
    axes.set(xlabel="Time on screen (s)", ylabel="Segment number")
    axes.locator_params(axis="y", integer=True)
    axes.legend(frameon=False)
    caption = (
        "One line per video, which steps up at each new turn on screen: the shorter the turns, the steeper. "
        f"Turns under {shortest / RATE_HZ:g} s are left out."
    )
    return Figure("segments", "Segments through each video (the paper's figure 5)", caption, to_svg(drawing))
