"""Probabilities, their accuracy, and the training range, on synthetic scores whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit, ndtr

from mci_assets.evaluation.calibration import Calibration
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.risk import RATES, RiskScale, fit_risk_scales
from mci_assets.evaluation.training_range import far_measures, fit_spreads


def test_fewer_recordings_give_a_less_certain_probability():
    random, labels = np.random.default_rng(0), np.arange(3000) % 2
    scores = (labels + random.normal(0, 0.5, 3000)).repeat(3) + random.normal(0, 1, 9000)
    scales = fit_risk_scales(Cohort.of(np.arange(3000).repeat(3), labels.repeat(3)), scores)
    # Between two normal groups 1 apart, the log-odds rise by 1 over the variance.
    expected = [1 / (0.25 + 1 / count) for count in (1, 2, 3)]
    assert [scale.calibration.slope for scale in scales] == pytest.approx(expected, rel=0.1)


def test_the_rates_are_those_of_the_class_given_at_that_prevalence():
    scale = RiskScale(
        Calibration(1, 0, 0.5), normal=[-1.0] * 8 + [1, 2], impaired=[-1.0] * 2 + [1] * 3 + [2] * 5
    )
    even, rare = scale.accuracy(0.5), scale.accuracy(0.2)  # At 20%, a score must exceed log 4.
    assert [even[name] for name in RATES] == pytest.approx([0.8, 0.8, 0.8, 0.8])
    assert [rare[name] for name in RATES] == pytest.approx([0.5, 0.9, 10 / 18, 72 / 82])
    # Wilson's interval for 8 of 10.
    assert (even["sensitivity_low"], even["sensitivity_high"]) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_the_intervals_cover_the_true_rates():
    random, labels, covered = np.random.default_rng(0), np.arange(60) % 2, []
    for _ in range(200):
        (scale,) = fit_risk_scales(Cohort.of(range(60), labels), 1.5 * labels + random.normal(size=60))
        cut = (-logit(0.2) - scale.calibration.intercept) / scale.calibration.slope
        hits, alarms = 0.2 * ndtr(1.5 - cut), 0.8 * ndtr(-cut)
        truth = hits / 0.2, 1 - alarms / 0.8, hits / (hits + alarms), (0.8 - alarms) / (1 - hits - alarms)
        found = scale.accuracy(0.2)
        covered.append(
            [found[f"{n}_low"] <= t <= found[f"{n}_high"] for n, t in zip(RATES, truth, strict=True)]
        )
    assert np.mean(covered, axis=0).min() >= 0.9


LABELS = np.arange(60) % 2
NAMES = [f"moved_{n}" for n in range(4)] + [f"room_{n}" for n in range(12)]
TRAINING = pd.DataFrame(np.random.default_rng(0).normal(10, 1, (60, 16)), columns=NAMES)
TRAINING.iloc[:, :4] += 1.5 * LABELS[:, None]


def far(clinical=(), **changed):
    (spreads,) = fit_spreads(TRAINING, Cohort.of(range(60), LABELS)).values()
    return far_measures(dict.fromkeys(NAMES, 10.0) | changed, spreads, clinical, ())


@pytest.mark.parametrize("value", [-20, 40])
def test_being_more_impaired_or_healthier_than_everyone_is_not_far(value):
    assert far(**dict.fromkeys(NAMES[:4], value)) == []


def test_many_extreme_measures_that_the_disease_does_not_move_are_far_but_one_is_not():
    assert len(far(**dict.fromkeys(NAMES[4:], 20))) >= 6
    assert far(room_0=20) == []


def test_another_unit_is_far_even_in_a_measure_that_the_disease_moves():
    assert far(moved_0=10_000) == ["moved_0"]


def test_a_task_s_own_clinical_measures_are_never_far():
    assert far(clinical=NAMES, **dict.fromkeys(NAMES, 10_000)) == []


def test_a_few_people_leave_no_spread_in_a_model():
    cohort = Cohort.of(range(60), LABELS, ["th"] * 7 + ["en"] * 53)
    assert list(fit_spreads(TRAINING, cohort)) == ["en"]
