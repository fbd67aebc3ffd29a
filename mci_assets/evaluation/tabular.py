"""A classifier on the features of highest chi-square, their number fixed or chosen on inner folds."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file

from mci_assets.core.arrays import Bools, Floats
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import Split, split_by_participant
from mci_assets.evaluation.learner import Fitting, History, Learner, Model, Prediction
from mci_assets.evaluation.metrics import auc
from mci_assets.evaluation.scaling import Scaler, numbers
from mci_assets.evaluation.selection import Ranking

SELECTION = "selection.safetensors"
MOST_SEARCHED = 500
"""The people of each class on whom feature counts are compared, since that takes dozens of fits."""

InnerFold = tuple[Split, Floats]
"""A split, and every row's features as ranked and scaled on that split's training side."""


class Classifier(ABC):
    """Fitted on standardised features."""

    @abstractmethod
    def margins(self, features: Floats) -> Floats: ...

    @abstractmethod
    def shap_values(self, features: Floats) -> Floats:
        """Split each row's margin, less one constant, among the features."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True, kw_only=True)
class TabularLearner(Learner):
    columns: tuple[str, ...]
    feature_count: int | None = None
    """None leaves the choice to inner folds."""
    inner_folds: int = 3

    @abstractmethod
    def fit_classifier(self, features: Floats, cohort: Cohort, seed: int) -> Classifier:
        """Fit with both classes, and all people within each, weighing alike."""

    @abstractmethod
    def load_classifier(self, folder: Path) -> Classifier: ...

    def for_search(self) -> "TabularLearner":
        """Give the learner that compares feature counts, which may be a smaller one."""
        return self

    def fit(self, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> "TabularModel":
        values = numbers(inputs, self.columns)
        ranking = Ranking.fit(values, cohort)
        count = min(
            self.feature_count or self._choose_count(values, cohort, ranking.useful, fitting.seed),
            ranking.useful,
        )
        return TabularModel(
            self, ranking, count, self.fit_classifier(ranking(values, count), cohort, fitting.seed)
        )

    def load(self, folder: Path) -> "TabularModel":
        arrays = load_file(folder / SELECTION)
        ranking = Ranking(
            Scaler(arrays["median"], arrays["mean"], arrays["inverse_sd"]), arrays["chi_square"]
        )
        return TabularModel(self, ranking, arrays["count"].item(), self.load_classifier(folder))

    def search(self, folds: Sequence[InnerFold], cohort: Cohort, seed: int) -> Floats:
        """Give out-of-fold margins: a row for each feature count from 1, and a column for each recording."""
        margins = np.empty(folds[0][1].shape[::-1])
        for split, ranked in folds:
            training = cohort[split.train]
            for count in range(1, len(margins) + 1):
                classifier = self.fit_classifier(ranked[split.train, :count], training, seed)
                margins[count - 1, split.test] = classifier.margins(ranked[split.test, :count])
        return margins

    def _choose_count(self, values: Floats, cohort: Cohort, most: int, seed: int) -> int:
        """Take the smallest count with the best AUC over people. With too few people to split, take all."""
        searched = _some_of_each_class(cohort, seed)
        values, cohort = values[searched], cohort[searched]
        splits = split_by_participant(cohort, self.inner_folds, seed)
        if most == 1 or not splits:
            return most
        folds = [(s, Ranking.fit(values[s.train], cohort[s.train])(values, most)) for s in splits]
        labels = cohort.person_labels
        margins = self.for_search().search(folds, cohort, seed)
        return 1 + int(np.argmax([auc(labels, cohort.mean_per_person(row)) or 0 for row in margins]))


def _some_of_each_class(cohort: Cohort, seed: int) -> Bools:
    people = np.random.default_rng(seed).permutation(len(cohort.first_rows))
    labels = cohort.labels[cohort.first_rows[people]]
    return np.isin(
        cohort.person_of_row, np.concatenate([people[labels == c][:MOST_SEARCHED] for c in (0, 1)])
    )


@dataclass(eq=False)
class TabularModel(Model):
    learner: TabularLearner
    ranking: Ranking
    count: int
    classifier: Classifier
    history: History = field(init=False)

    def __post_init__(self) -> None:
        self.history = History(choices={"feature_count": self.count})

    @property
    def kept(self) -> list[str]:
        return [self.learner.columns[column] for column in self.ranking.order[: self.count]]

    def reason_to_decline(self, row: pd.DataFrame) -> str | None:
        undefined = [name for name in self.kept if row[name].isna().all()]
        if 2 * len(undefined) > self.count:
            return f"most of the model's features are undefined here: {', '.join(undefined)}"
        return None

    def predict(self, inputs: pd.DataFrame) -> Prediction:
        return Prediction(self.classifier.margins(self._features(inputs)))

    def explain(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Give SHAP values for the features that were kept, in order of falling chi-square."""
        return pd.DataFrame(self.classifier.shap_values(self._features(inputs)), columns=self.kept)

    def save(self, folder: Path) -> None:
        chosen = {"chi_square": self.ranking.scores, "count": np.array([self.count])}
        save_file(asdict(self.ranking.scaler) | chosen, folder / SELECTION)
        self.classifier.save(folder)

    def _features(self, inputs: pd.DataFrame) -> Floats:
        return self.ranking(numbers(inputs, self.learner.columns), self.count)
