import numpy as np
import parselmouth
import pytest
from scipy.signal import lfilter

from mci_assets.audio.activity import silero_voice
from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, decode
from mci_assets.audio.settings import ActivitySettings
from mci_assets.audio.spans import Span, total_s
from mci_assets.tasks.speech.measures.glottal_noise import gne
from mci_assets.tasks.speech.measures.voice import measure_voice
from mci_assets.tasks.speech.settings import VoiceSettings
from samples.praat import direct_praat


def measure(samples, speech=(), others=()):
    return measure_voice(np.asarray(samples, np.float32), speech, others, VoiceSettings())


def vowel(f0_hz, length_s=2.0):
    """Harmonics through resonances at 700 and 1,200 Hz, fading as a breath does."""
    time = np.arange(round(length_s * RATE)) / RATE
    sound = sum(np.sin(2 * np.pi * k * f0_hz * time) / k for k in range(1, int(5000 / f0_hz)))
    for centre_hz in (700, 1200, 2600, 3500, 4500):
        sound = lfilter([1], [1, -2 * 0.98 * np.cos(2 * np.pi * centre_hz / RATE), 0.98**2], sound)
    return 0.3 * sound / np.abs(sound).max() * np.linspace(1, 0.7, len(time))


def noise(length_s):
    return np.random.default_rng(0).normal(size=round(length_s * RATE))


def hum(length_s):
    time = np.arange(round(length_s * RATE)) / RATE
    return sum(np.sin(2 * np.pi * 100 * k * time) / k for k in (1, 2, 3))


@pytest.fixture(scope="module")
def reading(data):
    samples = decode(Clip(data / "speech/en/mfa/61-70968-0000.flac"))
    return samples, silero_voice(samples, ActivitySettings())


def test_a_made_vowel_has_the_pitch_and_formants_it_was_made_with():
    found = measure(vowel(110)).measures
    assert found["f0_median_hz"] == pytest.approx(110, abs=0.5)
    assert [found["f1_mean_hz"], found["f2_mean_hz"]] == pytest.approx([700, 1200], rel=0.08)
    assert found["jitter_percent"] < 0.1


def creaky(f0_hz, snr_db, seed=0):
    """Syllables of irregular glottal pulses in noise, with a whine between them."""
    random, sound = np.random.default_rng(seed), np.zeros(6 * RATE)
    pulses = np.cumsum(RATE / f0_hz * random.normal(1, 0.01, round(5.5 * f0_hz))).astype(int)
    sound[pulses] = random.normal(1, 0.15, len(pulses))
    for centre_hz in (500, 1200):
        sound = lfilter([1], [1, -2 * 0.98 * np.cos(2 * np.pi * centre_hz / RATE), 0.98**2], sound)
    time, level = np.arange(len(sound)) / RATE, sound.std()
    sound = np.where(time % 0.5 < 0.4, sound, level * np.sin(2 * np.pi * 480 * time))
    return (sound + random.normal(0, level / 10 ** (snr_db / 20), len(sound))) / level / 30


@pytest.mark.parametrize("f0_hz", [58, 68, 100])
def test_a_noisy_creaky_voice_has_the_pitch_it_was_made_with(f0_hz):
    found = measure(creaky(f0_hz, 10), [Span(0, 6)]).measures
    assert found["f0_median_hz"] == pytest.approx(f0_hz, rel=0.03)
    assert found["f0_iqr_semitones"] < 1


def test_mains_hum_is_not_taken_for_a_low_voice(data):
    # In a narrow-band spectrogram this reader's harmonics lie about 85 Hz apart, over a line at 60 Hz.
    samples = decode(Clip(data / "cohort/librispeech_sex/audio/1723-141149-0000.flac"))
    found = measure(samples, silero_voice(samples, ActivitySettings())).measures
    assert found["f0_median_hz"] == pytest.approx(85, abs=5)


