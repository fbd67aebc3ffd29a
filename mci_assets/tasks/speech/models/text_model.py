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
from mci_assets.tasks.speech.models.networks import Description, TextNetwork
from mci_assets.tasks.speech.models.spec import NetworkSpec
from mci_assets.tasks.speech.models.text_features import FEWEST_PEOPLE, Text, TextFeatures, TextFeaturizer

LANGUAGES = "languages.json"


class TextModel(NetworkModel):
    """A text network, with a featurizer for each language in the order of the network's towers."""

    def __init__(self, spec: NetworkSpec, featurizers: Mapping[str, TextFeaturizer]) -> None:
        widths = [len(featurizer.mean) if spec.parts.words else None for featurizer in featurizers.values()]
        super().__init__(spec, TextNetwork(widths, spec.settings))
        self.featurizers = featurizers

    @classmethod
    def fit(cls, spec: NetworkSpec, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> Self:
        return cls.fit_and_describe(spec, inputs, cohort, fitting)[0]

    @classmethod
    def fit_and_describe(
        cls, spec: NetworkSpec, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting
    ) -> tuple[Self, list[Description | None]]:
        """Also give the training rows as the network saw them, each left out of its own reference."""
        languages = np.array(texts_of(inputs, LANGUAGE))
        parts = spec.settings.width if spec.parts.reference else None
        featurizers: dict[str, TextFeaturizer] = {}
        by_row: dict[int, TextFeatures] = {}
        for language in np.unique(languages).tolist():
            rows = np.flatnonzero(has_words(inputs) & (languages == language))
            if len(set(cohort.people[rows])) >= FEWEST_PEOPLE:
                featurizers[language], fitted = TextFeaturizer.fit(
                    _texts(inputs.take(rows), cohort[rows]), parts
                )
                by_row.update(zip(rows.tolist(), fitted, strict=True))
        torch.manual_seed(fitting.seed)
        model = cls(spec, featurizers)
        model.prepare(cohort, fitting)
        described = [
            model._describe(language, by_row.pop(row)) if row in by_row else None
            for row, language in enumerate(languages)
        ]
        model.train_on(described, cohort, fitting, spec.settings.text_rate)
        return model, described

    @classmethod
    def load(cls, spec: NetworkSpec, folder: Path) -> Self:
        languages = enumerate(json.loads((folder / LANGUAGES).read_bytes()))
        model = cls(
            spec,
            {
                name: TextFeaturizer.from_arrays(load_file(_featurizer_file(folder, n)))
                for n, name in languages
            },
        )
        model.load_weights(folder)
        return model

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / LANGUAGES).write_text(json.dumps(list(self.featurizers)))
        for number, featurizer in enumerate(self.featurizers.values()):
            save_file(featurizer.to_arrays(), _featurizer_file(folder, number))

    def reason_to_decline(self, row: pd.DataFrame) -> str | None:
        is_known = texts_of(row, LANGUAGE)[0] in self.featurizers
        unknown = None if is_known else "the model was trained on too few speakers of this language"
        return find_lack(row, words=True, sound=False) or unknown

    def examples(self, inputs: pd.DataFrame) -> list[Description | None]:
        rows = zip(texts_of(inputs, LANGUAGE), texts_of(inputs, PROMPT), inputs[TEXT_STATES], strict=True)
        return [
            self._describe(language, self.featurizers[language].transform(read_states(file), prompt))
            if language in self.featurizers and pd.notna(file)
            else None
            for language, prompt, file in rows
        ]

    def _describe(self, language: str, features: TextFeatures) -> Description:
        parts, states = self.spec.parts, features.states
        if parts.summed_reference and features.reference is not None:
            states = _sum_by_position([states, features.reference])
        return Description(
            list(self.featurizers).index(language),
            self.tensor(_pool(states, self.spec.settings.tokens_per_step)) if parts.words else None,
            self.tensor(features.coverage) if parts.coverage and features.coverage is not None else None,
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


def _featurizer_file(folder: Path, number: int) -> Path:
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
