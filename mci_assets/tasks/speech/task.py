"""The speech task: picture descriptions and other speech, held vowels included."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from mci_assets.audio.conversation import Conversation
from mci_assets.audio.methods import transcription_methods
from mci_assets.audio.review import sound_view
from mci_assets.audio.transcription import Transcribed, Transcriber
from mci_assets.core.hub import fetch_model
from mci_assets.core.review_view import Settled, View
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import repeated_splits
from mci_assets.evaluation.small_groups import categories_to_merge
from mci_assets.store.steps import OUTPUT, Call, Exclusion, Stored
from mci_assets.task.base import Measures, ModelSet, Task, ThemeResults
from mci_assets.task.tables_and_figures import TableOrFigure
from mci_assets.tasks.speech.columns import MEAN_STATES, PROMPT, REFERENCE_STATES, TEXT_STATES, WHISPER_STATES
from mci_assets.tasks.speech.features import SpeechFeatures, describes, require_something, units_of
from mci_assets.tasks.speech.measures.acoustics import Acoustics
from mci_assets.tasks.speech.measures.bert import MODEL_FILES, read_states
from mci_assets.tasks.speech.methods import measuring_methods, speech_model_methods
from mci_assets.tasks.speech.model_set import choose_models
from mci_assets.tasks.speech.prompt_files import embed_references
from mci_assets.tasks.speech.review import HEADLINE, listings
from mci_assets.tasks.speech.settings import SpeechSettings
from mci_assets.tasks.speech.steps import EMBED_WORDS, MEASURE_ACOUSTICS, STATES
from mci_assets.tasks.speech.tables_and_figures import compare_by_language, compare_models
from mci_assets.tasks.speech.unit_lists import find_unit_list

TRANSCRIPTS = "speech/transcripts"
ACOUSTIC_FEATURES = "speech/acoustic_features"
TEXT_EMBEDDINGS = "speech/text_embeddings"


class SpeechTask(Task[SpeechSettings]):
    def fetch_models(self) -> None:
        self._transcriber.fetch_models()
        stated = ([r.language] if r.language else self.audio.languages for r in self.recordings)
        for model in {self.settings.bert.model_for(code) for codes in stated for code in codes}:
            fetch_model(model, MODEL_FILES)

    def transcripts(self) -> list[Transcribed | Exclusion]:
        return self._transcribed

    def acoustic_features(self) -> list[Stored[Acoustics] | Exclusion]:
        """Measure each voice, and exclude what holds neither a voice nor words."""
        results = self.runner.map(ACOUSTIC_FEATURES, map(self._acoustics_call, self._transcribed))
        return [
            require_something(transcribed, result)
            if isinstance(transcribed, Transcribed) and isinstance(result, Stored)
            else result
            for transcribed, result in zip(self._transcribed, results, strict=True)
        ]

    def text_embeddings(self) -> list[Stored[int] | Exclusion]:
        """Store BERT's states for each recording's words, and give the number of tokens."""
        return self.runner.map(TEXT_EMBEDDINGS, map(self._embedding_call, self._transcribed))

    def measure(self) -> list[Measures | Exclusion]:
        results = zip(
            self._speech_features(),
            self.text_embeddings(),
            self._transcriber.encoder_states(ACOUSTIC_FEATURES),
            self._references(),
            self.recordings,
            strict=True,
        )
        measured: list[Measures | Exclusion] = []
        for speech_features, embedded, whisper, reference, recording in results:
            if isinstance(speech_features, Exclusion):
                measured.append(speech_features)
                continue
            states = embedded.folder / STATES if isinstance(embedded, Stored) and embedded.value else None
            inputs: dict[str, object] = {
                PROMPT: recording.prompt or "",
                TEXT_STATES: states,
                REFERENCE_STATES: reference,
                WHISPER_STATES: whisper and np.array(whisper),
                **dict.fromkeys(MEAN_STATES.values()),
            }
            if states:
                column = MEAN_STATES.get(speech_features.transcribed.transcript.language, MEAN_STATES[None])
                inputs[column] = read_states(states).mean(axis=0)
            measured.append(speech_features.measures(inputs, recording.language))
        return measured

    def model_set(self, inputs: pd.DataFrame, cohort: Cohort) -> ModelSet:
        splits = repeated_splits(cohort, self.settings.folds, self.seed, self.evaluation.repeats)
        return choose_models(
            inputs, cohort, splits, self.settings, self.evaluation.fits_all_models(len(cohort))
        )

    def tables_and_figures(self, theme_results: ThemeResults) -> list[TableOrFigure]:
        cohort = theme_results.cohort
        people = {
            language: len(set(cohort.people[cohort.languages == language]))
            for language in np.unique(cohort.languages).tolist()
        }
        rare = categories_to_merge(people)  # A lone speaker's metrics would give their diagnosis away.
        people = {language: count for language, count in people.items() if language not in rare}
        shown = [
            *self.feature_importance(theme_results, {"families": "Family model", "linear": "Linear model"}),
            compare_models(theme_results.results),
        ]
        return [*shown, compare_by_language(theme_results.results, people)] if len(people) > 1 else shown

    def review_view(self, in_full: bool) -> tuple[Measures | Exclusion, View]:
        (recording,), (features,) = self.recordings, self._speech_features()
        view = replace(sound_view(self._transcriber, in_full), headline=HEADLINE)
        if isinstance(features, Exclusion):
            return features, view
        shown = list(listings(features, recording.start_s or 0.0))
        return features.measures({}, recording.language), replace(view, listings=shown)

    def conversations(self) -> list[Conversation]:
        return self._transcriber.conversations()

    def settled(self, theme_results: ThemeResults | None) -> Settled:
        return self._transcriber.settled()

    def recording_methods(self, row: int, measures: Measures) -> Iterator[str]:
        transcribed = self._transcribed[row]
        assert isinstance(transcribed, Transcribed)
        yield from transcription_methods(transcribed, self.audio)
        yield from measuring_methods(measures, self.settings, self.audio)

    def model_methods(self, theme_results: ThemeResults) -> Iterator[str]:
        yield from super().model_methods(theme_results)
        yield from speech_model_methods(theme_results, self.settings)

    @cached_property
    def _transcriber(self) -> Transcriber:
        return Transcriber(
            self.recordings,
            self.audio,
            self.runner,
            self.hardware,
            TRANSCRIPTS,
            from_run=self.from_run,
            elsewhere=self.elsewhere,
        )

    @cached_property
    def _transcribed(self) -> list[Transcribed | Exclusion]:
        return self._transcriber.transcribe()

    def _speech_features(self) -> list[SpeechFeatures | Exclusion]:
        speech_features: list[SpeechFeatures | Exclusion] = []
        unit_list = cache(partial(find_unit_list, self))
        rows = zip(self.recordings, self._transcribed, self.acoustic_features(), strict=True)
        for recording, transcribed, acoustics in rows:
            if isinstance(acoustics, Exclusion):
                speech_features.append(acoustics)
            else:
                assert isinstance(transcribed, Transcribed)  # An exclusion passes through every later step.
                units = unit_list(recording.prompt, transcribed.transcript.language)
                speech_features.append(
                    SpeechFeatures(transcribed, acoustics.value, self.settings.shortest_pause_s, units)
                )
        return speech_features

    def _acoustics_call(self, transcribed: Transcribed | Exclusion) -> Call[Acoustics] | Exclusion:
        if isinstance(transcribed, Exclusion):
            return transcribed
        speech, others = (
            (transcribed.voices.participant, transcribed.voices.others) if transcribed.voices else ([], [])
        )
        return MEASURE_ACOUSTICS(transcribed.clip, speech, others, self.settings.voice)

    def _embedding_call(self, transcribed: Transcribed | Exclusion) -> Call[int] | Exclusion:
        if isinstance(transcribed, Exclusion):
            return transcribed
        model = self.settings.bert.model_for(transcribed.transcript.language)
        return EMBED_WORDS(
            units_of(transcribed) if describes(transcribed) else [], model, self.hardware, folder=OUTPUT
        )

    def _references(self) -> list[Path | None]:
        wanted = [
            (recording.prompt, transcribed.transcript.language)
            if isinstance(transcribed, Transcribed) and describes(transcribed)
            else None
            for recording, transcribed in zip(self.recordings, self._transcribed, strict=True)
        ]
        return embed_references(self, wanted, TEXT_EMBEDDINGS)
