"""The `speech` section of params.yaml. Imports nothing heavy, since every command loads it."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from mci_assets.core.settings import HubName, ModelName, Settings
from mci_assets.task.declaration import TaskSettings

NetworkName = Literal["text", "similarity", "combination", "combined_similarity", "audio", "multimodal"]


class VoiceSettings(Settings):
    pitch_floor_hz: float = Field(75, ge=40, le=200)
    """The lowest pitch that Praat usually looks for. For a lower voice it goes down to 50 Hz."""
    pitch_ceiling_hz: float = Field(600, gt=200, le=1000)
    """The highest pitch that Praat looks for. It is lowered for a voice with much hiss."""
    formant_ceiling_hz: int = Field(5500, ge=3500, le=8000, multiple_of=100)
    """Five formants are sought below this. Keep one value for everyone, or it will encode their sex."""


class BertSettings(Settings):
    english: ModelName = HubName("google-bert/bert-base-uncased")
    """The text encoder for English: a name on the Hugging Face hub, or a folder."""
    chinese: ModelName = HubName("google-bert/bert-base-chinese")
    """The text encoder for Chinese."""
    other: ModelName = HubName("google-bert/bert-base-multilingual-cased")
    """The text encoder for every other language."""

    def model_for(self, language: str | None) -> str:
        return {"en": self.english, "zh": self.chinese}.get(language or "", self.other)


class LinearSettings(Settings):
    penalty: float = Field(20, gt=0)
    """The ridge penalty of the linear model of the diagnosis."""
    mmse_penalty: float = Field(200, gt=0)
    """The ridge penalty of the linear model of MMSE."""


class NetworkSettings(Settings):
    width: int = Field(64, ge=8, le=1024)
    """The width of the transformer and of the similarity vector. BERT's states are projected to it."""
    heads: int = Field(4, ge=1)
    """Attention heads. They must divide the width."""
    feed_forward_width: int = Field(128, ge=8)
    """The width inside each of the two transformer layers."""
    tokens_per_step: int = Field(8, ge=1, le=32)
    """Neighbouring tokens that are averaged before the transformer, which saves time."""
    epochs: int = Field(100, ge=1)
    """The most passes over the training recordings."""
    patience: int = Field(10, ge=1)
    """Epochs without a better loss on held-out training participants, after which training stops."""
    text_rate: float = Field(1e-3, gt=0, le=1)
    """The learning rate of the text networks."""
    fusion_rate: float = Field(1e-4, gt=0, le=1)
    """The learning rate of the multimodal network's own head."""
    audio_rate: float = Field(3e-3, gt=0, le=1)
    """The learning rate of the audio network."""
    mmse_rate_factor: float = Field(1, gt=0, le=100)
    """Multiplies the rates when the target is MMSE."""

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"{self.heads} heads do not divide a width of {self.width}")
        return self


class SpeechSettings(TaskSettings):
    folds: int = Field(5, ge=2, le=20)
    """Folds by participant; never more than the people in the smaller class."""
    primary: Literal["families", "linear", NetworkName] = "families"
    """The model behind the verdict. Choose it before seeing results. With no words, others become `audio`."""
    shortest_pause_s: float = Field(0.25, ge=0.1, le=2)
    """A shorter silence is part of speech, such as the closure of a consonant."""
    voice: VoiceSettings = VoiceSettings()
    bert: BertSettings = BertSettings()
    linear: LinearSettings = LinearSettings()
    networks: NetworkSettings = NetworkSettings()


PAPER: dict[str, Any] = {
    "primary": "multimodal",
    "networks": {
        "width": 768,
        "heads": 8,
        "feed_forward_width": 2048,
        "tokens_per_step": 1,
        "text_rate": 1e-5,
        "fusion_rate": 1e-5,
        "audio_rate": 0.01,
        "mmse_rate_factor": 10,
    },
}
