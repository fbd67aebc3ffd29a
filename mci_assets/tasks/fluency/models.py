"""The default model, and the paper's three classifiers, nested and on its grid of feature counts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from mci_assets.evaluation.boosting import BoostingLearner
from mci_assets.evaluation.families import Family, FamilyLearner
from mci_assets.evaluation.forest import ForestLearner
from mci_assets.evaluation.svm import MOST_ROWS_TO_REPEAT, SvmLearner
from mci_assets.evaluation.tabular import TabularLearner
from mci_assets.tasks.fluency.dictionary import INTERVALS, TOTALS, WORD_TIME_FEATURES
from mci_assets.tasks.fluency.settings import ModelSettings

DEFAULT, DEFAULT_TITLE = "families", "Counts, order and timing"
TITLES = {"svm": "Support vector machine", "random_forest": "Random forest", "xgboost": "XGBoost"}

SILENCES = (
    "total_silence_s",
    "mean_silence_s",
    "q1_silence_s",
    "q2_silence_s",
    "silence_before_first_word_s",
)
SPEECH = ("total_voiced_s", "voiced_segment_count")
FAMILIES = {
    "counts": ("word_count", "repeat_count", "intrusion_count"),
    "order": tuple(TOTALS),
    "timing": (*SILENCES, *SPEECH, *WORD_TIME_FEATURES),
}
# The order of words enters as totals and not as means, since a new word can only add to a total.
# Under these signs, then, a further word never raises a typed list's risk, and a repeat never lowers it.
WORSE_IF_LOW = ("word_count", *TOTALS, *INTERVALS, *SPEECH)
WORSE_IF_HIGH = ("repeat_count", "intrusion_count", *SILENCES)


def family_learner(defined: Collection[str]) -> FamilyLearner:
    families = (
        Family(name=name, columns=columns, worse_if_low=WORSE_IF_LOW, worse_if_high=WORSE_IF_HIGH)
        for name, measures in FAMILIES.items()
        if (columns := tuple(measure for measure in measures if measure in defined))
    )
    return FamilyLearner(families=tuple(families))


def nested_learners(
    columns: Sequence[str], settings: ModelSettings, rows: int = 0
) -> dict[str, TabularLearner]:
    """Give the three models, each choosing its own number of features."""
    names, folds = tuple(columns), settings.inner_folds
    return {
        "svm": SvmLearner(
            columns=names, inner_folds=folds, c=settings.svm_c, repeated=rows <= MOST_ROWS_TO_REPEAT
        ),
        "random_forest": ForestLearner(columns=names, inner_folds=folds, trees=settings.trees),
        "xgboost": BoostingLearner(columns=names, inner_folds=folds, trees=settings.trees),
    }


def grid_learners(nested: Mapping[str, TabularLearner]) -> dict[str, TabularLearner]:
    """Give each model at every number of features."""
    return {
        grid_name(name, count): replace(learner, feature_count=count)
        for name, learner in nested.items()
        for count in range(1, len(learner.columns) + 1)
    }


def grid_name(model: str, feature_count: int) -> str:
    return f"{model}_top_{feature_count}"
