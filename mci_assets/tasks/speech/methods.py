"""The speech task's sentences of the methods text."""

from collections.abc import Iterator

from mci_assets.audio.recognition.choice import Recognisers
from mci_assets.audio.settings import AudioSettings
from mci_assets.core.hardware import Hardware
from mci_assets.core.hub import public_name
from mci_assets.core.text import listed
from mci_assets.task.base import Measures, ThemeResults
from mci_assets.tasks.speech.columns import (
    CORE_WORDS,
    REFERENCE_STATES,
    TEXT_STATES,
    WHISPER_STATES,
    has_words,
)
from mci_assets.tasks.speech.models.core_words import FEWEST_SPEAKERS
from mci_assets.tasks.speech.models.families import SpeechFamilyLearner
from mci_assets.tasks.speech.models.linear import SpeechLinearLearner
from mci_assets.tasks.speech.models.spec import PARTS
from mci_assets.tasks.speech.settings import SpeechSettings


def measuring_methods(measures: Measures, speech: SpeechSettings, audio: AudioSettings) -> Iterator[str]:
    voice = speech.voice
    sentences = {
        "f1_mean_hz": (
            f"Over voiced frames, Praat gave four formants (ceiling {voice.formant_ceiling_hz} Hz), "
            "variation in intensity, 12 MFCCs, and the excitation for the glottal-to-noise excitation ratio."
        ),
        "f0_median_hz": (
            "It gave pitch, the harmonics-to-noise ratio, and local jitter and shimmer, in a range of pitch "
            f"fitted to each voice from one of {voice.pitch_floor_hz:g} to {voice.pitch_ceiling_hz:g} Hz."
        ),
        "pause_share": (
            f"A pause was at least {speech.shortest_pause_s:g} s with neither speech nor voicing, "
            "within the participant's turn."
        ),
        "response_delay_s": "The delay before answering another person was measured.",
        "speech_rate_words_per_min": "Rates of speech and articulation were measured.",
        "repeats_per_100_words": "Words and immediate repeats were counted.",
        "fillers_per_100_words": "Fillers were counted.",
        "pronouns_per_100_words": "Pronouns and vague words were counted.",
        "mattr_ratio": "Variety of words was the moving-average type-token ratio.",
        "word_frequency_zipf": "The mean Zipf frequency of content words was measured.",
        "content_unit_count": "Content units were counted from the prompt's list.",
    }
    yield from (text for name, text in sentences.items() if measures.features[name] is not None)
    if measures.language == "zh" and measures.features["word_count"]:
        yield "Chinese was counted in simplified characters."
    if measures.model_inputs[TEXT_STATES]:
        yield f"The text was embedded with {public_name(speech.bert.model_for(measures.language))}, frozen."
    if measures.model_inputs[WHISPER_STATES] is not None:
        small = Recognisers.of(audio, Hardware()).small
        yield f"The sound was embedded as the mean encoder state of {public_name(small)}."


def speech_model_methods(results: ThemeResults, speech: SpeechSettings) -> Iterator[str]:
    models, inputs = results.model_set.models, results.inputs
    if isinstance(families := models.get("families"), SpeechFamilyLearner) and families.reads(CORE_WORDS):
        yield (
            "Content included core words: the share said of the stems that a third of the training controls "
            f"and at least {FEWEST_SPEAKERS} people used, the speaker left out."
        )
    if isinstance(linear := models.get("linear"), SpeechLinearLearner):
        defined = inputs[list(linear.columns)].notna().any().sum()
        yield (
            f"The linear model was a logistic regression on {defined} measures"
            f"{' and the sound embedding' * bool(linear.whisper_width)}, "
            f"with a ridge penalty of {linear.penalty:g}."
        )
    if len(set(results.cohort.languages.tolist()) - {""}) > 1:
        yield "In these models, measures were centred by language."
    networks = {name.replace("_", " "): parts for name, parts in PARTS.items() if name in models}
    if not networks:
        return
    settings = speech.networks
    yield (
        f"Neural networks ({listed(list(networks))}) were trained with AdamW for up to {settings.epochs} "
        f"epochs, and stopped after {settings.patience} without gain on held-out training participants."
    )
    if any(parts.words for parts in networks.values()):
        yield (
            "Token states passed through two transformer layers per language "
            f"(width {settings.width}, {settings.heads} heads)."
        )
    if any(parts.reference for parts in networks.values()):
        supplied = inputs[REFERENCE_STATES][has_words(inputs)].notna()
        sources = ["supplied by the study"] * int(supplied.any())
        sources += ["made from the training fold's controls"] * int(not supplied.all())
        yield f"Similarity was the cosine to a reference description, {' or else '.join(sources)}."
    if "audio" in networks:
        yield "The audio network read the voice and timing measures."
    if "multimodal" in networks:
        yield "The multimodal network joined its hidden layer to that of the combined similarity network."
