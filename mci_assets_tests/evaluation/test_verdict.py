"""The verdict on simulated studies, where the truth is known."""

from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mci_assets.evaluation.chance import permutation_test, shuffle_count
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.confounds import Confounds, spline
from mci_assets.evaluation.fusion import fuse
from mci_assets.evaluation.metrics import auc_interval, delong_variance
from mci_assets.evaluation.outcomes import outcome_statistics
from mci_assets.evaluation.regression import regress
from mci_assets.evaluation.verdict import judge
from samples import designs

CLEAR = 0.001


def judged(study, scores, **options):
    return judge(study.cohort, np.asarray(scores, float)[None], study.confounds, **options)


def noise(seed, size=100):
    return np.random.default_rng([seed, 99]).normal(size=size)


@pytest.mark.parametrize(
    ("design", "verdict", "at_fault"),
    [
        ("age", "confounded", "age"),
        ("age_blank_at_random", "confounded", "age"),
        ("age_blank_for_controls", "cannot_tell", "age"),
        ("interviewers", "confounded", "interviewer"),
        ("typed_controls", "cannot_tell", "kind_of_input"),
    ],
)
def test_a_design_without_disease_is_blamed_on_its_confound(design, verdict, at_fault):
    studies = [replace(designs.NO_DISEASE_EFFECT[design](seed), repeats=1) for seed in range(10)]
    records = [study.judged(CLEAR).record for study in studies]
    assert sum(found["verdict"] == verdict and at_fault in found["at_fault"] for found in records) >= 8


def test_a_real_effect_is_a_signal_despite_an_age_gap():
    studies = [replace(designs.real_effect(seed, 100, 0.9, gap=1), repeats=1) for seed in range(10)]
    assert sum(study.judged(None).verdict == "signal" for study in studies) >= 9


def test_the_adjusted_auc_is_that_of_people_of_one_age():
    study = designs.age_gap(0, people=2000, gap=1)
    scores = study.confounds.stated["age"] / 7 + 0.5 * study.labels + noise(0, 2000)
    found = judged(study, scores).adjustment.metrics
    assert found["adjusted_auc"] == pytest.approx(stats.norm.cdf(0.5 / 2**0.5), abs=0.03)


def test_a_room_that_the_conditions_only_partly_hear_is_no_signal():
    study = designs.no_effect(0)
    study.confounds.measured["condition_0"] += 2 * study.labels
    found = judged(study, 5 * study.labels + noise(0))
    assert found.adjustment.p < CLEAR
    assert (found.verdict, found.record["at_fault"]) == ("confounded", ["recording_conditions"])


def test_conditions_that_a_stated_room_explains_do_not_hide_a_signal():
    study = designs.no_effect(0)
    room = study.split(0.8, 0.2)
    study.confounds.stated["room"] = np.where(room, "clinic", "home")
    study.confounds.measured["condition_0"] += 5 * room
    assert judged(study, 3 * study.labels + 2 * room + noise(0)).verdict == "signal"


def test_many_interviewers_who_each_see_one_group_leave_no_way_to_tell():
    study = designs.no_effect(0)
    study.confounds.stated["interviewer"] = (np.arange(100) % 10).astype(str)
    found = judged(study, 3 * study.labels + noise(0))
    assert (found.verdict, found.record["at_fault"]) == ("cannot_tell", ["interviewer"])


def test_people_who_lack_a_confound_in_which_the_groups_differ_are_left_out():
    study = designs.no_effect(0, 200)
    stated = study.confounds.stated
    stated["education"] -= 4 * study.labels
    scores = -stated["education"] + noise(0, 200)
    stated.loc[:79, "education"] = np.nan
    found = judged(study, scores)
    assert (found.verdict, found.adjustment.people) == ("confounded", 120)


def test_people_under_two_ids_are_left_out_of_the_check():
    twice, once = designs.second_ids(0), designs.no_effect(0, 75)
    assert 20 <= twice.judged(CLEAR).adjustment.look_alikes <= 34
    assert once.judged(CLEAR).adjustment.look_alikes == 0


