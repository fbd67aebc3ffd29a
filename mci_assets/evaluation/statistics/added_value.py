"""Whether a score adds to what the clinic knows already."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Floats, Ints
from mci_assets.evaluation.baselines import covariates, linear_baseline
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.comparison import auc_difference
from mci_assets.evaluation.folds import Split
from mci_assets.evaluation.metrics import mean_auc
from mci_assets.evaluation.settings import FEWEST_PER_CLASS
from mci_assets.evaluation.statistics.design import is_complete, usable_traits
from mci_assets.evaluation.validation import fit_fold, pool


@dataclass(frozen=True)
class AddedValue:
    added_to: list[str]
    demographics: list[str]
    participants: int
    auc_without: float
    auc_with: float
    gain: float
    gain_low: float
    gain_high: float


def added_value(
    labels: Ints, scores: Floats, folds: Ints, tests: pd.DataFrame, demographics: pd.DataFrame
) -> AddedValue | None:
    """Cross-validate the tests and demographics with the score and without, among people who have them all.

    The out-of-fold `scores` and their `folds` have a row per repeat and a column per person.
    """
    tested = is_complete(tests)
    demographics = demographics[usable_traits(demographics[tested], labels[tested]).columns]
    used = tested & is_complete(demographics)
    if np.bincount(labels[used], minlength=2).min() < FEWEST_PER_CLASS:
        return None
    known = covariates(pd.concat([tests, demographics], axis=1)[used].reset_index(drop=True))
    labels, scores, folds = labels[used], scores[:, used], folds[:, used]
    without = _out_of_fold(labels, [known] * len(folds), folds)
    if mean_auc(labels, without) < 0.5:  # Beating what is worse than a coin is no gain.
        without = np.zeros_like(without)
    both = _out_of_fold(labels, [known.assign(**{"(score)": row}) for row in scores], folds)
    gain = {name: value or 0.0 for name, value in auc_difference(labels, both, without).items()}
    areas = mean_auc(labels, without), mean_auc(labels, both)
    return AddedValue(list(tests.columns), list(demographics.columns), len(labels), *areas, **gain)


def _out_of_fold(labels: Ints, tables: Sequence[pd.DataFrame], folds: Ints) -> Floats:
    if tables[0].columns.empty:
        return np.zeros(folds.shape)
    cohort, scores = Cohort.of(np.arange(len(labels)), labels), []
    for table, row in zip(tables, folds, strict=True):
        splits = [Split(0, f, np.flatnonzero(row != f), np.flatnonzero(row == f)) for f in set(row.tolist())]
        scores.append(pool([fit_fold(linear_baseline(table), table, cohort, split) for split in splits])[0])
    return np.array(scores)
