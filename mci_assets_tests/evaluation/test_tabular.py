from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import chi2
from sklearn.preprocessing import minmax_scale, scale
from sklearn.svm import SVC
from xgboost import XGBClassifier

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import split_by_participant
from mci_assets.evaluation.learner import Fitting
from mci_assets.evaluation.selection import chi_square
from mci_assets.evaluation.svm import SvmLearner
from mci_assets.evaluation.tabular import TabularLearner
from mci_assets.evaluation.validation import cross_validate, fit_fold
from mci_assets.tasks.fluency.models import nested_learners
from mci_assets.tasks.fluency.settings import ModelSettings

COLUMNS = [f"f{number}" for number in range(14)]
LEARNERS = nested_learners(COLUMNS, ModelSettings(trees=12))
each_learner = pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)


def simulate(people=60, shift=1.0, seed=0):
    labels = (np.arange(people) % 5 < 2).astype(int)
    values = np.random.default_rng(seed).normal(size=(people, 14))
    values[:, -3:] += shift * labels[:, None]
    return pd.DataFrame(values, columns=COLUMNS), Cohort.of(range(people), labels)


def test_chi_square_is_scikit_learns_and_counts_a_person_once():
    inputs, cohort = simulate()
    expected = chi2(minmax_scale(inputs), cohort.labels)[0]
    rows = np.r_[np.arange(60), [0] * 5]
    np.testing.assert_allclose(chi_square(inputs.to_numpy()[rows], cohort[rows]), expected)


def test_each_model_scores_as_its_library_does():
    inputs, cohort = simulate()
    labels, weights = cohort.labels, np.where(cohort.labels, 60 / 48, 60 / 72)
    best = scale(inputs)[:, np.argsort(-chi2(minmax_scale(inputs), labels)[0])[:5]]
    forest = RandomForestRegressor(12, max_features="sqrt", random_state=0).fit(best, labels, weights)
    boosted = XGBClassifier(n_estimators=12, n_jobs=1).fit(best, labels, sample_weight=weights)
    expected = {
        "svm": SVC(class_weight="balanced").fit(best, labels).decision_function(best),
        "random_forest": 4 * forest.predict(best) - 2,
        "xgboost": boosted.predict(best, output_margin=True),
    }
    for name, learner in LEARNERS.items():
        model = replace(learner, feature_count=5).fit(inputs, cohort, Fitting())
        np.testing.assert_allclose(model.predict(inputs).scores, expected[name], atol=1e-6, err_msg=name)


@settings(max_examples=10)
@given(st.integers(0, 99), st.integers(20, 90), st.sampled_from([0.1, 1, 10]), st.booleans())
def test_svms_solved_side_by_side_give_libsvms_margins(seed, people, c, coarse):
    inputs, cohort = simulate(people, seed=seed)
    values = inputs.to_numpy().round(0 if coarse else 6)[:, -6:]
    folds = [(split, values) for split in split_by_participant(cohort, 3, seed)]
    learner = SvmLearner(columns=(), c=c)
    expected = TabularLearner.search(learner, folds, cohort, 0)
    np.testing.assert_allclose(learner.search(folds, cohort, 0), expected, atol=0.06)


@each_learner
def test_a_test_folds_labels_and_other_rows_do_not_reach_a_prediction(learner):
    inputs, cohort = simulate()
    inputs = inputs.mask(inputs > 2)
    split = split_by_participant(cohort, 10, 0)[0]
    scores = fit_fold(learner, inputs, cohort, split).scores
    flipped = cohort.labels.copy()
    flipped[split.test] ^= 1
    assert fit_fold(learner, inputs, replace(cohort, labels=flipped), split).scores == scores
    inputs.iloc[split.test[0]] = 1000
    assert fit_fold(learner, inputs, cohort, split).scores[1:] == scores[1:]


