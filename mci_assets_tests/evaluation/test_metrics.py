import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference

from mci_assets.evaluation.baselines import ConstantLearner, covariates
from mci_assets.evaluation.calibration import Calibration, predictive_values
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.comparison import auc_difference, beside_baseline
from mci_assets.evaluation.fusion import fuse
from mci_assets.evaluation.metrics import auc_interval, classification_metrics, decide, regression_metrics
from mci_assets.evaluation.roc import mean_roc_points
from mci_assets.evaluation.subgroups import subgroup_metrics
from mci_assets.evaluation.validation import cross_validate
from samples.simulations import LINEAR, null_cohort

SCORED = st.lists(st.tuples(st.integers(0, 1), st.integers(-3, 3)), max_size=40).map(
    lambda rows: np.array([*rows, (0, 1), (1, -1)]).T
)


@given(SCORED)
def test_figures_equal_those_of_scikit_learn(scored):
    labels, scores = scored
    called = scores > 0
    assert classification_metrics(labels, scores.astype(float), called) == pytest.approx(
        {
            "auc": reference.roc_auc_score(labels, scores),
            "uar": reference.balanced_accuracy_score(labels, called),
            "accuracy": reference.accuracy_score(labels, called),
            "sensitivity": reference.recall_score(labels, called),
            "specificity": reference.recall_score(labels, called, pos_label=0),
            "precision": reference.precision_score(labels, called),
            "f1": reference.f1_score(labels, called),
            "macro_f1": reference.f1_score(labels, called, average="macro"),
        }
    )


def test_mmse_figures_use_the_standard_r2():
    truth, guess = np.array([30.0, 27, 24, 21]), np.array([28.0, 28, 25, 20])
    expected = {
        "rmse": reference.root_mean_squared_error(truth, guess),
        "r2": reference.r2_score(truth, guess),
    }
    assert regression_metrics(truth, guess) == pytest.approx(expected)


def test_precision_is_undefined_when_nobody_is_called_mci():
    assert classification_metrics(np.array([0, 1]), np.zeros(2), np.zeros(2, bool))["precision"] is None


@given(st.integers(0, 100), st.integers(2, 200), st.integers(2, 200))
def test_an_interval_holds_its_auc_and_narrows_with_more_people(percent, positives, negatives):
    low, high = auc_interval(percent / 100, positives, negatives)
    tighter_low, tighter_high = auc_interval(percent / 100, 4 * positives, 4 * negatives)
    assert 0 <= low <= tighter_low <= percent / 100 <= tighter_high <= high <= 1


def test_a_perfect_auc_gets_wilson_s_interval_on_the_smaller_class():
    wilson = stats.binomtest(12, 12).proportion_ci(method="wilson")
    assert auc_interval(1.0, 30, 12) == pytest.approx((wilson.low, 1.0))


@given(st.integers(95, 99), st.integers(10, 200))
def test_a_nearly_perfect_auc_is_above_chance_like_a_perfect_one(percent, people):
    assert auc_interval(percent / 100, people, people)[0] > 0.5


def test_listing_every_recording_three_times_does_not_narrow_the_interval():
    inputs, cohort = null_cohort(0, people=40)
    thrice = np.repeat(np.arange(40), 3)
    once = cross_validate(LINEAR, inputs, cohort).metrics
    assert cross_validate(LINEAR, inputs.take(thrice), cohort[thrice]).metrics == pytest.approx(once)


def test_the_majority_of_votes_decides_and_the_score_breaks_ties():
    assert decide(np.array([-1.0, 1, 1, -1]), np.array([0.2, -0.2, 0, 0])).tolist() == [
        True,
        False,
        True,
        False,
    ]


def test_the_majority_baseline_is_exactly_chance():
    inputs, cohort = null_cohort(0)
    found = cross_validate(ConstantLearner(), inputs, cohort).metrics
    assert (found["auc"], found["uar"], found["accuracy"]) == pytest.approx((0.5, 0.5, 0.59))


