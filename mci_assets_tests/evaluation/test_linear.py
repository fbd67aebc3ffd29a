from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mci_assets.evaluation.learner import OUTCOME, Fitting
from mci_assets.evaluation.linear import LinearLearner
from samples.simulations import FEATURES, LINEAR, null_cohort


@pytest.mark.parametrize("seed", range(3))
def test_scores_equal_those_of_a_scikit_learn_pipeline(seed):
    inputs, cohort = null_cohort(seed)
    inputs = (inputs + cohort.labels[:, None] / 2).mask(inputs > 1.5)
    classifier = LogisticRegression(C=1 / LINEAR.penalty, class_weight="balanced", tol=1e-8)
    reference = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), classifier)
    expected = reference.fit(inputs, cohort.labels).decision_function(inputs)
    assert LINEAR.fit(inputs, cohort, Fitting()).predict(inputs).scores == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("people", [10, 100], ids=["more measures than rows", "more rows"])
def test_an_outcome_is_predicted_as_by_scikit_learns_ridge_with_each_person_counting_once(people):
    inputs, cohort = null_cohort(0, people)
    cohort = replace(cohort, people=cohort.people.clip(2), outcome=25 + inputs[FEATURES[0]].to_numpy())
    weights, scaled = np.where(cohort.people == 2, 1 / 3, 1), StandardScaler().fit_transform(inputs)
    expected = Ridge(alpha=LINEAR.penalty).fit(scaled, cohort.outcome, weights).predict(scaled)
    model = replace(LINEAR, target=OUTCOME).fit(inputs, cohort, Fitting())
    assert model.predict(inputs).scores == pytest.approx(expected, abs=1e-9)


def test_a_saved_model_gives_the_same_scores_and_its_terms_add_up_to_them(tmp_path):
    inputs, cohort = null_cohort(0)
    inputs = inputs.assign(
        states=pd.Series(list(np.random.default_rng(0).normal(size=(100, 30)))), empty=None
    )
    learner = LinearLearner(columns=(*FEATURES, "empty"), vector_column="states")
    model = learner.fit(inputs, cohort, Fitting())
    model.save(tmp_path)
    scores = learner.load(tmp_path).predict(inputs).scores
    assert scores.tolist() == model.predict(inputs).scores.tolist()
    assert np.ptp(scores - model.explain(inputs).sum(axis=1)) == pytest.approx(0, abs=1e-9)