def test_a_p_that_would_do_for_one_theme_does_not_do_for_six():
    study = designs.no_effect(0)
    verdicts = [judged(study, 2 * study.labels + noise(0), permutation_p=0.02, themes=n) for n in (1, 6)]
    assert [found.verdict for found in verdicts] == ["signal", "no_signal"]


@pytest.mark.parametrize("themes", [1, 2, 6, 30])
@pytest.mark.parametrize("permutations", [19, 199])
def test_there_are_always_enough_shuffles_to_reach_the_threshold(permutations, themes):
    assert 1 / (shuffle_count(permutations, themes) + 1) <= 0.05 / themes


def test_shuffling_stops_early_only_where_the_whole_test_would_fail():
    for seed in range(200):
        shuffled = np.random.default_rng(seed).random(199)
        whole = (1 + (shuffled >= 0.95).sum()) / 200
        p, done = permutation_test(0.95, shuffled, 199)
        assert (p, done) == (whole, 199) if whole <= 0.05 else p > 0.05
    assert permutation_test(0.5, count(1), 199) == (1, 10)


def test_a_network_needs_only_its_one_sided_bound_above_chance():
    study = designs.no_effect(0)
    scores = np.empty(100)
    for label in (0, 1):
        scores[study.labels == label] = stats.norm.ppf(np.arange(0.5, 50) / 50) + 0.55 * label
    assert auc_interval(stats.norm.cdf(0.55 / 2**0.5), 50, 50)[0] < 0.5
    assert judged(study, scores).verdict != "no_signal"


def test_without_confounds_the_regression_is_students_test():
    labels = np.arange(40) % 2
    scores = noise(1, 40) + 0.5 * labels
    expected = stats.ttest_ind(scores[1::2], scores[::2], alternative="greater").pvalue
    assert regress(scores[None], 1.0 * labels, {}).p == pytest.approx(expected)


def test_the_spline_is_straight_beyond_its_last_knot():
    columns = spline(np.arange(200.0))
    assert columns.shape == (200, 3)
    np.testing.assert_allclose(np.diff(columns[191:], n=2, axis=0), 0, atol=1e-6)


def test_delongs_variance_is_near_the_bootstraps():
    labels, random = np.repeat([1, 0], [100, 20]), np.random.default_rng(0)
    scores = random.normal(size=120) + labels
    patients, controls = random.choice(scores[:100], (1000, 100)), random.choice(scores[100:], (1000, 20))
    areas = (patients[:, :, None] > controls[:, None]).mean(axis=(1, 2))
    assert delong_variance(labels, scores) == pytest.approx(areas.var(), rel=0.2)


def test_fused_themes_that_each_reflect_age_are_confounded():
    study = designs.age_gap(0)
    rows = {str(person): [row] for person, row in enumerate(study.confounds.rows())}
    scores = [(study.confounds.stated["age"] - 76) / 7 + noise(seed) for seed in (1, 2)]
    themes = [dict(zip(rows, zip(study.labels, theme, strict=True), strict=True)) for theme in scores]
    found = fuse(themes, [rows, rows])
    assert found["auc_low"] > 0.5
    assert (found["verdict"], found["at_fault"]) == ("confounded", ["age"])


def test_an_outcome_that_is_predicted_through_age_alone_fails_the_adjusted_test():
    age = noise(0)
    cohort = Cohort.of(range(100), np.arange(100) % 2, outcome=25 - 2 * age + noise(1))
    confounds = Confounds(pd.DataFrame({"age": age}), pd.DataFrame(index=range(100)))
    found = outcome_statistics(cohort, (25 - 2 * age + 0.3 * noise(2))[None], confounds)
    assert found["r2_low"] < 1 - 1.09 / 5 < found["r2_high"]
    assert found["p"] < CLEAR
    assert found["adjusted_p"] > 0.05