def test_the_majority_baseline_is_chance_where_the_larger_class_differs_between_folds():
    cohort = Cohort.of(range(10), [0, 1] * 5)
    assert cross_validate(ConstantLearner(), pd.DataFrame(index=range(10)), cohort, 3).metrics["uar"] == 0.5


def test_the_gain_over_a_baseline_below_chance_is_counted_from_chance():
    labels = np.array([0, 0, 1, 1])
    model = {"auc": 0.75, "auc_low": 0.4, "auc_high": 0.9}
    found = beside_baseline(labels, np.array([[0, 2, 1, 3]]), np.array([[3, 2, 1, 0]]), model, {"auc": 0.0})
    assert [found["gain"], found["gain_low"], found["gain_high"]] == pytest.approx([0.25, -0.1, 0.4])


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), min_size=2, max_size=15), st.integers(1, 14))
def test_the_area_under_the_mean_curve_is_the_mean_auc_even_with_ties(people, impaired):
    scores, labels = np.transpose(people), (np.arange(len(people)) < min(impaired, len(people) - 1)) * 1
    rates, sensitivities = np.transpose(mean_roc_points(labels, scores))
    expected = np.mean([reference.roc_auc_score(labels, repeat) for repeat in scores])
    assert reference.auc(rates, sensitivities) == pytest.approx(expected, abs=1e-5)
    assert (rates[0], sensitivities[0], rates[-1], sensitivities[-1]) == (0, 0, 1, 1)


def test_covariates_keep_what_varies_and_spread_categories():
    table = pd.DataFrame({"age": [70, None, 80], "sex": ["f", "m", None], "site": "a", "education": None})
    assert list(covariates(table)) == ["age", "sex_f", "sex_m"]


def test_the_paired_gain_is_the_difference_of_aucs():
    random = np.random.default_rng(0)
    labels = np.arange(60) % 2
    ours, theirs = random.normal(size=(2, 60)) + [[2], [0]] * labels
    found = auc_difference(labels, ours[None], theirs[None])
    assert found["gain"] == pytest.approx(
        reference.roc_auc_score(labels, ours) - reference.roc_auc_score(labels, theirs)
    )
    assert 0 < found["gain_low"] < found["gain"] < found["gain_high"]


def test_calibration_recovers_the_true_probabilities():
    random = np.random.default_rng(0)
    scores = random.normal(size=4000)
    fitted = Calibration.fit((random.random(4000) < 1 / (1 + np.exp(1 - 2 * scores))).astype(int), scores)
    assert (fitted.slope, fitted.intercept) == pytest.approx((2, -1), abs=0.15)


def test_a_model_that_ranks_backwards_gives_everyone_the_prevalence():
    fitted = Calibration.fit(np.array([1, 0, 0, 0]), np.array([-2.0, 1, 2, 3]))
    assert fitted.probability(np.array([-5.0, 5])) == pytest.approx([0.25, 0.25])
    assert fitted.probability(np.array([5.0]), prevalence=0.1) == pytest.approx([0.1])


def test_predictive_values_follow_bayes():
    # Of 1,000 people 100 have MCI: 80 are found, 20 missed, and 90 of the other 900 are called wrongly.
    assert list(predictive_values(0.8, 0.9, 0.1).values()) == pytest.approx([80 / 170, 810 / 830])


def test_fusion_allows_missing_themes_and_leaves_out_people_whose_labels_differ():
    first = {"a": (1, 2.0), "b": (0, 1.0), "changed": (0, 9.0)}
    second = {"b": (0, -3.0), "c": (0, -0.5), "changed": (1, -9.0)}
    found = fuse([first, second], [{person: [({}, {})] for person in theme} for theme in (first, second)])
    assert (found["participants"], found["auc"], found["accuracy"]) == (3, 1, 1)


def test_subgroups_need_ten_people_in_each_class():
    inputs, cohort = null_cohort(0)
    traits = pd.DataFrame(
        {"site": np.where(np.arange(100) % 10, "large", "small"), "age": np.arange(100) % 2}
    )
    found = subgroup_metrics(cross_validate(LINEAR, inputs, cohort).fits, cohort, traits)
    assert list(found) == ["site: large", "age up to 0.5", "age over 0.5"]
