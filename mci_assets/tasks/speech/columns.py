"""The columns that the learners read beside the measures. A recording that lacks one has it empty."""

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Bools

LANGUAGE = "language"
PROMPT = "prompt"
TEXT_STATES = "text_states"
"""The file of BERT's states for the participant's words."""
REFERENCE_STATES = "reference_states"
"""The same for the study's own description of the picture."""
WHISPER_STATES = "whisper_encoder_states"
"""The mean of Whisper's encoder states, as a vector."""
MEAN_STATES = {"en": "bert_english", "zh": "bert_chinese", None: "bert_other"}
"""The mean of BERT's states, as a vector. Each BERT has a space of its own, and so a column."""
STEMS = "stems"
"""The stems of the participant's content words, parted by spaces."""
CORE_WORDS = "core_word_share"
"""Made from the stems within each fit, since it is learnt from the controls."""


def has_words(inputs: pd.DataFrame) -> Bools:
    return inputs[TEXT_STATES].notna().to_numpy(np.bool_)


def has_sound(inputs: pd.DataFrame) -> Bools:
    return inputs["talk_time_s"].notna().to_numpy(np.bool_)


def find_lack(row: pd.DataFrame, *, words: bool, sound: bool) -> str | None:
    """Say what a recording lacks of that which a model needs."""
    if words and not has_words(row).all():
        return "the model needs connected speech, and too few words were found"
    if sound and not has_sound(row).all():
        return "the model needs the sound of the participant's voice, and there is none"
    return None


def texts_of(inputs: pd.DataFrame, column: str) -> list[str]:
    """Read a column of short texts, with "" where it is empty."""
    return [value if isinstance(value, str) else "" for value in inputs[column]]
