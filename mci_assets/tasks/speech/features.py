"""One recording's measures, from its transcript and its acoustics. Too quick to be worth storing."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property

from mci_assets.audio.languages import is_dialect
from mci_assets.audio.stemming import stem
from mci_assets.audio.supplied import NO_WORDS
from mci_assets.audio.transcription import Transcribed
from mci_assets.store.steps import Exclusion, Stored
from mci_assets.task.base import Measures
from mci_assets.tasks.speech.columns import STEMS
from mci_assets.tasks.speech.dictionary import MEASURES
from mci_assets.tasks.speech.measures.acoustics import Acoustics
from mci_assets.tasks.speech.measures.content_units import (
    UnitList,
    find_units,
    measure_units,
    words_and_stops,
)
from mci_assets.tasks.speech.measures.content_words import content_words, measure_frequency, split_words
from mci_assets.tasks.speech.measures.lexical import is_description, measure_words, to_units
from mci_assets.tasks.speech.measures.timing import (
    Timing,
    find_timing,
    measure_rates,
    measure_response,
    measure_timing,
)


def units_of(transcribed: Transcribed) -> list[str]:
    return to_units(word.text for word in transcribed.transcript.words)


def unmarked_units(transcribed: Transcribed) -> list[str]:
    """Leave out what the transcriber marked as a filler, such as "like"."""
    return to_units(word.text for word in transcribed.transcript.words if not word.is_filler)


def describes(transcribed: Transcribed) -> bool:
    return is_description(units_of(transcribed), transcribed.transcript.language)


def require_something(
    transcribed: Transcribed, acoustics: Stored[Acoustics]
) -> Stored[Acoustics] | Exclusion:
    """Exclude a recording with neither a voice nor words. A stray word heard in noise is none."""
    typed = transcribed.transcript.origin == "supplied" and transcribed.transcript.words
    if acoustics.value.voiced or typed or describes(transcribed):
        return acoustics
    if transcribed.voices is None:
        return Exclusion(NO_WORDS)
    if transcribed.voices.others:
        return Exclusion("no words and no voice of the participant were found, only other people's")
    return Exclusion("no words and no voice were found: the recording is silence or noise, or too short")


@dataclass(frozen=True)
class SpeechFeatures:
    transcribed: Transcribed
    acoustics: Acoustics
    shortest_pause_s: float
    unit_list: UnitList | None

    @cached_property
    def words(self) -> list[str]:
        """The words of connected speech. A held vowel has none."""
        units = unmarked_units(self.transcribed) if describes(self.transcribed) else []
        return split_words(units, self.transcribed.transcript.language)

    @cached_property
    def in_dialect(self) -> bool:
        return is_dialect("".join(self.words))

    @cached_property
    def content(self) -> list[str]:
        return content_words(self.words, self.transcribed.transcript.language)

    @cached_property
    def earned_units(self) -> dict[str, str | None]:
        language = self.transcribed.transcript.language
        if not (self.unit_list and self.words):
            return {}
        phrases = [phrase for phrases in self.unit_list.values() for phrase in phrases]
        listed = "".join(part for phrase in phrases for word in phrase for part in word)
        fits = not self.in_dialect or is_dialect(listed)
        text = " ".join(line.speech for line in self.transcribed.transcript.lines)
        return find_units(words_and_stops(text, language), self.unit_list, language) if fits else {}

    @cached_property
    def timing(self) -> Timing:
        if not (voices := self.transcribed.voices):
            return Timing([], [])
        return find_timing(voices.participant, self.acoustics.voiced, voices.others, self.shortest_pause_s)

    @cached_property
    def features(self) -> dict[str, float | None]:
        transcript = self.transcribed.transcript
        features: dict[str, float | None] = dict.fromkeys(MEASURES)
        features |= self.acoustics.measures
        units, fillers = unmarked_units(self.transcribed), sum(word.is_filler for word in transcript.words)
        features |= measure_words(units, transcript.language, transcript.verbatim, fillers)
        if not self.in_dialect:
            features |= measure_frequency(self.content, transcript.language)
        if self.earned_units and (words := features["word_count"]):
            features |= measure_units(self.earned_units, words)
        if self.timing.runs and (voices := self.transcribed.voices):
            features |= measure_response(self.timing.runs, voices.others)
            features |= measure_timing(self.timing, self.acoustics.voiced)
            if words := features["word_count"]:
                features |= measure_rates(words, self.timing)
        return features

    def gaps(self) -> Iterator[str]:
        """Say why measures are undefined."""
        if self.transcribed.voices is None:
            yield "there is no sound, so voice and timing measures are undefined"
        elif not self.acoustics.voiced:
            yield "no voice was found in the sound, so voice measures are undefined"
        elif self.acoustics.measures["f0_median_hz"] is None:
            yield "the pitch cannot be followed for sure, so pitch, HNR, jitter and shimmer are undefined"
        if not describes(self.transcribed):
            yield "there are too few words for the text models"
        elif self.in_dialect:
            yield "the Chinese is not Mandarin, so fillers, pronouns and other kinds of word are undefined"
        elif self.features["fillers_per_100_words"] is None:
            yield "fillers are counted only in verbatim English or Chinese transcripts"

    def measures(self, model_inputs: Mapping[str, object], stated_language: str | None) -> Measures:
        transcribed, transcript, has_words = (
            self.transcribed,
            self.transcribed.transcript,
            describes(self.transcribed),
        )
        # If one class is more often typed, wordless or without sound, a model could learn just that.
        provenance = {
            "transcript_supplied": transcript.origin == "supplied",
            "has_words": has_words,
            "has_sound": transcribed.voices is not None,
        }
        stems = {stem(word, transcript.language) for word in self.content}
        return Measures(
            features=self.features,
            model_inputs={**model_inputs, STEMS: " ".join(sorted(stems))},
            # Whisper names a language even for a vowel.
            language=transcript.language if has_words or transcript.origin == "supplied" else stated_language,
            conditions={**transcribed.conditions, **{name: float(flag) for name, flag in provenance.items()}},
            amount={name: self.features[name] for name in ("word_count", "talk_time_s")},
            notes=[*transcribed.warnings, *self.gaps()],
            warnings=transcribed.warnings,
            details={"text": transcript.text, "words": [asdict(word) for word in transcript.words]}
            | ({"content_units": self.earned_units} if self.earned_units else {}),
        )
