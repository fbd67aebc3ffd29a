import numpy as np
import pandas as pd
import pytest

from mci_assets.evaluation.chance import shuffle_labels
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.linear import LinearLearner
from mci_assets.evaluation.validation import cross_validate

# A converts, and has two recordings at the first visit. B's first usable visit is their second.
COHORT = Cohort.of(list("AAABBC"), [1, 0, 0, 1, 1, 0], visits=[2, 1, 1, 3, 2, 1])


def test_a_person_is_scored_at_their_first_usable_visit():
    assert COHORT.mean_per_person(np.array([9.0, 1, 3, 9, 4, 5])).tolist() == [2, 4, 5]
    assert COHORT.class_sizes.tolist() == [2, 1]


def test_people_weigh_alike_and_so_do_each_ones_visits():
    assert COHORT.person_weights().tolist() == [0.5, 0.25, 0.25, 0.5, 0.5, 1]


def test_both_classes_weigh_alike_when_someone_converts():
    cohort = Cohort.of(list("AAABC"), [0, 1, 1, 1, 0], visits=[1, 2, 3, 1, 1])
    assert np.bincount(cohort.labels, cohort.balanced_weights()) == pytest.approx([1.5, 1.5])


def test_a_shuffle_swaps_whole_courses():
    cohort = Cohort.of(list("AABBCC"), [0, 1, 1, 1, 0, 0], visits=[1, 2] * 3)
    shuffles = [shuffle_labels(cohort, 0, number).labels.reshape(3, 2).tolist() for number in range(9)]
    assert all(sorted(courses) == [[0, 0], [0, 1], [1, 1]] for courses in shuffles)
    assert len({str(courses) for courses in shuffles}) > 1


def test_practice_in_controls_who_return_more_often_is_no_signal():
    people = np.concatenate([np.arange(400), np.arange(200), np.arange(200)])
    visits = np.repeat([1, 2, 3], [400, 200, 200])
    inputs = pd.DataFrame({"words": np.random.default_rng(0).normal(size=800) + 2.0 * (visits > 1)})
    learner = LinearLearner(columns=("words",))
    apart, averaged = (
        cross_validate(learner, inputs, Cohort.of(people, people >= 200, visits=given), folds=3).metrics[
            "auc"
        ]
        for given in (visits, None)
    )
    assert abs(apart - 0.5) < 0.07
    assert averaged > 0.8
