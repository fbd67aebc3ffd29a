"""The fluency models on 100 synthetic people, beside plain scikit-learn pipelines. CPU time, one thread.

python -m benchmarks.sweep [--classifier-forest]
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import GridSearchCV
from sklearn.model_selection import cross_validate as sklearn_cross_validate
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler, minmax_scale
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from benchmarks.timing import print_table, timed
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import split_by_participant
from mci_assets.evaluation.learner import Fitting
from mci_assets.evaluation.validation import cross_validate
from mci_assets.tasks.fluency.models import grid_learners, nested_learners
from mci_assets.tasks.fluency.settings import ModelSettings

SCORES = {"auc": "roc_auc", "accuracy": "accuracy", "sensitivity": "recall", "macro_f1": "f1_macro"}
NESTED_FITS = 20


class BalancedXgboost(XGBClassifier):
    def fit(self, X: np.ndarray, y: np.ndarray) -> "BalancedXgboost":
        return super().fit(X, y, sample_weight=compute_sample_weight("balanced", y))


class ProbabilityForest(ClassifierMixin, BaseEstimator):
    """A regression forest on the labels. A classification forest differs only in how it breaks ties."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "ProbabilityForest":
        self.classes_ = np.unique(y)
        self.forest_ = RandomForestRegressor(max_features="sqrt", random_state=0)
        self.forest_.fit(X, y, compute_sample_weight("balanced", y))
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self.forest_.predict(X) - 0.5

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (self.decision_function(X) > 0).astype(int)


PEERS: dict[str, Callable[[], BaseEstimator]] = {
    "svm": partial(SVC, class_weight="balanced"),
    "random_forest": partial(RandomForestClassifier, class_weight="balanced", random_state=0)
    if "--classifier-forest" in sys.argv
    else ProbabilityForest,
    "xgboost": partial(BalancedXgboost, n_jobs=1),
}


class RankedKBest(SelectKBest):
    """Keeps the best first, as we do: a forest's draws depend on the order of columns."""

    def transform(self, X: np.ndarray) -> np.ndarray:
        return X[:, np.argsort(-self.scores_)[: self.k]]


def plain_pipeline(model: str, count: int) -> Pipeline:
    selection = RankedKBest(lambda values, labels: chi2(minmax_scale(values), labels), k=count)
    return Pipeline([("select", selection), ("scale", StandardScaler()), ("model", PEERS[model]())])


def main() -> None:
    labels = np.repeat([1, 0], [41, 59])
    values = np.random.default_rng(0).normal(size=(100, 14))
    values[:, :3] += 0.6 * labels[:, None]
    inputs, cohort = pd.DataFrame(values).add_prefix("feature_"), Cohort.of(range(100), labels)
    nested = nested_learners(list(inputs.columns), ModelSettings())

    def pairs(folds: int) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(split.train, split.test) for split in split_by_participant(cohort, folds, 0)]

    def our_grid(model: str) -> np.ndarray:
        learners = grid_learners({model: nested[model]}).values()
        means = [cross_validate(learner, inputs, cohort).fold_mean for learner in learners]
        return np.array([[mean[name] for name in SCORES] for mean in means])

    def plain_grid(model: str) -> np.ndarray:
        pipelines = [plain_pipeline(model, count) for count in range(1, 15)]
        runs = [sklearn_cross_validate(p, values, labels, cv=pairs(10), scoring=SCORES) for p in pipelines]
        return np.array([[run[f"test_{name}"].mean() for name in SCORES] for run in runs])

    rows = []
    for model in PEERS:
        plain_pipeline(model, 1).fit(values, labels)  # Neither side pays for imports.
        plain, ours = timed(partial(plain_grid, model)), timed(partial(our_grid, model))
        difference = float(np.abs(plain.value - ours.value).max())
        rows.append([f"{model}, 14 x 10 fits", plain.cpu_s, ours.cpu_s, difference])
    rows.append(
        ["the whole sweep", sum(r[1] for r in rows), sum(r[2] for r in rows), max(r[3] for r in rows)]
    )

    search = GridSearchCV(
        plain_pipeline("svm", 1), {"select__k": range(1, 15)}, scoring="roc_auc", cv=pairs(3)
    )
    plain = timed(lambda: [search.fit(values, labels) for _ in range(NESTED_FITS)])
    ours = timed(lambda: [nested["svm"].fit(inputs, cohort, Fitting()) for _ in range(NESTED_FITS)])
    rows.append(["one nested SVM", plain.cpu_s / NESTED_FITS, ours.cpu_s / NESTED_FITS, "not compared"])
    print_table(
        ["Work", "Plain scikit-learn (CPU s)", "Ours (CPU s)", "Ratio", "Largest difference in a cell"],
        [[work, theirs, own, theirs / own, difference] for work, theirs, own, difference in rows],
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