@each_learner
def test_a_speaker_is_not_mistaken_for_a_signal(learner):
    random = np.random.default_rng(0)
    people, labels = np.repeat(np.arange(129), 3), np.repeat(np.arange(129) % 2, 3)
    values = 0.8**0.5 * random.normal(size=(129, 14))[people] + 0.2**0.5 * random.normal(size=(387, 14))
    inputs = pd.DataFrame(values, columns=COLUMNS)
    assert cross_validate(learner, inputs, Cohort.of(people, labels), folds=5).metrics["uar"] < 0.68


def test_the_svm_finds_nothing_in_forty_null_cohorts():
    areas = [cross_validate(LEARNERS["svm"], *simulate(100, 0, seed)).metrics["auc"] for seed in range(40)]
    assert 0.45 <= np.mean(areas) <= 0.55


@each_learner
def test_a_real_shift_is_found_whatever_the_units(learner):
    inputs, cohort = simulate(100, 1.34)
    inputs["f0"] *= 1e5
    metrics = cross_validate(learner, inputs, cohort, folds=3).metrics
    assert metrics["auc"] >= 0.75
    assert metrics["sensitivity"] > 0.6


@pytest.mark.parametrize("people", [13, 19, 23, 29])
def test_an_svm_that_learns_almost_nothing_favours_neither_class(people):
    inputs, cohort = simulate(people, shift=0)
    model = SvmLearner(columns=("f0",), c=0.01).fit(inputs, cohort, Fitting())
    assert np.abs(model.predict(inputs).scores).max() < 0.1


def test_inner_folds_keep_the_one_feature_that_separates_the_classes():
    inputs, cohort = simulate(shift=0)
    inputs["f7"] += 20 * cohort.labels
    assert LEARNERS["svm"].fit(inputs, cohort, Fitting()).kept == ["f7"]


@each_learner
def test_shap_values_add_up_to_the_score_and_a_saved_model_gives_the_same(learner, tmp_path):
    inputs, cohort = simulate()
    model = replace(learner, feature_count=5).fit(inputs, cohort, Fitting())
    scores, values = model.predict(inputs).scores, model.explain(inputs)
    assert np.ptp(scores - values.sum(axis=1)) < 1e-5
    assert values.abs().mean().idxmax() in COLUMNS[-3:]
    model.save(tmp_path)
    loaded = learner.load(tmp_path)
    assert loaded.predict(inputs).scores.tolist() == scores.tolist()
    pd.testing.assert_frame_equal(loaded.explain(inputs), values)


def test_the_svms_shap_values_are_those_of_every_coalition():
    from shap import KernelExplainer

    inputs, cohort = simulate()
    features = inputs.to_numpy()[:, -6:]
    svm = LEARNERS["svm"].fit_classifier(features, cohort, 0)
    expected = KernelExplainer(svm.margins, np.zeros((1, 6))).shap_values(features[:3], l1_reg=0, silent=True)
    np.testing.assert_allclose(svm.shap_values(features[:3]), expected, atol=1e-9)


@each_learner
@pytest.mark.parametrize("people", [2, 4, 10])
@pytest.mark.parametrize("value", [None, 3.0, "varying"])
def test_tiny_or_empty_tables_still_give_finite_scores(learner, people, value):
    inputs = (
        simulate(people)[0] if value == "varying" else pd.DataFrame([dict.fromkeys(COLUMNS, value)] * people)
    )
    model = learner.fit(inputs, Cohort.of(range(people), np.arange(people) % 2), Fitting())
    assert np.isfinite(model.predict(inputs).scores).all()
    assert np.isfinite(model.explain(inputs)).all(axis=None)


def test_a_model_declines_a_recording_that_lacks_most_of_its_features():
    inputs, cohort = simulate(shift=3)
    model = replace(LEARNERS["svm"], feature_count=3).fit(inputs, cohort, Fitting())
    assert model.reason_to_decline(inputs[:1].assign(f11=None, f0=None)) is None
    assert "f12" in model.reason_to_decline(inputs[:1].assign(f11=None, f12=None))
