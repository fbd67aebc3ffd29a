"""The default model of speech: the shared model of families, with core words learnt inside each fit."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mci_assets.core.files import write_json
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.families import FamilyLearner, FamilyModel
from mci_assets.evaluation.learner import Fitting, Model, Prediction
from mci_assets.tasks.speech.columns import CORE_WORDS, find_lack
from mci_assets.tasks.speech.models.core_words import CoreWordCounter, CoreWords, core_word_shares

CORE_WORDS_FILE = "core_words.json"


@dataclass(frozen=True, kw_only=True)
class SpeechFamilyLearner(FamilyLearner):
    id = "SpeechFamilyLearner"

    def reads(self, column: str) -> bool:
        return any(column in family.columns for family in self.families)

    def fit(self, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> "SpeechFamilyModel":
        if not self.reads(CORE_WORDS):
            return SpeechFamilyModel(self, {}, self.fit_families(inputs, cohort, fitting.seed))
        counter = CoreWordCounter(inputs, cohort)
        inputs = inputs.assign(**{CORE_WORDS: counter.shares(np.arange(len(cohort)))})
        fitted = self.fit_families(
            inputs, cohort, fitting.seed, lambda rows: {CORE_WORDS: counter.shares(rows)}
        )
        return SpeechFamilyModel(self, counter.core_words(), fitted)

    def load(self, folder: Path) -> "SpeechFamilyModel":
        core_words = json.loads((folder / CORE_WORDS_FILE).read_bytes())
        return SpeechFamilyModel(self, core_words, self.load_families(folder))


@dataclass(eq=False)
class SpeechFamilyModel(Model):
    learner: SpeechFamilyLearner
    core_words: CoreWords
    fitted: FamilyModel

    def __post_init__(self) -> None:
        self.history = self.fitted.history

    def predict(self, inputs: pd.DataFrame) -> Prediction:
        return self.fitted.predict(self._with_core_words(inputs))

    def explain(self, inputs: pd.DataFrame) -> pd.DataFrame:
        return self.fitted.explain(self._with_core_words(inputs))

    def reason_to_decline(self, row: pd.DataFrame) -> str | None:
        lack = find_lack(row, words=self.learner.reads("word_count"), sound=self.learner.reads("talk_time_s"))
        return lack or self.fitted.reason_to_decline(self._with_core_words(row))

    def save(self, folder: Path) -> None:
        write_json(folder / CORE_WORDS_FILE, self.core_words)
        self.fitted.save(folder)

    def _with_core_words(self, inputs: pd.DataFrame) -> pd.DataFrame:
        return inputs.assign(**{CORE_WORDS: core_word_shares(inputs, self.core_words)})
