"""The recipe for each of the paper's six models. It loads torch only to fit or to read one."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting, Learner, Model
from mci_assets.tasks.speech.settings import NetworkName, NetworkSettings

if TYPE_CHECKING:
    from mci_assets.tasks.speech.models.audio_model import AudioModel
    from mci_assets.tasks.speech.models.multimodal_model import MultimodalModel
    from mci_assets.tasks.speech.models.text_model import TextModel


@dataclass(frozen=True)
class Parts:
    """What a model reads."""

    words: bool = False
    """The participant's token states, through the transformer."""
    summed_reference: bool = False
    coverage: bool = False
    voice: bool = False

    @property
    def reference(self) -> bool:
        return self.summed_reference or self.coverage

    @property
    def text(self) -> bool:
        return self.words or self.coverage


PARTS: dict[NetworkName, Parts] = {
    "text": Parts(words=True),
    "audio": Parts(voice=True),
    "similarity": Parts(coverage=True),
    "combination": Parts(words=True, summed_reference=True),
    "combined_similarity": Parts(words=True, coverage=True),
    "multimodal": Parts(words=True, coverage=True, voice=True),
}


@dataclass(frozen=True, kw_only=True)
class NetworkLearner(Learner):
    id = "NetworkLearner"

    network: NetworkName
    settings: NetworkSettings = NetworkSettings()  # noqa: RUF009  Settings are frozen.
    columns: tuple[str, ...] = ()
    """The measures that the audio head reads."""

    @property
    def parts(self) -> Parts:
        return PARTS[self.network]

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
