"""The paper's audio model: a small network on voice and timing measures."""

from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import torch
from safetensors.numpy import load_file, save_file

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting
from mci_assets.evaluation.scaling import Scaler, numbers
from mci_assets.tasks.speech.columns import find_lack
from mci_assets.tasks.speech.models.fitting import NetworkModel
from mci_assets.tasks.speech.models.networks import AudioNetwork
from mci_assets.tasks.speech.models.spec import NetworkSpec

SCALER = "scaler.safetensors"


class AudioModel(NetworkModel):
    def __init__(self, spec: NetworkSpec, scaler: Scaler) -> None:
        super().__init__(spec, AudioNetwork(len(spec.columns)))
        self.scaler = scaler

    @classmethod
    def fit(cls, spec: NetworkSpec, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> Self:
        torch.manual_seed(fitting.seed)
        model = cls(spec, Scaler.fit(numbers(inputs, spec.columns)))
        model.prepare(cohort, fitting)
        model.train_on(model.examples(inputs), cohort, fitting, spec.settings.audio_rate)
        return model

    @classmethod
    def load(cls, spec: NetworkSpec, folder: Path) -> Self:
        model = cls(spec, Scaler(**load_file(folder / SCALER)))
        model.load_weights(folder)
        return model

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_file(vars(self.scaler), folder / SCALER)

    def reason_to_decline(self, row: pd.DataFrame) -> str | None:
        return find_lack(row, words=False, sound=True)

    def examples(self, inputs: pd.DataFrame) -> list[torch.Tensor | None]:
        values = numbers(inputs, self.spec.columns)
        scaled = self.tensor(self.scaler(values))
        return [None if np.isnan(row).all() else voice for row, voice in zip(values, scaled, strict=True)]
