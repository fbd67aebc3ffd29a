"""The paper's four models of words: text, similarity, combination and combined similarity."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import torch
from safetensors.numpy import load_file, save_file

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting
from mci_assets.tasks.speech.columns import (
    LANGUAGE,
    PROMPT,
    REFERENCE_STATES,
    TEXT_STATES,
    find_lack,
    has_words,
    texts_of,
)
from mci_assets.tasks.speech.measures.bert import States, read_states
from mci_assets.tasks.speech.models.fitting import NetworkModel
from mci_assets.tasks.speech.models.learner import NetworkLearner
from mci_assets.tasks.speech.models.networks import Description, TextNetwork
from mci_assets.tasks.speech.models.reading import FEWEST_PEOPLE, Reader, Reading, Text

LANGUAGES = "languages.json"


class TextModel(NetworkModel):
    """`readers` go by language, in the order of the network's towers."""

    def __init__(self, learner: NetworkLearner, readers: Mapping[str, Reader]) -> None:
        widths = [len(reader.mean) if learner.parts.words else None for reader in readers.values()]
        super().__init__(learner, TextNetwork(widths, learner.settings))
        self.readers = readers

    @classmethod
    def fit(cls, learner: NetworkLearner, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> Self:
        return cls.fit_and_describe(learner, inputs, cohort, fitting)[0]

    @classmethod
    def fit_and_describe(
        cls, learner: NetworkLearner, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting
    ) -> tuple[Self, list[Description | None]]:
        """Also give the training rows as the network saw them, each left out of its own reference."""
        languages = np.array(texts_of(inputs, LANGUAGE))
        parts = learner.settings.width if learner.parts.reference else None
        readers: dict[str, Reader] = {}
        readings: dict[int, Reading] = {}
        for language in np.unique(languages).tolist():
            rows = np.flatnonzero(has_words(inputs) & (languages == language))
            if len(set(cohort.people[rows])) >= FEWEST_PEOPLE:
                readers[language], read = Reader.fit(_texts(inputs.take(rows), cohort[rows]), parts)
                readings.update(zip(rows.tolist(), read, strict=True))
        torch.manual_seed(fitting.seed)
        model = cls(learner, readers)
        model.prepare(cohort, fitting)
        described = [
            model._describe(language, readings.pop(row)) if row in readings else None
            for row, language in enumerate(languages)
        ]
        model.train_on(described, cohort, fitting, learner.settings.text_rate)
        return model, described

    @classmethod
    def load(cls, learner: NetworkLearner, folder: Path) -> Self:
        languages = enumerate(json.loads((folder / LANGUAGES).read_bytes()))
        model = cls(
            learner, {name: Reader.from_arrays(load_file(_reader_file(folder, n))) for n, name in languages}
        )
        model.load_weights(folder)
        return model

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / LANGUAGES).write_text(json.dumps(list(self.readers)))
        for number, reader in enumerate(self.readers.values()):
            save_file(reader.to_arrays(), _reader_file(folder, number))

    def reason_to_decline(self, row: pd.DataFrame) -> str | None:
        is_known = texts_of(row, LANGUAGE)[0] in self.readers
        unknown = None if is_known else "the model was trained on too few speakers of this language"
        return find_lack(row, words=True, sound=False) or unknown

    def examples(self, inputs: pd.DataFrame) -> list[Description | None]:
        rows = zip(texts_of(inputs, LANGUAGE), texts_of(inputs, PROMPT), inputs[TEXT_STATES], strict=True)
        return [
            self._describe(language, self.readers[language].read(read_states(file), prompt))
            if language in self.readers and pd.notna(file)
            else None
            for language, prompt, file in rows
        ]

    def _describe(self, language: str, reading: Reading) -> Description:
        parts, states = self.learner.parts, reading.states
        if parts.summed_reference and reading.reference is not None:
            states = _sum_by_position([states, reading.reference])
        return Description(
            list(self.readers).index(language),
            self.tensor(_pool(states, self.learner.settings.tokens_per_step)) if parts.words else None,
            self.tensor(reading.coverage) if parts.coverage and reading.coverage is not None else None,
        )


def _texts(inputs: pd.DataFrame, cohort: Cohort) -> list[Text]:
    columns = (
        inputs[TEXT_STATES],
        texts_of(inputs, PROMPT),
        inputs[REFERENCE_STATES],
        cohort.people,
        cohort.labels,
    )
    return [
        Text(read_states(file), prompt, reference if pd.notna(reference) else None, person, not label)
        for file, prompt, reference, person, label in zip(*columns, strict=True)
    ]


def _reader_file(folder: Path, number: int) -> Path:
    return folder / f"language_{number}.safetensors"


def _sum_by_position(texts: Sequence[States]) -> States:
    total = np.zeros_like(max(texts, key=len))
    for states in texts:
        total[: len(states)] += states
    return total


def _pool(states: States, tokens_per_step: int) -> States:
    starts = np.arange(0, len(states), tokens_per_step)
    counts = np.diff(starts, append=len(states))
    pooled: States = np.divide(np.add.reduceat(states, starts), counts[:, None], dtype=np.float32)
    return pooled
