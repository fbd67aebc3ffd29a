"""The default model, on synthetic tables."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter
from scipy.optimize import lsq_linear
from sklearn.linear_model import Ridge

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.families import Family, FamilyLearner
from mci_assets.evaluation.learner import OUTCOME, Fitting
from mci_assets.evaluation.ridge import ridge_without
from mci_assets.evaluation.validation import cross_validate

GOOD = Family(name="good", columns=("good",))
NOISE = Family(name="noise", columns=("noise",), width=800)
BOTH = FamilyLearner(families=(GOOD, NOISE))


def study(people=60, effect=2.5, seed=0):
    generator, labels = np.random.default_rng(seed), np.arange(people) % 2
    good = generator.normal(size=people) + effect * labels
    inputs = pd.DataFrame({"good": good, "noise": list(generator.normal(size=(people, 800)))})
    return inputs, Cohort.of(np.arange(people), labels, outcome=28 - 2 * good)


@pytest.mark.parametrize("columns", [4, 50])
def test_ridge_equals_scikit_learns_on_the_rows_that_are_kept(columns):
    generator = np.random.default_rng(0)
    design, targets, weights = generator.normal(size=(20, columns)), *generator.uniform(0.5, 2, (2, 20))
    ours = ridge_without([np.arange(5)], design, targets, weights, 3, np.zeros(columns))[0]
    theirs = Ridge(alpha=3, fit_intercept=False).fit(design[5:], targets[5:], weights[5:])
    assert ours == pytest.approx(theirs.coef_)


@pytest.mark.parametrize("seed", range(10))
def test_ridge_with_signs_equals_bounded_least_squares(seed):
    generator = np.random.default_rng(seed)
    design, targets = generator.normal(size=(20, 6)), generator.normal(size=20)
    signs = np.array([1.0, 1, -1, -1, 0, 0])
    bounds = np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)
    theirs = lsq_linear(np.vstack([design, 2 * np.eye(6)]), np.r_[targets, np.zeros(6)], bounds, "bvls")
    assert ridge_without([np.arange(0)], design, targets, np.ones(20), 4, signs)[0] == pytest.approx(theirs.x)


def test_800_columns_of_noise_do_not_drown_one_good_measure():
    assert cross_validate(BOTH, *study(), folds=5).metrics["auc"] > 0.9  # The measure's own is 0.96.


def test_a_number_is_predicted_in_its_own_units():
    assert cross_validate(replace(BOTH, target=OUTCOME), *study(), folds=5).metrics["rmse"] < 0.6


def test_a_fixed_direction_holds_against_the_data():
    inputs, cohort = study()
    inputs["other"] = np.random.default_rng(1).normal(size=60) + cohort.labels
    family = Family(name="counts", columns=("good", "other"), worse_if_low=("good",))
    model = FamilyLearner(families=(family,)).fit(inputs, cohort, Fitting())
    scores = model.predict(pd.DataFrame({"good": [0.0, 3, 0], "other": [0.0, 0, 1]})).scores
    assert scores[1] <= scores[0] < scores[2]


def test_a_language_alone_predicts_nothing():
    inputs, cohort = study(effect=0)
    inputs["language"] = np.where((cohort.labels == 1) ^ (np.arange(60) < 6), "zh", "en")
    shifted = inputs.assign(good=inputs["good"] + 50 * (inputs["language"] == "zh"))
    learner = replace(BOTH, centre_by="language")
    plain, moved = (learner.fit(each, cohort, Fitting()).predict(each).scores for each in (inputs, shifted))
    assert moved == pytest.approx(plain)


def test_lacking_a_family_is_no_evidence():
    inputs, cohort = study()
    inputs.loc[(cohort.labels == 1) & (np.arange(60) > 20), ["good", "noise"]] = None
    assert BOTH.fit(inputs, cohort, Fitting()).predict(inputs.tail(1)).scores == [0]


def test_a_recording_is_declined_only_for_lacking_what_the_model_rests_on():
    inputs, cohort = study()
    model = BOTH.fit(inputs, cohort, Fitting())
    assert "good" in model.reason_to_decline(inputs.head(1).assign(good=np.nan))
    assert model.reason_to_decline(inputs.head(1).assign(noise=None)) is None


def test_a_measure_learnt_from_the_labels_earns_no_weight_by_remembering_them():
    inputs, cohort = study(effect=1.5)
    learner = FamilyLearner(families=(GOOD, Family(name="learnt", columns=("memory",))))

    def remember(rows):
        return {"memory": np.where(np.isin(np.arange(60), rows), cohort.labels, 0.5)}

    model = learner.fit_families(inputs.assign(memory=cohort.labels), cohort, 0, remember)
    assert model.shares["learnt"] == pytest.approx(0)


def test_contributions_add_up_to_the_score():
    inputs, cohort = study(effect=0.5)
    model = BOTH.fit(inputs, cohort, Fitting())
    assert model.explain(inputs).sum(axis=1).to_numpy() == pytest.approx(model.predict(inputs).scores)


def test_a_saved_model_predicts_as_before_and_holds_no_row(tmp_path):
    inputs, cohort = study()
    inputs["language"] = ["th"] + ["en"] * 59
    learner = replace(BOTH, centre_by="language")
    model = learner.fit(inputs, cohort, Fitting())
    model.save(tmp_path)
    adapter = TypeAdapter(FamilyLearner)
    loaded = adapter.validate_python(adapter.dump_python(learner, mode="json")).load(tmp_path)
    assert loaded.predict(inputs).scores == pytest.approx(model.predict(inputs).scores)
    assert not np.isclose(loaded.scaler.means[:, 0], inputs["good"][0]).any()
