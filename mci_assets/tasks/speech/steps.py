"""The speech task's own steps. Each takes only what it uses, so a corrected word redoes no acoustics."""

from collections.abc import Sequence
from pathlib import Path

from mci_assets.audio.clip import Clip
from mci_assets.audio.spans import Span
from mci_assets.core.hardware import Hardware
from mci_assets.store.steps import Step
from mci_assets.tasks.speech.measures.acoustics import Acoustics
from mci_assets.tasks.speech.measures.bert import embed_tokens, write_states
from mci_assets.tasks.speech.settings import VoiceSettings

STATES = "states.safetensors"


def measure_acoustics(
    clip: Clip | None, speech: Sequence[Span], others: Sequence[Span], settings: VoiceSettings
) -> Acoustics:
    if clip is None:
        return Acoustics([], {})
    from mci_assets.audio.decode import decode
    from mci_assets.tasks.speech.measures.voice import measure_voice

    return measure_voice(decode(clip), speech, others, settings)


def embed_words(words: Sequence[str], model: str, hardware: Hardware, folder: Path) -> int:
    """Store BERT's states and count them. Punctuation is left out: it tells who typed, not who spoke."""
    if not words:
        return 0
    states = embed_tokens(" ".join(words), model, hardware)
    write_states(states, folder / STATES)
    return len(states)


MEASURE_ACOUSTICS = Step("acoustics", measure_acoustics)
BERT_BYTES = 2**30
EMBED_WORDS = Step("bert_states", embed_words, model_bytes=BERT_BYTES)
# A name of its own keeps references out of the count of recordings.
EMBED_REFERENCE = Step("reference_states", embed_words, model_bytes=BERT_BYTES)
