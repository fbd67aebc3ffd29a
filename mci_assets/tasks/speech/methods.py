"""The speech task's paragraph for a paper's methods section."""

from mci_assets.audio.settings import AudioSettings
from mci_assets.core.hub import public_name
from mci_assets.tasks.speech.settings import SpeechSettings


def describe_methods(speech: SpeechSettings, audio: AudioSettings) -> str:
    voice, networks = speech.voice, speech.networks
    return (
        f"Recordings without a supplied transcript were transcribed with {public_name(audio.whisper.model)}. "
        "Only the participant's speech was measured. "
        f"Praat gave pitch ({voice.pitch_floor_hz:g} to {voice.pitch_ceiling_hz:g} Hz), four formants "
        f"(ceiling {voice.formant_ceiling_hz} Hz), variation in intensity, harmonics-to-noise and "
        "glottal-to-noise excitation ratios, local jitter and shimmer, and 12 MFCCs, over voiced frames. "
        f"A pause was at least {speech.shortest_pause_s:g} s with neither speech nor voicing, within the "
        "participant's turn. Transcripts gave rates of speech, fillers, repeats, pronouns and vague words, "
        "and the moving-average type-token ratio; Chinese was counted in simplified characters. "
        "The linear model took these measures and the mean of Whisper's encoder states, centred by language, "
        f"with a ridge penalty of {speech.linear.penalty:g} ({speech.linear.mmse_penalty:g} for MMSE). "
        "The family model also took the delay before answering, the mean Zipf frequency of content words, "
        "content units where the prompt had a list, and core words: the share said of the stems that a third "
        "of the training controls and at least five people used, the speaker left out. It fitted one ridge "
        "each to timing, voice, words, content, BERT's mean state and Whisper's, centred by language, and "
        "weighted them by non-negative least squares on scores from five inner folds. "
        f"Text networks read the frozen token states of {public_name(speech.bert.english)}, "
        f"{public_name(speech.bert.chinese)} or, for other languages, {public_name(speech.bert.other)}, "
        f"through two transformer layers per language (width {networks.width}, {networks.heads} heads), "
        "their cosine similarity to a reference description, or both. "
        "Where the study supplied no reference, one was made "
        "from the training fold's controls. The audio network read the voice and timing measures, and the "
        "multimodal network joined its hidden layer to that of the combined-similarity network. "
        f"Networks were trained with AdamW for up to {networks.epochs} epochs, and stopped after "
        f"{networks.patience} without gain on a held-out fifth of the training participants."
    )
