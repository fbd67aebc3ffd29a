"""The permutation test: how well the whole fitting procedure does on labels that mean nothing."""

from collections.abc import Sequence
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
        areas.append(auc(shuffled.labels[shuffled.first_rows], shuffled.mean_per_person(scores)) or 0.0)
    return areas


def p_value(observed: float, shuffled: Sequence[float]) -> float:
    """Count the observed labelling among the shuffles (Phipson and Smyth, 2010)."""
    return (1 + sum(area >= observed - 1e-12 for area in shuffled)) / (1 + len(shuffled))
