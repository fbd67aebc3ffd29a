from dataclasses import replace

import numpy as np
import pytest

from mci_assets.audio.decode import RATE
from mci_assets.audio.review import sound_view
from mci_assets.audio.settings import AudioSettings
from mci_assets.audio.spans import intersect, total_s
from mci_assets.audio.transcription import Transcriber
from mci_assets.core.edits import Edits
from mci_assets.core.hardware import Hardware
from mci_assets.core.recording import Recording
from mci_assets.store.runner import Runner
from mci_assets_tests.audio.sounds import TINY, load, noise, write_wav
from samples.interviews import interview, utterances


def listen(folder, recording, model=TINY, **options):
    settings = AudioSettings(whisper={"model": model})
    return Transcriber(
        [recording], settings, Runner(folder, 1), Hardware("cpu"), "speech/transcripts", **options
    )


def stored(folder):
    return {entry.parent.name + entry.name: entry.parent.name for entry in folder.glob("store/*/*/*")}


@pytest.fixture(scope="module")
def made(data):
    (answer,) = utterances("en", "mfa/61", data)
    asker = load(data / "speech/en/librispeech/1998-15444-0000.flac", 0.5)
    return interview([answer.sound()] * 2, [asker], questions=2, question_s=2.5)


@pytest.fixture(scope="module")
def session(made, tmp_path_factory):
    folder = tmp_path_factory.mktemp("transcription")
    return folder, Recording(
        task="speech", file=write_wav(folder / "a.wav", made.samples), start_s=0.25, speaker="second"
    )


def test_two_voices_on_one_track_give_the_participants_words_alone(session):
    (transcribed,) = listen(*session).transcribe()
    assert transcribed.voices.basis == "separated"
    assert len(transcribed.transcript.words) == pytest.approx(2 * 17, abs=2)
    assert transcribed.transcript.text.startswith("He began")


@pytest.mark.parametrize("name", ["transcript.txt", "transcript.TextGrid"])
def test_a_corrected_word_wins_and_redoes_nothing_but_the_reading(session, tmp_path, name):
    folder, recording = session
    first = listen(folder, recording)
    (transcribed,), states = first.transcribe(), first.encoder_states("speech/text")
    (tmp_path / name).write_text(sound_view(first, in_full=True).downloads[name].replace("wizard", "lizard"))
    before = stored(folder)

    second = listen(folder, replace(recording, transcript=tmp_path / name))
    (corrected,) = second.transcribe()
    assert (
        corrected.transcript.text
        == transcribed.transcript.text.replace("wizard", "lizard")
        != transcribed.transcript.text
    )
    assert corrected.transcript.verbatim
    assert (corrected.voices.participant, corrected.voices.others) == (
        transcribed.voices.participant,
        transcribed.voices.others,
    )
    assert second.encoder_states("speech/text") == states
    assert [step for key, step in stored(folder).items() if key not in before] == ["supplied_transcript"]


def test_a_word_corrected_in_review_keeps_the_voice_and_every_time_and_computes_nothing(session):
    folder, recording = session
    (heard,), before = listen(*session).transcribe(), stored(folder)
    view = sound_view(listen(*session), in_full=False)
    assert [speaker.chosen for speaker in view.speakers] == [False, True]
    line = next(row.edit for row in view.words.rows if "wizard" in row.edit.was)
    edits = Edits(words=(replace(line, text=line.was.replace("wizard", "lizard")),))
    (corrected,) = listen(folder, replace(recording, edits=edits)).transcribe()
    changed = [
        (a, b) for a, b in zip(heard.transcript.words, corrected.transcript.words, strict=True) if a != b
    ]
    assert [(replace(a, text="lizard") == b, a.text) for a, b in changed] == [(True, "wizard")]
    assert (corrected.voices, corrected.warnings, stored(folder)) == (heard.voices, heard.warnings, before)


def test_an_export_of_one_voice_does_not_quietly_cancel_the_choice_of_another(session, tmp_path):
    folder, recording = session
    (file := tmp_path / "a.txt").write_text(sound_view(listen(*session), True).downloads["transcript.txt"])
    (result,) = listen(folder, replace(recording, transcript=file, speaker="first")).transcribe()
    assert "chooses another voice than the corrected transcript" in result.reason