def test_pitch_that_is_scattered_over_octaves_is_null_but_formants_are_not():
    found = measure(np.concatenate([vowel(f0_hz, 1) for f0_hz in (80, 190, 480)]), [Span(0, 3)]).measures
    assert [found[name] for name in ("f0_median_hz", "hnr_db", "jitter_percent")] == [None] * 3
    assert found["f1_mean_hz"]


def test_added_noise_sets_the_harmonics_to_noise_ratio_and_lowers_gne():
    clean = vowel(110)
    noisy = measure(clean + noise(2) * clean.std() / 10**0.5).measures
    assert noisy["hnr_db"] == pytest.approx(10, abs=1)
    assert noisy["gne_ratio"] < measure(clean).measures["gne_ratio"] - 0.01


@pytest.mark.parametrize(("start_s", "end_s"), [(0.4, 0.48), (1.0, 1.3), (2.0, 3.5)])
def test_gne_is_praats_on_the_same_bands(reading, start_s, end_s):
    piece = reading[0][round(start_s * RATE) : round(end_s * RATE)]
    expected = parselmouth.Sound(piece.astype(float), RATE).to_harmonicity_gne(step=250).values.max()
    assert gne(piece) == pytest.approx(expected, abs=0.01)


def test_measures_agree_with_praat_called_directly(reading):
    samples, _ = reading
    expected, found = direct_praat(samples), measure(samples, [Span(0, len(samples) / RATE)]).measures
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("gain_db", [-10, -40])
def test_gain_changes_no_measure(reading, gain_db):
    samples, speech = reading
    assert measure(samples * 10 ** (gain_db / 20), speech).measures == pytest.approx(
        measure(samples, speech).measures, rel=1e-3
    )


def test_a_slammed_door_does_not_silence_a_quiet_voice():
    quiet = np.concatenate([vowel(110, 6) / 50, np.zeros(RATE)])
    quiet[-8000:-7900] = noise(100 / RATE).clip(-1, 1)
    assert total_s(measure(quiet).voiced) == pytest.approx(6, abs=0.1)


def test_the_interviewers_voice_is_not_measured():
    both = np.concatenate([vowel(110) / 30, vowel(230), vowel(110) / 30])
    found = measure(both, [Span(0, 2), Span(4, 6)], [Span(2, 4)])
    assert found.measures["f0_median_hz"] == pytest.approx(110, abs=1)
    assert total_s(found.voiced) == pytest.approx(4, abs=0.15)


def test_hum_between_words_is_not_voice_but_a_held_uh_is():
    sound = np.concatenate([vowel(170, 4), 0.02 * hum(2), vowel(170, 1)])
    found = measure(sound, speech=[Span(0, 4)])
    assert np.ravel(found.voiced) == pytest.approx([0, 4, 6, 7], abs=0.06)


def test_a_long_recording_is_measured_to_its_end():
    sound = np.concatenate([vowel(110, 1), np.zeros(70 * RATE), vowel(220, 2)])
    found = measure(sound)
    assert found.voiced[-1].start_s == pytest.approx(71, abs=0.05)
    assert found.measures["f0_median_hz"] == pytest.approx(220, abs=1)


@pytest.mark.parametrize(
    "sound",
    [
        np.zeros(RATE),
        noise(5),
        lfilter([1], [1, -0.995], noise(5)),
        hum(5) + 0.3 * noise(5),
        vowel(110, 0.02),
    ],
    ids=["silence", "hiss", "rumble", "hum", "20 ms"],
)
def test_what_is_not_a_voice_has_no_measures(sound):
    found = measure(sound / 100)
    assert not found.voiced
    assert set(found.measures.values()) == {None}


def test_real_held_vowels_are_measured_whole_though_silero_misses_them(data):
    for file in sorted((data / "cohort/uams_pd/audio").glob("*.wav"))[::10]:
        samples = decode(Clip(file))
        found = measure(samples, silero_voice(samples, ActivitySettings()))
        assert total_s(found.voiced) > 0.85 * len(samples) / RATE
        assert None not in found.measures.values()
