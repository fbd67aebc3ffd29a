"""From rows of the table to the participant's speech and words. Speech and fluency both start here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from mci_assets.audio import transcription_steps as steps
from mci_assets.audio.clip import Channel, Clip
from mci_assets.audio.formats.files import turns_of_recording
from mci_assets.audio.settings import AudioSettings
from mci_assets.audio.spans import subtract, total_s
from mci_assets.audio.supplied import Supplied, Wanted, without_other_voices
from mci_assets.audio.transcript import Line, Recognition, Separation, Transcript, Voices
from mci_assets.audio.transcription_steps import Sound, Whisper
from mci_assets.audio.voices import LEAST_SEPARATED_S, by_named_turns, by_separation, by_turns
from mci_assets.core.errors import Unusable
from mci_assets.core.hardware import Hardware
from mci_assets.core.recording import Recording
from mci_assets.store.runner import Runner
from mci_assets.store.steps import OUTPUT, Call, Exclusion, Stored

T = TypeVar("T")

CHANNELS: dict[str, Channel] = {"left": "left", "right": "right"}


@dataclass(frozen=True, kw_only=True)
class Transcribed:
    """One recording. Without a file it has no clip, voices or conditions."""

    clip: Clip | None
    voices: Voices | None
    conditions: Mapping[str, float | None]
    transcript: Transcript

    @property
    def warnings(self) -> list[str]:
        return [*(self.voices.warnings if self.voices else []), *self.transcript.warnings]


Prompts = Callable[[Recording], Mapping[str, str] | None]


@dataclass(frozen=True)
class Transcriber:
    """Runs the steps for some recordings, and counts them under `asset`."""

    recordings: Sequence[Recording]
    settings: AudioSettings
    runner: Runner
    hardware: Hardware
    asset: str
    word_list_prompts: Prompts | None = None
    """For word lists: Whisper's prompt by language, or None to leave a recording unrecognised."""

    def transcribe(self) -> list[Transcribed | Exclusion]:
        """Find each participant's speech, and its words: the supplied ones, or else Whisper's."""
        transcribed = self._unrecognised
        calls = {row: call for row, call in self._recognitions.items() if not self.recordings[row].transcript}
        found = self._run(calls, self.asset)
        return [_with_recognition(one, found.get(row)) for row, one in enumerate(transcribed)]

    def encoder_states(self, asset: str) -> list[list[float] | None]:
        """Give the mean of Whisper's encoder states over each participant's speech, if there is any."""
        # A corrected transcript has the same sound as the recognition it corrects, so that one's pass serves.
        shared = {
            row: call
            for row, call in self._recognitions.items()
            if not self.recordings[row].transcript or self.runner.has(call)
        }
        found = self._run(shared, self.asset)
        states = {row: one.value.encoder_state for row, one in found.items() if isinstance(one, Stored)}
        calls = {
            row: steps.ENCODE(*call.args[:4])
            for row, call in self._recognitions.items()
            if row not in states and self.recordings[row].transcript
        }
        states |= {row: one.value for row, one in self._run(calls, asset).items() if isinstance(one, Stored)}
        return [states.get(row) for row in range(len(self.recordings))]

    def reviews(self) -> list[Path | None]:
        """Give each recording a stored folder with fragment.html, its audio and the exported transcripts."""
        asset = f"{self.asset.partition('/')[0]}/evaluation_reports"
        transcribed = {row: one for row, one in enumerate(self.transcribe()) if isinstance(one, Transcribed)}
        clips = {row: steps.COMPRESS(one.clip, folder=OUTPUT) for row, one in transcribed.items() if one.clip}
        audio = {r: s.folder / s.value for r, s in self._run(clips, asset).items() if isinstance(s, Stored)}
        calls = {
            row: steps.REVIEW(
                audio.get(row), one.voices, one.transcript, self.recordings[row].start_s or 0.0, folder=OUTPUT
            )
            for row, one in transcribed.items()
        }
        folders = {row: s.folder for row, s in self._run(calls, asset).items() if isinstance(s, Stored)}
        return [folders.get(row) for row in range(len(self.recordings))]

    def fetch_models(self) -> None:
        """Download and convert the models that these recordings could need."""
        from mci_assets.audio.voiceprints import load_weights
        from mci_assets.audio.whisper.recognition import load_engine

        sounds = [recording for recording in self.recordings if recording.file]
        if any(not (recording.turns or self._is_own_track(recording)) for recording in sounds):
            load_weights()
        # Speech needs the encoder even beside a transcript. A typed word list needs no Whisper.
        if any(not (self.word_list_prompts and recording.transcript) for recording in sounds):
            load_engine(self._whisper.engine, self._whisper.model, self.hardware)

    @cached_property
    def _whisper(self) -> Whisper:
        return Whisper(self.settings.whisper.engine, self.settings.whisper.model, self.hardware)

    @cached_property
    def _sounds(self) -> dict[int, Stored[Sound] | Exclusion]:
        clips = {row: clip for row, recording in enumerate(self.recordings) if (clip := _clip(recording))}
        return self._run(
            {row: steps.DETECT_SPEECH(clip, self.settings.activity) for row, clip in clips.items()}
        )

    @cached_property
    def _unrecognised(self) -> list[Transcribed | Exclusion]:
        """Give all that is known of each recording without Whisper."""
        rows = list(enumerate(self.recordings))
        supplied = self._run({row: self._reading(r, r.transcript) for row, r in rows if r.transcript})
        turns = self._run(
            {row: steps.READ_TURNS(r.turns, self._code_page(r), r.speaker) for row, r in rows if r.turns}
        )
        mixed = {}
        for row, recording in rows:
            sound, text, clip = self._sounds.get(row), supplied.get(row), _clip(recording)
            if clip and isinstance(sound, Stored) and not isinstance(text, Exclusion):
                marked = recording.turns or (text and text.value.turns)
                splittable = total_s(sound.value.speech) >= LEAST_SEPARATED_S and not sound.value.held_vowel
                if splittable and not (marked or self._is_own_track(recording)):
                    mixed[row] = steps.SEPARATE(clip, sound.value.speech)
        separated = self._run(mixed)

        transcribed: list[Transcribed | Exclusion] = []
        for row, recording in rows:
            try:
                parts = _value(self._sounds, row), _value(supplied, row), _value(turns, row)
                transcribed.append(self._transcribed(recording, *parts, _value(separated, row)))
            except Unusable as unusable:
                transcribed.append(Exclusion(str(unusable)))
        return transcribed

    @cached_property
    def _recognitions(self) -> dict[int, Call[Recognition]]:
        """Give the call that would recognise each recording that has speech."""
        calls = {}
        for row, (recording, one) in enumerate(zip(self.recordings, self._unrecognised, strict=True)):
            if isinstance(one, Exclusion) or not (one.clip and one.voices and one.voices.participant):
                continue
            sound, language = _value(self._sounds, row), recording.language
            prompts = self.word_list_prompts(recording) if self.word_list_prompts else None
            if (sound and sound.held_vowel) or (self.word_list_prompts and prompts is None):
                continue
            if prompts and language:
                prompts = {language: prompts.get(language, "")}
            candidates = () if language else self.settings.languages
            calls[row] = steps.RECOGNISE(
                one.clip,
                one.voices.participant,
                one.voices.others,
                self._whisper,
                language,
                candidates,
                prompts,
            )
        return calls

    def _transcribed(
        self,
        recording: Recording,
        sound: Sound | None,
        supplied: Supplied | None,
        turns: Mapping[str, list[Line]] | None,
        split: Separation | None,
    ) -> Transcribed:
        transcript = supplied.transcript if supplied else Transcript(language=recording.language)
        if not (recording.file and sound):
            return Transcribed(clip=None, voices=None, conditions={}, transcript=transcript)
        if turns:
            lines = turns_of_recording(turns, recording.file)
            part = (recording.start_s, recording.end_s)
            voices = by_named_turns(sound.speech, lines, recording.speaker, part, sound.duration_s)
        elif supplied and (marked := supplied.turns_in(sound.speech)):
            voices = by_turns(sound.speech, marked, sound.duration_s)
        elif not self._is_own_track(recording):
            voices = by_separation(
                sound.speech, split, recording.speaker, sound.duration_s, bool(self.word_list_prompts)
            )
        else:
            own = subtract(sound.speech, sound.other_channel)
            voices = Voices(
                duration_s=sound.duration_s, participant=own, others=sound.other_channel, basis="own track"
            )
        if supplied and supplied.shared:
            transcript = without_other_voices(transcript, voices)
        return Transcribed(
            clip=_clip(recording), voices=voices, conditions=sound.conditions, transcript=transcript
        )

    def _reading(self, recording: Recording, file: Path) -> Call[Supplied]:
        return steps.READ_SUPPLIED(file, Wanted.of(recording, self.settings, bool(self.word_list_prompts)))

    def _code_page(self, recording: Recording) -> str:
        return Wanted.of(recording, self.settings).code_page

    def _is_own_track(self, recording: Recording) -> bool:
        return not self.settings.speakers.separate or (recording.speaker or "").lower() in ("only", *CHANNELS)

    def _run(
        self, calls: Mapping[int, Call[T]], asset: str | None = None
    ) -> dict[int, Stored[T] | Exclusion]:
        results: Iterable[Stored[T] | Exclusion] = self.runner.map(asset or self.asset, calls.values())
        return dict(zip(calls, results, strict=True))


def _clip(recording: Recording) -> Clip | None:
    channel = CHANNELS.get((recording.speaker or "").lower())
    return Clip(recording.file, recording.start_s, recording.end_s, channel) if recording.file else None


def _value(results: Mapping[int, Stored[T] | Exclusion], row: int) -> T | None:
    if isinstance(result := results.get(row), Exclusion):
        raise Unusable(result.reason)
    return result.value if result else None


def _with_recognition(
    transcribed: Transcribed | Exclusion, found: Stored[Recognition] | Exclusion | None
) -> Transcribed | Exclusion:
    if isinstance(found, Exclusion):
        return found
    return (
        replace(transcribed, transcript=found.value.transcript)
        if found and isinstance(transcribed, Transcribed)
        else transcribed
    )
