"""Gradient-boosted trees, with XGBoost's defaults."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mci_assets.core.arrays import Floats
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.forest import EnsembleLearner
from mci_assets.evaluation.tabular import Classifier

if TYPE_CHECKING:
    from xgboost import Booster

BOOSTER = "xgboost.ubj"
THREADS = 1  # On a table this small, more threads only wait for each other.


def why_xgboost_is_unusable() -> str | None:
    """XGBoost's wheel for macOS links to an OpenMP library that it does not bring."""
    try:
        import_module("xgboost")
    except ValueError:  # Its XGBoostError, which cannot be imported either.
        return "XGBoost's library could not be loaded. On a Mac, `brew install libomp` adds what it lacks"
    return None


@dataclass(frozen=True, kw_only=True)
class BoostingLearner(EnsembleLearner):
    id = "BoostingLearner"

    def fit_classifier(self, features: Floats, cohort: Cohort, seed: int) -> "BoostedTrees":
        import xgboost

        table = xgboost.DMatrix(features, cohort.labels, weight=cohort.balanced_weights(), nthread=THREADS)
        options = {"objective": "binary:logistic", "nthread": THREADS, "seed": seed}
        return BoostedTrees(xgboost.train(options, table, self.trees, verbose_eval=False))

    def load_classifier(self, folder: Path) -> "BoostedTrees":
        import xgboost

        return BoostedTrees(xgboost.Booster({"nthread": THREADS}, model_file=folder / BOOSTER))


@dataclass(frozen=True, eq=False)
class BoostedTrees(Classifier):
    booster: "Booster"

    def margins(self, features: Floats) -> Floats:
        return np.asarray(self.booster.inplace_predict(features, predict_type="margin"), np.float64)

    def shap_values(self, features: Floats) -> Floats:
        import xgboost

        with_constant = self.booster.predict(xgboost.DMatrix(features, nthread=THREADS), pred_contribs=True)
        return np.asarray(with_constant[:, :-1], np.float64)

    def save(self, folder: Path) -> None:
        self.booster.save_model(folder / BOOSTER)
