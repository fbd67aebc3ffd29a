"""What runs a Whisper model, and where its files come from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from mci_assets.audio.decode import Samples
from mci_assets.core.hub import fetch_model

MODEL_FILES = ("config.json", "generation_config.json", "tokenizer_config.json", "tokenizer.json")
WEIGHTS = "model.safetensors"
STATE_S = 0.02


class Piece(NamedTuple):
    """A word or less, with any space before it."""

    text: str
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Encoded:
    """At most 30 s of sound, and the encoder's state for each 20 ms of the padded window."""

    samples: Samples
    states: Samples


@dataclass(frozen=True)
class Reading:
    pieces: list[Piece]
    finished: bool = True
    """False where the decoder ran out of tokens."""


class Engine(Protocol):
    languages: Sequence[str]

    def encode(self, samples: Samples) -> Encoded: ...

    def language_probabilities(self, window: Encoded) -> dict[str, float]: ...

    def read(self, windows: Sequence[Encoded], language: str, prompt: str) -> list[Reading]: ...


def model_folder(model: str) -> Path:
    """Give the folder of a Whisper model in Transformers format."""
    return fetch_model(model, [*MODEL_FILES, WEIGHTS])
