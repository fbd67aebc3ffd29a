import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import butter, sosfilt

from mci_assets.audio.activity import pydub_voice, silero_voice
from mci_assets.audio.conditions import recording_conditions
from mci_assets.audio.decode import RATE
from mci_assets.audio.formats.files import read_document
from mci_assets.audio.held import is_held_vowel
from mci_assets.audio.settings import ActivitySettings
from mci_assets.audio.spans import Span, gaps, intersect, merge, subtract, total_s
from mci_assets_tests.audio.sounds import load, noise
from samples.interviews import in_turn

SETTINGS = ActivitySettings()
pairs = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=6)


def seconds(spans):
    return {second for start, end in spans for second in range(int(start), int(end))}


@given(pairs, pairs)
def test_span_arithmetic_agrees_with_sets_of_seconds(first, second):
    a, b = merge(first), merge(second)
    assert seconds(a) == seconds(first)
    assert seconds(intersect(a, b)) == seconds(first) & seconds(second)
    assert seconds(subtract(a, b)) == seconds(first) - seconds(second)
    assert seconds(gaps(a, Span(5, 25))) == set(range(5, 25)) - seconds(first)
    assert total_s(a) == len(seconds(first))


@pytest.mark.parametrize("detector", [silero_voice, pydub_voice])
@pytest.mark.parametrize("gain_db", [0, -10, -20, -30])
def test_five_words_are_five_words_at_any_gain(data, detector, gain_db):
    names = ["coffee-01.wav", "coffee-04.wav", "coffee-08.wav", "laundry-12.wav", "massage-05.wav"]
    samples, places = in_turn([load(data / "speech/th/words" / name) for name in names], gap_s=1.5)
    recorded = np.round(samples * 10 ** (gain_db / 20) * 32767).astype(np.float32) / 32767
    found = merge(detector(recorded, SETTINGS), 0.3)
    assert [len(intersect(found, [place])) for place in places] == [1] * 5
    assert len(found) == 5


@pytest.mark.parametrize("detector", [silero_voice, pydub_voice])
@pytest.mark.parametrize("level", [0, 1e-4, 0.1])
def test_silence_and_steady_noise_hold_no_voice(detector, level):
    assert detector(noise(20, level), SETTINGS) == []


def test_a_quiet_speaker_is_still_heard_after_a_loud_one(data):
    loud = load(data / "speech/en/librispeech/1688-142285-0000.flac") * 10
    quiet = load(data / "speech/en/mfa/cold_corpus3.wav")
    lines = read_document(data / "speech/en/mfa/cold_corpus3.TextGrid", "cp1252").lines
    words = merge(
        (line.start_s + len(loud) / RATE, line.end_s + len(loud) / RATE) for line in lines if line.text
    )
    assert total_s(intersect(silero_voice(np.concatenate([loud, quiet]), SETTINGS), words)) > 0.9 * total_s(
        words
    )


def test_no_sustained_vowel_would_reach_whisper(data):
    vowels = [load(file) for file in sorted((data / "cohort/uams_pd/audio").rglob("*.wav"))]
    assert len(vowels) == 81
    heard = [(vowel, silero_voice(vowel, SETTINGS)) for vowel in vowels]
    assert [i for i, (vowel, speech) in enumerate(heard) if speech and not is_held_vowel(vowel, speech)] == []


def test_speech_is_no_held_vowel_even_in_loud_noise(data):
    for file in [*(data / "speech/th/words").glob("*.wav"), *(data / "speech/en").glob("*/*.wav")]:
        samples = load(file)
        for heard in samples, samples + noise(len(samples) / RATE, samples.std()):
            assert not is_held_vowel(heard, [Span(0, 0.5)])


@pytest.mark.parametrize("gain", [1, 0.1])
def test_speech_is_no_held_vowel_for_a_timers_beep(data, gain):
    beep = 0.7 * np.sin(2 * np.pi * 440 * np.arange(3 * RATE, dtype=np.float32) / RATE)
    samples = np.concatenate([gain * load(data / "speech/en/mfa/61-70968-0000.flac"), beep])
    assert not is_held_vowel(samples, silero_voice(samples, SETTINGS))


@pytest.mark.parametrize("talk_s", [1, 18])
def test_conditions_do_not_depend_on_how_much_is_said(talk_s):
    samples = noise(20, 0.001)
    samples[: talk_s * RATE] *= 100
    conditions = recording_conditions(samples, [Span(0, talk_s)])
    assert conditions["level_dbfs"] == pytest.approx(-20, abs=0.2)
    assert conditions["background_noise_dbfs"] == pytest.approx(-60, abs=0.6)


def test_hiss_is_measured_under_a_louder_rumble():
    rumble = 0.01 * np.sin(2 * np.pi * 50 * np.arange(5 * RATE) / RATE)
    conditions = recording_conditions((noise(5, 0.001) + rumble).astype(np.float32), [])
    # Three quarters of white noise at -60 dBFS lies above 2 kHz.
    assert conditions["background_hiss_dbfs"] == pytest.approx(-61.25, abs=1)
    assert conditions["background_noise_dbfs"] == pytest.approx(-43, abs=1)


def test_a_telephone_band_shows_in_the_bandwidth():
    samples = sosfilt(butter(40, 3400, fs=RATE, output="sos"), noise(3)).astype(np.float32)
    assert 3400 < recording_conditions(samples, [Span(0, 3)])["bandwidth_hz"] < 4000
