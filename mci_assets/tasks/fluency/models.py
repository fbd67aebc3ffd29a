"""The paper's three classifiers, nested and on its grid of feature counts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mci_assets.evaluation.boosting import BoostingLearner
from mci_assets.evaluation.forest import ForestLearner
from mci_assets.evaluation.svm import SvmLearner
from mci_assets.evaluation.tabular import TabularLearner
from mci_assets.tasks.fluency.settings import ModelSettings

PRIMARY = "svm"
TITLES = {"svm": "Support vector machine", "random_forest": "Random forest", "xgboost": "XGBoost"}


def nested_learners(columns: Sequence[str], settings: ModelSettings) -> dict[str, TabularLearner]:
    """Give the three models, each choosing its own number of features."""
    names, folds = tuple(columns), settings.inner_folds
    return {
        "svm": SvmLearner(columns=names, inner_folds=folds, c=settings.svm_c),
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
