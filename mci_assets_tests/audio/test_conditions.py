"""The recording conditions hear rooms and microphones."""

import numpy as np
import pytest

from mci_assets.audio.conditions import recording_conditions
from mci_assets.audio.decode import RATE
from mci_assets.audio.spans import Span
from samples.distortions import high_pass, reverberant

BURSTS = [Span(start, start + 0.4) for start in range(10)]


def conditions(distort=lambda samples, _: samples):
    random = np.random.default_rng(0)
    samples = random.normal(0, 0.001, 10 * RATE) * np.where(np.arange(10 * RATE) % RATE < 0.4 * RATE, 100, 1)
    return recording_conditions(distort(samples, random).astype(np.float32), BURSTS)


def test_sound_decays_no_faster_than_its_room():
    # The echo falls by 60 dB in 0.5 s, and the direct sound's end adds 3 dB within the 50 ms.
    assert 100 < conditions(reverberant)["decay_db_per_s"] < 120 + 3 / 0.05
    assert conditions()["decay_db_per_s"] > 500


def test_a_microphone_without_bass_shows_in_speech_and_between_the_words():
    clean, thin = conditions(), conditions(high_pass)
    assert clean["bass_db"] == pytest.approx(10 * np.log10(188 / 3750), abs=1)
    assert thin["bass_db"] < clean["bass_db"] - 6
    assert thin["background_to_125_hz_db"] < clean["background_to_125_hz_db"] - 10
