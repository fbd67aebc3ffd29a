"""The learner of the paper's six networks. It imports torch only to fit or load one."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting, Model
from mci_assets.tasks.speech.models.spec import NetworkSpec

if TYPE_CHECKING:
    from mci_assets.tasks.speech.models.audio_model import AudioModel
    from mci_assets.tasks.speech.models.multimodal_model import MultimodalModel
    from mci_assets.tasks.speech.models.text_model import TextModel


@dataclass(frozen=True, kw_only=True)
class NetworkLearner(NetworkSpec):
    id = "NetworkLearner"

    def fit(self, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> Model:
        return self._model_class().fit(self, inputs, cohort, fitting)

    def load(self, folder: Path) -> Model:
        return self._model_class().load(self, folder)

    def _model_class(self) -> "type[AudioModel | TextModel | MultimodalModel]":
        from mci_assets.tasks.speech.models.audio_model import AudioModel
        from mci_assets.tasks.speech.models.multimodal_model import MultimodalModel
        from mci_assets.tasks.speech.models.text_model import TextModel

        if not self.parts.voice:
            return TextModel
        return MultimodalModel if self.parts.text else AudioModel
