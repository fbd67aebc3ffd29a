"""What can be predicted without the recording's content. A model is only worth what it adds to these."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting, Learner, Model, Prediction
from mci_assets.evaluation.linear import LinearLearner

CONSTANT = "constant.json"


@dataclass(frozen=True, kw_only=True)
class ConstantLearner(Learner):
    """Always answers with one class, or with the training people's mean MMSE."""

    id = "ConstantLearner"

    calls_impaired: bool = False
    """Given, not learnt: in even groups, the larger class of a training fold is the smaller of its test."""

    @property
    def cheap(self) -> bool:
        return True

    def fit(self, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> "ConstantModel":
        if self.target == "mmse":
            return ConstantModel(float(cohort.mean_per_person(cohort.mmse).mean()), None)
        return ConstantModel(0.0, 1.0 if self.calls_impaired else -1.0)

    def load(self, folder: Path) -> "ConstantModel":
        return ConstantModel(*json.loads((folder / CONSTANT).read_bytes()))


@dataclass
class ConstantModel(Model):
    score: float
    vote: float | None

    def predict(self, inputs: pd.DataFrame) -> Prediction:
        votes = None if self.vote is None else np.full(len(inputs), self.vote)
        return Prediction(np.full(len(inputs), self.score), votes)

    def save(self, folder: Path) -> None:
        (folder / CONSTANT).write_text(json.dumps([self.score, self.vote]))


def covariates(table: pd.DataFrame) -> pd.DataFrame:
    """Make numbers of what varies between recordings. Each category gets a column of its own."""
    table = table.loc[:, table.nunique() > 1]
    return pd.get_dummies(table).astype(float) if len(table.columns) else table


def linear_baseline(table: pd.DataFrame) -> Learner:
    return LinearLearner(columns=tuple(table.columns))
