"""What can be predicted without the recording's content. A model is only worth what it adds to these."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import OUTCOME, Fitting, Learner, Model, Prediction
from mci_assets.evaluation.linear import LinearLearner
from mci_assets.evaluation.validation import FoldFit, pool

CONSTANT = "constant.json"
MOST_TIED_KINDS = 4
"""With more kinds, few people tie, and a shared score would flatter the baseline."""


@dataclass(frozen=True, kw_only=True)
class ConstantLearner(Learner):
    """Always answers with one class, or with the training people's mean outcome."""

    id = "ConstantLearner"

    calls_impaired: bool = False
    """Given, not learnt: in even groups, the larger class of a training fold is the smaller of its test."""

    @property
    def cheap(self) -> bool:
        return True

    def fit(self, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> "ConstantModel":
        if self.target == OUTCOME:
            return ConstantModel(float(cohort.mean_per_person(cohort.outcome).mean()), None)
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


def with_ties(fits: Sequence[FoldFit], table: pd.DataFrame) -> list[FoldFit]:
    """Give one score to the people whom a baseline cannot tell apart, if it knows only a few kinds of them.

    Otherwise their folds rank them, and backwards: a fold with more patients was trained on fewer.
    """
    kinds = np.unique(table.fillna(np.inf).to_numpy(np.float64), axis=0, return_inverse=True)[1]
    if not 1 < len(sizes := np.bincount(kinds)) <= MOST_TIED_KINDS:
        return list(fits)
    means = {repeat: np.bincount(kinds, pool(fits, repeat)[0]) / sizes for repeat in {f.repeat for f in fits}}
    return [replace(fit, scores=means[fit.repeat][kinds[fit.rows]].tolist()) for fit in fits]
