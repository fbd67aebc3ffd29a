"""The paper's multimodal model: a head over the combined-similarity and audio networks."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import pandas as pd
import torch

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting
from mci_assets.tasks.speech.models.audio_model import AudioModel
from mci_assets.tasks.speech.models.fitting import NetworkModel
from mci_assets.tasks.speech.models.networks import Description, FusionNetwork
from mci_assets.tasks.speech.models.spec import NetworkSpec
from mci_assets.tasks.speech.models.text_model import TextModel

Outputs = tuple[torch.Tensor, torch.Tensor]


class MultimodalModel(NetworkModel):
    """Each half is trained and stopped alone, then frozen.

    Trained as one, the text half overfits within a few epochs and stops the fit before the voice is learnt.
    """

    def __init__(self, spec: NetworkSpec, text: TextModel, audio: AudioModel) -> None:
        super().__init__(spec, FusionNetwork())
        self.text = text
        self.audio = audio

    @classmethod
    def fit(cls, spec: NetworkSpec, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> Self:
        text, described = TextModel.fit_and_describe(spec, inputs, cohort, _stage(fitting, "text"))
        audio = AudioModel.fit(spec, inputs, cohort, _stage(fitting, "audio"))
        if fitting.epochs:
            # The given epochs are the fusion's. The halves found theirs above, and now train on everyone.
            text_fitting = _stage(fitting, "final_text", text.history.epochs)
            text, described = TextModel.fit_and_describe(spec, inputs, cohort, text_fitting)
            audio = AudioModel.fit(spec, inputs, cohort, _stage(fitting, "final_audio", audio.history.epochs))
        torch.manual_seed(fitting.seed)
        model = cls(spec, text, audio)
        model.prepare(cohort, fitting)
        model.train_on(model._outputs(described, inputs), cohort, fitting, spec.settings.fusion_rate)
        return model

    @classmethod
    def load(cls, spec: NetworkSpec, folder: Path) -> Self:
        model = cls(spec, TextModel.load(spec, folder / "text"), AudioModel.load(spec, folder / "audio"))
        model.load_weights(folder)
        return model

    def save(self, folder: Path) -> None:
        super().save(folder)
        for name, half in {"text": self.text, "audio": self.audio}.items():
            (folder / name).mkdir(exist_ok=True)
            half.save(folder / name)

    def reason_to_decline(self, row: pd.DataFrame) -> str | None:
        return self.text.reason_to_decline(row) or self.audio.reason_to_decline(row)

    def examples(self, inputs: pd.DataFrame) -> list[Outputs | None]:
        return self._outputs(self.text.examples(inputs), inputs)

    def _outputs(self, described: Sequence[Description | None], inputs: pd.DataFrame) -> list[Outputs | None]:
        return [
            None if words is None and voice is None else (self.text.output(words), self.audio.output(voice))
            for words, voice in zip(described, self.audio.examples(inputs), strict=True)
        ]


def _stage(fitting: Fitting, name: str, epochs: int | None = None) -> Fitting:
    """Give a half its own epochs and its own checkpoint."""
    checkpoints = fitting.checkpoints and fitting.checkpoints / name
    if checkpoints:
        checkpoints.mkdir(exist_ok=True)
    return replace(fitting, epochs=epochs, checkpoints=checkpoints)
