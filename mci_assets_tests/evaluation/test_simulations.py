"""Quick, seeded versions of the simulations in samples/."""

import pytest

from samples import simulations


def test_a_speaker_is_not_mistaken_for_a_signal():
    found = simulations.speakers(cohorts=1)
    assert found["highest UAR by person"] < 0.68
    assert found["lowest UAR by recording"] > 0.78


def test_noise_is_seldom_called_a_signal_and_its_intervals_cover_chance():
    found = simulations.nulls(cohorts=20, learner=simulations.LINEAR)
    assert 0.45 <= found["mean AUC"] <= 0.55
    assert found["share called signal"] <= 0.1
    assert found["share of intervals that cover 0.5"] >= 0.88


def test_a_real_shift_is_called_a_signal():
    found = simulations.shifted(cohorts=1)
    assert found["lowest AUC"] >= 0.75
    assert found["share called signal"] == 1


def test_who_attended_which_theme_is_not_a_signal():
    assert 0.45 <= simulations.attendance(cohorts=12)["mean fused AUC"] <= 0.55


def test_folds_by_person_remove_the_optimism_of_folds_by_row(data):
    by_person, by_row = simulations.parkinsons(data).values()
    assert by_person == pytest.approx(0.64, abs=0.06)
    assert by_row == pytest.approx(0.93, abs=0.03)
