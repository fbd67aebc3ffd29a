"""The `audio` section of params.yaml. Imports nothing heavy, since every command loads it."""

from typing import Any, Literal

from pydantic import Field

from mci_assets.core.settings import HubName, ModelName, Settings


class ActivitySettings(Settings):
    threshold: float = Field(0.5, gt=0, lt=1)
    """How sure Silero must be that a stretch is speech."""
    shortest_pause_s: float = Field(0.15, ge=0.01, le=5)
    """Shorter silences count as part of the speech around them."""
    shortest_voice_s: float = Field(0.12, ge=0, le=5)
    """Shorter sounds are not speech."""


class WhisperSettings(Settings):
    model: ModelName = HubName("openai/whisper-small")
    """A Whisper model in Transformers format: its name on the Hugging Face hub, or a folder."""
    engine: Literal["ctranslate2", "openai-whisper"] = "ctranslate2"
    """What runs the model. `openai-whisper` is the paper's, needs the `paper` extra and is slower."""


class SpeakerSettings(Settings):
    separate: bool = True
    """Look for a second voice where nothing says who speaks when. Turn off if files hold one person each."""


class AudioSettings(Settings):
    languages: tuple[str, ...] = Field(("en", "zh", "th"), min_length=1)
    """The study's languages. Where the table gives none, one of these is detected."""
    code_page: str | None = None
    """The encoding of text files that are not Unicode, such as cp874. By default that of the language."""
    verbatim: bool | None = None
    """Whether supplied transcripts keep every "um". By default CHAT does, and any other that holds one."""
    activity: ActivitySettings = ActivitySettings()
    speakers: SpeakerSettings = SpeakerSettings()
    whisper: WhisperSettings = WhisperSettings()


PAPER: dict[str, Any] = {"whisper": {"model": "openai/whisper-large-v3", "engine": "openai-whisper"}}
