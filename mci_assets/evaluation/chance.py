"""The permutation test: how well the whole fitting procedure does on labels that mean nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import split_by_participant
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.metrics import auc
from mci_assets.evaluation.validation import fit_fold, pool

SIGNIFICANCE = 0.05
FEWEST_PERMUTATIONS = 19
"""With fewer, no p-value can reach significance."""
SHUFFLES_PER_THEME = 40


def shuffle_labels(cohort: Cohort, seed: int, number: int) -> Cohort:
    """Swap labels between people of one language, so language alone cannot pass for a signal.

    A person takes another's whole course, visit by visit, and keeps its last label for any further visits.
    """
    generator = np.random.default_rng([seed, number, 1])
    languages = cohort.languages[cohort.first_rows]
    donors = np.arange(len(languages))
    for language in np.unique(languages):
        speakers = languages == language
        donors[speakers] = generator.permutation(donors[speakers])
    donor = donors[cohort.person_of_row]
    earlier_visits = cohort.visit_of_row - cohort.first_visits[cohort.person_of_row]
    visits = cohort.first_visits[donor] + np.minimum(earlier_visits, cohort.visit_counts[donor] - 1)
    return replace(cohort, labels=cohort.labels[cohort.visit_rows[visits]])


def shuffled_aucs(
    learner: Learner, inputs: pd.DataFrame, cohort: Cohort, folds: int, seed: int, numbers: Sequence[int]
) -> list[float]:
    """Cross-validate afresh, folds and feature selection included, once for each numbered shuffle."""
    areas = []
    for number in numbers:
        shuffled = shuffle_labels(cohort, seed, number)
        splits = split_by_participant(shuffled, folds, seed)
        scores, _ = pool([fit_fold(learner, inputs, shuffled, split, seed) for split in splits])
        areas.append(auc(shuffled.person_labels, shuffled.mean_per_person(scores)) or 0.0)
    return areas


def shuffle_count(permutations: int, themes: int) -> int:
    """Shuffle more often than asked where a threshold shared among themes could not else be met."""
    if permutations < FEWEST_PERMUTATIONS:
        return 0
    return max(permutations, min(permutations + 1, SHUFFLES_PER_THEME) * themes - 1)


def permutation_test(observed: float, shuffled: Iterable[float], count: int) -> tuple[float, int]:
    """Give the p-value against up to `count` shuffles, and the number that it took.

    The observed labelling counts among the shuffles (Phipson and Smyth, 2010). Shuffling stops once p is
    certain to be over 5%, and p is then the share that did as well (Besag and Clifford, 1991).
    """
    enough, as_good = int(SIGNIFICANCE * (count + 1) + 1e-9), 0
    for done, area in zip(range(1, count + 1), shuffled, strict=False):
        as_good += area >= observed - 1e-12
        if as_good == enough:
            return as_good / done, done
    return (1 + as_good) / (1 + count), count
