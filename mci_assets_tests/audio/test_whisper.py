import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.audio.activity import FRAME, FRAME_S, frame_flags, silero_voice
from mci_assets.audio.decode import RATE
from mci_assets.audio.formats.files import read_document
from mci_assets.audio.settings import ActivitySettings
from mci_assets.audio.spans import Span, merge, subtract
from mci_assets.audio.whisper.engine import Encoded, Piece, Reading
from mci_assets.audio.whisper.fast import log_mel
from mci_assets.audio.whisper.reading import WindowDecoder, loop_start
from mci_assets.audio.whisper.recognition import encoder_state, load_engine, recognise
from mci_assets.audio.whisper.windows import pack
from mci_assets.core.errors import InputError, Unusable
from mci_assets.core.hardware import Hardware
from mci_assets_tests.audio.sounds import TINY, load, noise
from samples.interviews import in_turn, utterances
from samples.scoring import fillers

LONG_NOISE = noise(200)


@pytest.fixture(scope="module")
def engine():
    return load_engine("ctranslate2", TINY, Hardware("cpu"))


def transcribe(engine, samples, **options):
    return recognise(engine, samples, silero_voice(samples, ActivitySettings()), **options)


@pytest.mark.parametrize("bands", [80, 128])
def test_the_spectrogram_is_openais(data, bands):
    import whisper

    samples = load(data / "speech/en/mfa/61-70968-0000.flac")
    expected = whisper.log_mel_spectrogram(whisper.pad_or_trim(samples), bands)
    np.testing.assert_allclose(log_mel(samples, bands), expected, atol=1e-3)


def test_noisy_spontaneous_speech_keeps_its_fillers_and_word_times_and_is_the_same_twice(data, engine):
    (spoken,) = utterances("en", "mfa/cold_corpus3", data)
    first, second = (transcribe(engine, spoken.sound(), candidates=["zh", "en"]) for _ in range(2))
    transcript = first.transcript
    assert first == second
    assert (transcript.language, transcript.verbatim) == ("en", True)
    assert fillers(spoken.text, transcript.text)[1] >= 4

    marked = {x.text: x.start_s for x in read_document(spoken.file.with_suffix(".TextGrid"), "cp1252").lines}
    starts = {word.text.lower(): word.start_s for word in transcript.words}
    for word in ("hopefully", "levels", "bunch", "happened"):
        assert starts[word] == pytest.approx(marked[word], abs=0.5)


def test_no_turn_of_a_recording_longer_than_a_window_is_skipped(data, engine):
    spoken = utterances("en", "librispeech", data)[1::5]
    samples, places = in_turn([utterance.sound() for utterance in spoken], gap_s=4)
    words = transcribe(engine, samples, language="en").transcript.words
    for utterance, place in zip(spoken, places, strict=True):
        found = sum(place.start_s <= word.start_s <= place.end_s for word in words)
        assert found == pytest.approx(len(utterance.text.split()), rel=0.25, abs=2)


def test_mandarin_is_detected_or_else_named_as_outside_the_study(data, engine):
    samples = load(data / "speech/zh/aishell1_test/BAC009S0904W0278.wav")
    transcript = transcribe(engine, samples, candidates=["en", "zh"]).transcript
    assert (transcript.language, transcript.text[:3]) == ("zh", "我国的")
    with pytest.raises(Unusable, match="sounds like zh"):
        transcribe(engine, np.tile(samples, 2), candidates=["en"])  # Under 3 s, it is only a warning.


def test_both_engines_hear_the_same_words_and_voice_at_any_gain(data, engine):
    samples = load(data / "speech/en/mfa/61-70968-0000.flac")
    original = transcribe(
        load_engine("openai-whisper", TINY, Hardware("cpu")), samples, candidates=["en", "zh"]
    )
    assert "vanished behind the curtain" in original.transcript.text
    assert 2 < next(word.start_s for word in original.transcript.words if word.text == "vanished") < 3.5
    quiet = encoder_state(engine, samples / 30, silero_voice(samples / 30, ActivitySettings()))
    assert np.corrcoef(quiet, original.encoder_state)[0, 1] > 0.99


def test_a_folder_without_a_model_is_the_users_to_mend(tmp_path):
    with pytest.raises(InputError, match=r"model\.safetensors"):
        load_engine("ctranslate2", tmp_path, Hardware("cpu"))


spans = st.lists(st.tuples(st.integers(0, 200), st.integers(0, 200)), max_size=5).map(merge)


@given(spans, spans)
def test_windows_hold_all_the_participants_speech_once_and_nobody_elses(speech, turns):
    others, count = subtract(turns, speech), len(LONG_NOISE) // FRAME
    windows = pack(LONG_NOISE, speech, others)
    used = np.bincount([frame for window in windows for frame in window.frames], minlength=count)
    assert all(window.length_s <= 30 for window in windows)
    assert (used[frame_flags(speech, count)] == 1).all()
    assert not used[frame_flags(others, count)].any()


def paced(words, each_s):
    return [Piece(f" {word}", i * each_s, (i + 1) * each_s) for i, word in enumerate(words)]


def test_a_real_repeat_is_kept_and_a_loop_is_cut_after_its_first_round():
    words = ["some", *["words"] * 6]
    assert loop_start(paced(words, 0.5), finished=True) is None
    assert loop_start(paced(words, 0.02), finished=True) == 2
    assert loop_start(paced(words, 0.5), finished=False) == 2


class Scripted:
    """Gives these readings in turn, since a real model cannot be made to fail on cue."""

    def __init__(self, *readings):
        self.readings = iter(readings)

    def encode(self, samples):
        return Encoded(samples, samples)

    def read(self, windows, language, prompt):
        return [next(self.readings)]


def read_ten_seconds(*readings):
    decoder = WindowDecoder(Scripted(*readings), LONG_NOISE[: 10 * RATE], "en", "")
    windows = pack(decoder.samples, [Span(0, 10)], [])
    return decoder, decoder.read(windows, [None])


def test_speech_left_unread_is_read_again_in_its_place():
    decoder, pieces = read_ten_seconds(Reading(paced("abc", 2)), Reading(paced("de", 2)))
    assert [(p.text, p.start_s) for p in pieces[2:]] == [
        (text, pytest.approx(start_s, abs=FRAME_S)) for text, start_s in [(" c", 4), (" d", 6), (" e", 8)]
    ]
    assert decoder.unread_s == []


def test_speech_that_stays_unread_is_counted():
    decoder, pieces = read_ten_seconds(Reading(paced("abc", 2)), Reading([]))
    assert (len(pieces), sum(decoder.unread_s)) == (3, pytest.approx(4, abs=0.1))


def test_a_window_with_too_many_tokens_is_read_in_halves_and_not_cut_off():
    halves = Reading(paced("abcdefg", 1)), Reading(paced("hijklmn", 1))
    _, pieces = read_ten_seconds(Reading(paced("ab", 5), finished=False), *halves)
    assert "".join(piece.text.strip() for piece in pieces) == "abcdefghijklmn"
