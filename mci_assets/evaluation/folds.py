"""Folds that hold whole participants."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mci_assets.core.arrays import Bools, Ints
from mci_assets.evaluation.cohort import Cohort


@dataclass(frozen=True, eq=False)
class Split:
    """The rows that train a model, and the rows of other people that test it."""

    repeat: int
    fold: int
    train: Ints
    test: Ints


def split_by_participant(cohort: Cohort, folds: int, seed: int, repeat: int = 0) -> list[Split]:
    """Deal people into folds, evenly by label and by language within it.

    There are never more folds than people in the smaller class, and none if that leaves under two.
    """
    folds = min(folds, int(cohort.class_sizes.min()))
    if folds < 2:
        return []
    people = cohort[cohort.first_rows]
    shuffled = np.random.default_rng([seed, repeat]).permutation(len(people))
    fold_of_person = np.empty(len(people), dtype=np.int64)
    fold_of_person[np.lexsort((shuffled, people.languages, people.labels))] = np.arange(len(people)) % folds
    fold_of_row = fold_of_person[cohort.person_of_row]
    return [
        Split(repeat, fold, np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
        for fold in range(folds)
    ]


def repeated_splits(cohort: Cohort, folds: int, seed: int, repeats: int) -> list[Split]:
    return [split for repeat in range(repeats) for split in split_by_participant(cohort, folds, seed, repeat)]


def fewest_trained(cohort: Cohort, splits: Sequence[Split], rows: Bools) -> int:
    """Count the people with one of the marked rows, on the training side that has fewest."""
    return min((len(set(cohort.people[split.train[rows[split.train]]])) for split in splits), default=0)
