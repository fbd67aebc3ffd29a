"""Ridge-penalised linear models: logistic for the diagnosis, least squares for an outcome."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file

from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting, Learner, Model, Prediction
from mci_assets.evaluation.ridge import NO_ROWS, ridge_without
from mci_assets.evaluation.scaling import Scaler, numbers

WEIGHTS = "linear.safetensors"


def logistic_regression(
    design: Floats, targets: Floats | Ints, row_weights: Floats, penalty: float
) -> tuple[Floats, Floats]:
    """Give scikit-learn's weights and intercept, without the overhead that thousands of refits would pay."""
    from scipy.optimize import fmin_l_bfgs_b
    from scipy.special import expit

    def loss_and_gradient(guess: Floats) -> tuple[float, Floats]:
        weights = guess[:-1]
        scores = design @ weights + guess[-1]
        errors = row_weights * (expit(scores) - targets)
        loss = row_weights @ (np.logaddexp(0, scores) - targets * scores) + penalty / 2 * weights @ weights
        return float(loss), np.append(errors @ design + penalty * weights, errors.sum())

    best = fmin_l_bfgs_b(loss_and_gradient, np.zeros(design.shape[1] + 1), pgtol=1e-5 * row_weights.sum())[0]
    return best[:-1], best[-1:]


@dataclass(frozen=True, kw_only=True)
class LinearLearner(Learner):
    """Named measures, and optionally a column of vectors that together weigh as much as the measures."""

    id = "LinearLearner"

    columns: tuple[str, ...]
    vector_column: str | None = None
    penalty: float = 1.0

    @property
    def cheap(self) -> bool:
        return True

    def fit(self, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> "LinearModel":
        values = self.matrix(inputs)
        scaler = Scaler.fit(values)
        emphasis = np.ones(values.shape[1])
        if vector_size := len(emphasis) - len(self.columns):
            emphasis[-vector_size:] = np.sqrt(max(len(self.columns), 1) / vector_size)
        weights, intercept = self._solve(scaler(values) * emphasis, cohort)
        return LinearModel(self, scaler, weights * emphasis, intercept)

    def _solve(self, design: Floats, cohort: Cohort) -> tuple[Floats, Floats]:
        if self.target == "diagnosis":
            return logistic_regression(design, cohort.labels, cohort.balanced_weights(), self.penalty)
        weights = cohort.person_weights()
        centre, mean = (np.average(values, axis=0, weights=weights) for values in (design, cohort.outcome))
        no_signs = np.zeros(design.shape[1])
        (slopes,) = ridge_without(
            [NO_ROWS], design - centre, cohort.outcome - mean, weights, self.penalty, no_signs
        )
        return slopes, np.array([mean - centre @ slopes])

    def load(self, folder: Path) -> "LinearModel":
        arrays: Mapping[str, Floats] = load_file(folder / WEIGHTS)
        scaler = Scaler(arrays["median"], arrays["mean"], arrays["inverse_sd"])
        return LinearModel(self, scaler, arrays["weights"], arrays["intercept"])

    def matrix(self, inputs: pd.DataFrame) -> Floats:
        measures = numbers(inputs, self.columns)
        if self.vector_column is None:
            return measures
        return np.hstack([measures, np.stack(inputs[self.vector_column].tolist())])


@dataclass(eq=False)
class LinearModel(Model):
    learner: LinearLearner
    scaler: Scaler
    weights: Floats
    intercept: Floats

    def predict(self, inputs: pd.DataFrame) -> Prediction:
        return Prediction(self._terms(inputs).sum(axis=1) + self.intercept)

    def explain(self, inputs: pd.DataFrame) -> pd.DataFrame:
        terms, columns = self._terms(inputs), list(self.learner.columns)
        named = pd.DataFrame(terms[:, : len(columns)], columns=columns)
        if self.learner.vector_column:
            named[self.learner.vector_column] = terms[:, len(columns) :].sum(axis=1)
        return named

    def save(self, folder: Path) -> None:
        arrays = asdict(self.scaler) | {"weights": self.weights, "intercept": self.intercept}
        save_file(arrays, folder / WEIGHTS)

    def _terms(self, inputs: pd.DataFrame) -> Floats:
        return self.scaler(self.learner.matrix(inputs)) * self.weights