def test_the_review_shows_the_voice_that_the_run_chose_from_the_whole_theme(session):
    alone = listen(session[0], replace(session[1], speaker=None))
    (key,) = alone.settled()
    for index in (0, 1):
        view = sound_view(replace(alone, from_run={key: index}), in_full=False)
        assert [speaker.chosen for speaker in view.speakers].index(True) == index


def test_supplied_turns_overrule_who_says_most_and_filter_unnamed_captions(session, made, tmp_path):
    folder, recording = session
    rows = [
        (name, span) for name, spans in [("A", made.interviewer), ("B", made.participant)] for span in spans
    ]
    turns, captions = tmp_path / "a.rttm", tmp_path / "a.srt"
    turns.write_text(
        "".join(f"SPEAKER a 1 {s.start_s} {s.length_s} <NA> <NA> {n} <NA> <NA>\n" for n, s in rows)
    )
    captions.write_text(
        "1\n00:00:00,600 --> 00:00:03,000\nasked\n\n2\n00:00:04,000 --> 00:00:08,000\nanswered\n"
    )
    (transcribed,) = listen(
        folder, replace(recording, start_s=None, turns=turns, transcript=captions, speaker="A")
    ).transcribe()
    assert total_s(intersect(transcribed.voices.participant, made.interviewer)) > 0.9 * total_s(
        transcribed.voices.participant
    )
    assert transcribed.transcript.text == "asked"


def test_the_participants_own_channel_leaves_out_what_leaks_in_from_the_other(made, tmp_path):
    asking = np.zeros(len(made.samples), bool)
    for start_s, end_s in made.interviewer:
        asking[round(start_s * RATE) : round(end_s * RATE)] = True
    channels = [made.samples * np.where(asking == side, 1, 0.2) for side in (True, False)]
    file = write_wav(tmp_path / "a.wav", np.stack(channels, axis=1).astype("f4"))
    recording = Recording(task="fluency", file=file, speaker="right")
    (transcribed,) = listen(tmp_path, recording, word_list_prompts=lambda _: None).transcribe()
    assert total_s(intersect(transcribed.voices.participant, made.interviewer)) < 0.4
    assert (
        total_s(intersect(transcribed.voices.others, made.participant))
        < 0.1
        < 8
        < total_s(transcribed.voices.participant)
    )


@pytest.mark.parametrize("level", [0, 0.02])
def test_a_minute_of_silence_or_noise_has_no_words_and_loads_no_whisper(tmp_path, level):
    recording = Recording(task="speech", file=write_wav(tmp_path / "a.wav", noise(60, level)))
    transcriber = listen(tmp_path, recording, model=str(tmp_path))
    (transcribed,) = transcriber.transcribe()
    assert (
        transcribed.voices.participant,
        transcribed.transcript.words,
        transcriber.encoder_states("text"),
    ) == (
        [],
        [],
        [None],
    )


def test_a_sustained_vowel_has_no_words_but_is_not_excluded(data, tmp_path):
    for file in sorted((data / "cohort/uams_pd/audio").rglob("*.wav"))[:4]:
        (transcribed,) = listen(
            tmp_path, Recording(task="speech", file=file), model=str(tmp_path)
        ).transcribe()
        assert (transcribed.transcript.words, transcribed.transcript.origin) == ([], "none")


def test_a_typed_word_list_with_audio_loads_no_whisper(data, tmp_path):
    (tmp_path / "a.txt").write_bytes("กาแฟ, ไก่".encode("cp874"))
    file = data / "speech/th/words/coffee-01.wav"
    recording = Recording(task="fluency", file=file, transcript=tmp_path / "a.txt", language="th")
    options = {"model": str(tmp_path), "word_list_prompts": lambda _: {}}
    transcriber = listen(tmp_path, recording, **options)
    listen(tmp_path, replace(recording, speaker="only"), **options).fetch_models()
    assert transcriber.transcribe()[0].transcript.text == "กาแฟ, ไก่"


def test_a_20_ms_clip_is_excluded_with_its_length(tmp_path):
    recording = Recording(task="speech", file=write_wav(tmp_path / "a.wav", noise(0.02)))
    assert listen(tmp_path, recording).transcribe()[0].reason == "the recording is only 20 ms long"
