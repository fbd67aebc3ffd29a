"""What keeps a theme of thousands quick. The benchmark `large_study` times a whole one."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Fitting
from mci_assets.evaluation.linear import LinearLearner
from mci_assets.evaluation.look_alikes import look_alikes
from mci_assets.evaluation.svm import SvmLearner
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from mci_assets.task.feature_importance import shap_figure
from mci_assets.tasks.fluency.dictionary import FEATURES
from samples.large_studies import measured_speech


def measured(people, columns, impaired=None):
    labels = 1 * (np.arange(people) < (impaired or people // 2))
    values = np.random.default_rng(0).normal(size=(people, len(columns)))
    return pd.DataFrame(values, columns=list(columns)), Cohort.of(range(people), labels)


def model_set(folder, task, sample, **params):
    return Params(**params).task(task, [], Runner(folder)).model_set(*sample)


def test_people_enrolled_twice_are_found_among_thousands_in_little_memory():
    inputs, cohort = measured(4000, "abcdefgh")
    values, ages = inputs.to_numpy(copy=True), np.random.default_rng(1).normal(72, 6, 4000)
    first, again = np.array([3, 900, 2100, 2500]), np.array([1999, 901, 3999, 3100])
    values[again], ages[again] = values[first] + 0.01, ages[first] + 1
    tracemalloc.start()
    marked = look_alikes(values, cohort.labels, ages, np.empty((4000, 0)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert marked[[*first, *again]].all()
    assert marked.sum() <= 12
    assert peak < 20e6  # The distances of all pairs alone would take 32 MB.


def test_feature_counts_are_compared_on_part_of_a_large_class_and_all_of_a_small_one():
    searched = []

    class Watched(SvmLearner):
        def search(self, folds, cohort, seed):
            searched.append(cohort.class_sizes.tolist())
            return super().search(folds, cohort, seed)

    Watched(columns=("a", "b")).fit(*measured(900, "ab", impaired=30), Fitting())
    assert searched == [[500, 30]]


def test_the_shap_figure_does_not_grow_past_500_recordings():
    some, many = (
        shap_figure("linear", "Linear", LinearLearner(columns=("a",)), *measured(people, "a"), 0)
        for people in (500, 5000)
    )
    assert len(many.svg) == pytest.approx(len(some.svg), rel=0.1)
    assert "of 500 drawn at random" in many.caption


def test_a_large_fluency_theme_keeps_the_papers_models_but_not_their_grid(tmp_path):
    usual, large = (model_set(tmp_path, "fluency", measured(people, FEATURES)) for people in (1000, 1001))
    assert list(large.models) == list(usual.models) == ["families", "svm", "random_forest", "xgboost"]
    assert (len(usual.exploratory), len(large.exploratory)) == (42, 0)
    assert "evaluation.all_models_up_to" in large.unfitted["grid_of_feature_counts"]
    assert (usual.models["svm"].cheap, large.models["svm"].cheap) == (True, False)


def test_the_paper_preset_keeps_the_grid_at_any_size(tmp_path):
    assert len(model_set(tmp_path, "fluency", measured(1001, FEATURES), preset="paper").exploratory) == 42


def test_a_large_speech_theme_trains_no_network_but_the_primary_one(tmp_path):
    params = {"evaluation": {"all_models_up_to": 39}, "speech": {"primary": "text"}}
    large = model_set(tmp_path, "speech", measured_speech(40), **params)
    assert (large.primary, list(large.models)) == ("text", ["families", "linear", "text"])
    assert "evaluation.all_models_up_to" in large.unfitted["similarity"]
