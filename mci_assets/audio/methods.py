"""The methods text's sentences on how one recording's speech and words were found."""

from collections.abc import Iterator

from mci_assets.audio.settings import AudioSettings
from mci_assets.audio.transcription import Transcribed

WHOSE_SPEECH = {
    "own track": "All speech on the track or channel was taken for the participant's.",
    "supplied turns": "The participant's speech was that within their supplied turns.",
    "one voice": "No second voice was found, so all speech was taken for the participant's.",
    "separated": (
        "Voices were separated automatically. Unless a person chose it, the participant's was told by who "
        "gave instructions, who answered, and which voices recurred in other recordings."
    ),
}


def transcription_methods(transcribed: Transcribed, settings: AudioSettings) -> Iterator[str]:
    if voices := transcribed.voices:
        yield (
            "Speech was located with Silero VAD, "
            f"and pauses under {settings.activity.shortest_pause_s:g} s were bridged."
        )
        yield WHOSE_SPEECH[voices.basis]
    else:
        yield "There was no sound."
    if transcribed.transcript.origin == "supplied":
        yield "The words were supplied as text."
    elif transcribed.transcript.origin == "recognised":
        yield f"The words were recognised automatically with {transcribed.transcript.recogniser}."
