"""The fluency paper's tables and figures. They hold measures, never words or ids."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from mci_assets.core.arrays import Floats
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.evaluation.validation import ModelResult
from mci_assets.task.table_cells import Cell, mean_and_sd
from mci_assets.task.tables_and_figures import (
    BASELINE_COLOUR,
    MCI_COLOUR,
    NC_COLOUR,
    Figure,
    Table,
    new_drawing,
    to_svg,
)

GRID_METRICS = {
    "accuracy": "Accuracy",
    "f1": "F1",
    "macro_f1": "Macro F1",
    "precision": "Precision",
    "sensitivity": "Recall",
    "specificity": "Specificity",
    "auc": "AUC",
}


def grid_table(model: str, title: str, by_count: Sequence[ModelResult]) -> Table:
    return Table(
        f"{model}_by_feature_count",
        f"{title}, by number of features",
        "Mean ± SD over folds. Exploratory: the best row was picked after seeing the test folds, "
        "so it overstates what new people would give.",
        ["Features", *GRID_METRICS.values()],
        [
            [count, *(mean_and_sd(result.fold_mean[m], result.fold_sd[m]) for m in GRID_METRICS)]
            for count, result in enumerate(by_count, 1)
        ],
    )


def chi_square_ranking(scores: Mapping[str, float]) -> list[Table | Figure]:
    """Show the features that vary, given in order of falling chi-square."""
    drawing = new_drawing(7, 0.9 + 0.25 * len(scores))
    axes = drawing.subplots()
    axes.barh(list(scores), list(scores.values()), color=BASELINE_COLOUR)
    axes.invert_yaxis()
    axes.set(xlabel="Chi-square")
    caption = (
        "On everyone, after min-max scaling; the models rank afresh inside each fold. "
        "The statistic orders the features. It is no test, since scaled measures are not counts."
    )
    rows: list[list[Cell]] = [[name, score] for name, score in scores.items()]
    return [
        Figure("chi_square", "Features by chi-square", caption, to_svg(drawing)),
        Table("chi_square_ranking", "Chi-square ranking", caption, ["Feature", "Chi-square"], rows),
    ]


def distribution_figure(features: pd.DataFrame, cohort: Cohort, class_names: tuple[str, str]) -> Figure:
    people = features[cohort.at_first_visit].groupby(cohort.person_of_row[cohort.at_first_visit]).mean()
    labels = cohort.person_labels
    across = min(4, len(people.columns))
    down = math.ceil(len(people.columns) / across)
    drawing = new_drawing(2.2 * across, 1.7 * down)
    for place, name in enumerate(people.columns, 1):
        axes = drawing.add_subplot(down, across, place)
        groups: list[Floats] = [people.loc[labels == label, name].dropna().to_numpy() for label in (0, 1)]
        parts = axes.boxplot(
            [group if len(group) >= FEWEST_SHOWN else group[:0] for group in groups],
            tick_labels=list(class_names),
            widths=0.6,
            showmeans=True,
            patch_artist=True,
            medianprops={"color": "black"},
            meanprops={"markerfacecolor": "white", "markeredgecolor": "black", "markersize": 5},
            # An outlier, or the end of a whisker, would be one person's value beside their diagnosis.
            showfliers=False,
            whis=(25, 75),
            showcaps=False,
        )
        for box, colour in zip(parts["boxes"], (NC_COLOUR, MCI_COLOUR), strict=True):
            box.set_facecolor(colour)
        axes.set_title(name, fontsize=8)
        axes.locator_params("y", nbins=4)
    return Figure(
        "feature_distributions",
        "Features by group",
        "One value per person, at the first visit. "
        "Boxes span the middle half; lines are medians and triangles are means. "
        f"Extremes, and groups of under {FEWEST_SHOWN}, are left out, since they could tell who someone is.",
        to_svg(drawing),
    )
