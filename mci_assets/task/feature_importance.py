"""What drives a model's score, for any model that can split it among named measures."""

import numpy as np
import pandas as pd

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting, Learner
from mci_assets.task.tables_and_figures import BASELINE_COLOUR, Figure, new_drawing, to_svg

MOST_SHOWN = 14
COLOURS = 3
MOST_DOTS = 500
"""More would hide each other, and make the report slow to write and to open."""


def shap_figure(
    model: str, title: str, learner: Learner, inputs: pd.DataFrame, cohort: Cohort, seed: int
) -> Figure:
    """Fit on everyone, and show the measures that move the score most."""
    shown = inputs.take(np.sort(np.random.default_rng(seed).permutation(len(inputs))[:MOST_DOTS]))
    shap_values = learner.fit(inputs, cohort, Fitting(seed)).explain(shown)
    assert shap_values is not None
    return draw_shap_values(model, title, shap_values, shown)


def draw_shap_values(model: str, title: str, shap_values: pd.DataFrame, inputs: pd.DataFrame) -> Figure:
    """A person's dots add up to their score, so nothing in the drawing may say which belong together.

    Each measure's dots are sorted on their own, scattered by their place, and coloured only roughly.
    """
    names = list(shap_values.abs().mean().sort_values(kind="stable").index)[-MOST_SHOWN:]
    # A vector, such as Whisper's states, is neither high nor low.
    values = inputs.select_dtypes("number").reindex(columns=names)
    ranks = ((values.rank() - 0.5) / values.count()).fillna(0.5).to_numpy()
    colours, shifts = np.floor(ranks * COLOURS) / (COLOURS - 1), shap_values[names].to_numpy()
    order = np.lexsort((colours, shifts), axis=0)
    colours, shifts = (np.take_along_axis(table, order, 0) for table in (colours, shifts))
    heights = np.arange(len(names)) + np.random.default_rng(0).uniform(-0.25, 0.25, ranks.shape)

    drawing = new_drawing(7, 1.1 + 0.3 * len(names))
    axes = drawing.subplots()
    axes.axvline(0, color=BASELINE_COLOUR, linewidth=0.6)
    dots = axes.scatter(shifts, heights, c=colours, s=12, cmap="viridis", vmin=0, vmax=1, linewidths=0)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="SHAP value (to the right: toward impairment)", ylim=(-0.6, len(names) - 0.4))
    drawing.colorbar(dots, label="Value").set_ticks([0, 1], labels=["low", "high"])
    return Figure(
        f"{model}_shap",
        f"{title}: what drives the score",
        f"One dot per recording{f', of {MOST_DOTS} drawn at random' * (len(inputs) == MOST_DOTS)}, "
        "for the features that count most in the model fitted on everyone. "
        "The colour tells the lowest, middle and highest third of the feature. "
        "It shows what that model uses, even where the model predicts nothing.",
        to_svg(drawing),
    )
