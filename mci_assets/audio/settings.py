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


class RecogniserSettings(Settings):
    european: ModelName = HubName("nvidia/parakeet-tdt-0.6b-v3")
    """Recognises English and 24 other European languages: Parakeet TDT, or a Whisper."""
    other: ModelName = HubName("openai/whisper-large-v3-turbo")
    """The Whisper that recognises every other language."""
    small: ModelName = HubName("openai/whisper-tiny")
    """The Whisper that names the language and gives the sound embedding."""


class WhisperSettings(Settings):
    model: ModelName | None = None
    """One Whisper in place of all `audio.recognisers`: its name on the Hugging Face hub, or a folder."""
    engine: Literal["ctranslate2", "openai-whisper"] = "ctranslate2"
    """What runs Whisper. `openai-whisper` is the paper's, needs the `paper` extra and is slower. Without a
    model it runs whisper-small for every language."""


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
    recognisers: RecogniserSettings = RecogniserSettings()
    whisper: WhisperSettings = WhisperSettings()


PAPER: dict[str, Any] = {"whisper": {"model": "openai/whisper-large-v3", "engine": "openai-whisper"}}
