"""Which model recognises which language, and loading it. Imports nothing heavy until then."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from mci_assets.audio.settings import AudioSettings
from mci_assets.core.errors import InputError
from mci_assets.core.hardware import Hardware
from mci_assets.core.hub import CONFIG, fetch_model
from mci_assets.core.loaded import kept_loaded
from mci_assets.core.settings import HubName

if TYPE_CHECKING:
    from mci_assets.audio.recognition.engine import Engine, Whisper

PARAKEET_LANGUAGES = (
    *("bg", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "hr", "hu", "it"),
    *("lt", "lv", "mt", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sv", "uk"),
)
PAPER_ENGINE = "openai-whisper"
# A model under this size stays loaded beside any other.
SMALL_BYTES = 250e6
# Memory at work for each weight, the decoder's included: 8 bits, or 32 and the copy being loaded.
BYTES_PER_WEIGHT = {"ctranslate2": 2.5, PAPER_ENGINE: 6}
PARAKEET_BYTES = 1.5e9


@dataclass(frozen=True)
class Recognisers:
    """The models of a study, as `audio.recognisers` describes them. One Whisper may be all three."""

    european: str
    other: str
    small: str
    engine: str
    hardware: Hardware

    @classmethod
    def of(cls, audio: AudioSettings, hardware: Hardware) -> "Recognisers":
        whisper, chosen = audio.whisper, audio.recognisers
        if whisper.model or whisper.engine == PAPER_ENGINE:
            model = whisper.model or HubName("openai/whisper-small")
            return cls(model, model, model, whisper.engine, hardware)
        return cls(chosen.european, chosen.other, chosen.small, whisper.engine, hardware)

    def model_for(self, language: str) -> str:
        return self.european if language in PARAKEET_LANGUAGES else self.other

    def load(self, language: str) -> "Engine":
        return load_engine(self.engine, self.model_for(language), self.hardware)

    def load_small(self) -> "Whisper":
        return load_whisper(self.engine, self.small, self.hardware)

    def memory_bytes(self, languages: Iterable[str]) -> int:
        return max(
            memory_bytes(self.engine, model) for model in {self.small, *map(self.model_for, languages)}
        )


def load_engine(engine: str, model: str, hardware: Hardware) -> "Engine":
    load = _load_small if memory_bytes(engine, model) < SMALL_BYTES else _load_large
    return load(engine, model, hardware)


def load_whisper(engine: str, model: str, hardware: Hardware) -> "Whisper":
    from mci_assets.audio.recognition.engine import Whisper

    if not isinstance(loaded := load_engine(engine, model, hardware), Whisper):
        raise InputError(f"The model {model} cannot name a language. Name a Whisper model in params.yaml.")
    return loaded


def memory_bytes(engine: str, model: str) -> int:
    """Estimate what a model takes at work, from the sizes of its layers."""
    if _is_parakeet(config := _config(model)):
        return int(PARAKEET_BYTES)
    width = config["d_model"]
    weights = (12 * config["encoder_layers"] + 16 * config["decoder_layers"]) * width**2
    return int((weights + config["vocab_size"] * width) * BYTES_PER_WEIGHT[engine])


def _load(engine: str, model: str, hardware: Hardware) -> "Engine":
    if _is_parakeet(_config(model)):
        from mci_assets.audio.parakeet.engine import ParakeetEngine

        return ParakeetEngine(model, hardware.torch_device())
    if engine == PAPER_ENGINE:
        from mci_assets.audio.whisper.original import OriginalEngine

        return OriginalEngine(model, hardware.torch_device())
    from mci_assets.audio.whisper.fast import FastEngine

    return FastEngine(model, hardware.device)


_load_small = cache(_load)
_load_large = kept_loaded()(_load)


@cache
def _config(model: str) -> dict[str, Any]:
    try:
        config: dict[str, Any] = json.loads((fetch_model(model, [CONFIG]) / CONFIG).read_bytes())
    except ValueError as error:
        raise InputError(f"The {CONFIG} of the model {model} is damaged: {error}.") from error
    if not (_is_parakeet(config) or config.get("model_type") == "whisper"):
        raise InputError(f"The model {model} is neither Whisper nor Parakeet TDT in Transformers format.")
    return config


def _is_parakeet(config: dict[str, Any]) -> bool:
    return config.get("model_type") == "parakeet_tdt"
