"""The linear model of speech: measures and Whisper's states, each taken against its language's mean."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file

from mci_assets.core.arrays import Floats
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting, Learner, Model, Prediction
from mci_assets.evaluation.linear import LinearLearner
from mci_assets.evaluation.ridge import FEWEST_PEOPLE_FOR_A_MEAN
from mci_assets.evaluation.scaling import numbers, vectors
from mci_assets.tasks.speech.columns import LANGUAGE, WHISPER_STATES, find_lack, texts_of

MEANS = "language_means.safetensors"
EVERYONE = "*"


@dataclass(frozen=True, kw_only=True)
class SpeechLinearLearner(Learner):
    """Characters and words, or Mandarin and English sounds, differ far more than MCI and controls do."""

    id = "SpeechLinearLearner"

    columns: tuple[str, ...]
    whisper_width: int = 0
    """0 leaves Whisper's states out."""
    penalty: float

    @property
    def cheap(self) -> bool:
        return True

    def fit(self, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> "SpeechLinearModel":
        values, languages = self.matrix(inputs), np.array(texts_of(inputs, LANGUAGE))
        means = {EVERYONE: _mean_of_defined(values)}
        for language in np.unique(languages).tolist():
            if len(set(cohort.people[languages == language])) >= FEWEST_PEOPLE_FOR_A_MEAN:
                means[language] = _mean_of_defined(values[languages == language])
        return SpeechLinearModel(self, means, self.plain.fit(self.centre(inputs, means), cohort, fitting))

    def load(self, folder: Path) -> "SpeechLinearModel":
        return SpeechLinearModel(self, load_file(folder / MEANS), self.plain.load(folder))

    @property
    def plain(self) -> LinearLearner:
        vector = WHISPER_STATES if self.whisper_width else None
        return LinearLearner(
            columns=self.columns, vector_column=vector, penalty=self.penalty, target=self.target
        )

    def matrix(self, inputs: pd.DataFrame) -> Floats:
        measures = numbers(inputs, self.columns)
        if not self.whisper_width:
            return measures
        return np.hstack([measures, vectors(inputs, WHISPER_STATES, self.whisper_width)])

    def centre(self, inputs: pd.DataFrame, means: dict[str, Floats]) -> pd.DataFrame:
        """Subtract each row's language mean. A missing value is taken to be that mean."""
        offsets = [means.get(language, means[EVERYONE]) for language in texts_of(inputs, LANGUAGE)]
        measures, states = np.hsplit(np.nan_to_num(self.matrix(inputs) - offsets), [len(self.columns)])
        return pd.DataFrame(measures, columns=list(self.columns)).assign(**{WHISPER_STATES: list(states)})


@dataclass(eq=False)
class SpeechLinearModel(Model):
    learner: SpeechLinearLearner
    means: dict[str, Floats]
    plain: Model

    def predict(self, inputs: pd.DataFrame) -> Prediction:
        return self.plain.predict(self.learner.centre(inputs, self.means))

    def reason_to_decline(self, row: pd.DataFrame) -> str | None:
        columns = self.learner.columns
        return find_lack(row, words="word_count" in columns, sound="talk_time_s" in columns)

    def explain(self, inputs: pd.DataFrame) -> pd.DataFrame | None:
        return self.plain.explain(self.learner.centre(inputs, self.means))

    def save(self, folder: Path) -> None:
        save_file(self.means, folder / MEANS)
        self.plain.save(folder)


def _mean_of_defined(values: Floats) -> Floats:
    """Give NaN for a column with nothing in it, and exactly the value of a constant one."""
    lowest, counts = np.fmin.reduce(values, axis=0), (~np.isnan(values)).sum(axis=0)
    means: Floats = lowest + np.nansum(values - lowest, axis=0) / np.maximum(counts, 1)
    return means
