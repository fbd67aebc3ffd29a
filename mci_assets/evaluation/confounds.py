"""What else could tell the groups apart, as numbers with a row per person."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from mci_assets.core.arrays import Bools, Floats, Ints
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.metrics import auc

AGE = "age"
CONDITIONS = "recording_conditions"
SHUFFLES = 499
KNOT_QUANTILES = {3: (0.1, 0.5, 0.9), 4: (0.05, 0.35, 0.65, 0.95), 5: (0.05, 0.275, 0.5, 0.725, 0.95)}
"""Harrell's."""

Row = tuple[dict[str, str | float], dict[str, str | float]]
"""What is known of one recording: stated, and measured."""


@dataclass(frozen=True)
class Confounds:
    """A row per recording. An unknown value is missing."""

    stated: pd.DataFrame
    """From the tables: a column of numbers or of categories for each confound."""
    measured: pd.DataFrame
    """The recording conditions, which together count as one confound."""

    @classmethod
    def of_rows(cls, rows: Sequence[Row]) -> "Confounds":
        stated = pd.DataFrame([row[0] for row in rows], index=range(len(rows)))
        return cls(stated, pd.DataFrame([row[1] for row in rows], index=stated.index, dtype=float))

    def rows(self) -> list[Row]:
        """Give plain values, as JSON can hold them."""
        stated, measured = (
            [{str(k): v for k, v in row.items() if pd.notna(v)} for row in table.to_dict("index").values()]
            for table in (self.stated, self.measured)
        )
        return list(zip(stated, measured, strict=True))

    def per_person(self, cohort: Cohort) -> dict[str, Floats]:
        """Give each confound's columns, averaged over a person's first visit. Unknown is NaN."""
        columns = {str(name): _numbers(values) for name, values in self.stated.items()}
        if len(self.measured.columns):
            columns[CONDITIONS] = self.measured.to_numpy(np.float64)
        return {name: _mean_of_known(values, cohort) for name, values in columns.items()}


def _numbers(values: "pd.Series[float]") -> Floats:
    """Give a category a column for each of its values."""
    if pd.api.types.is_numeric_dtype(values) or values.isna().all():
        return np.asarray(values.to_numpy(np.float64, na_value=np.nan), dtype=np.float64)[:, None]
    # A value that occurs once cannot be learnt from, and there may be as many of those as people.
    shared = values.where(values.duplicated(keep=False), "")
    columns: Floats = pd.get_dummies(shared).to_numpy(np.float64, copy=True)
    columns[values.isna().to_numpy()] = np.nan
    return columns


def _mean_of_known(values: Floats, cohort: Cohort) -> Floats:
    sums = np.column_stack([cohort.mean_per_person(column) for column in np.nan_to_num(values).T])
    known = np.column_stack([cohort.mean_per_person(column) for column in 1.0 * ~np.isnan(values).T])
    means: Floats = np.divide(sums, known, out=np.full(sums.shape, np.nan), where=known > 0)
    return means


def is_known(values: Floats) -> Bools:
    return np.asarray(~np.isnan(values).all(axis=1))


def standardised(values: Floats) -> Floats:
    """Scale the columns that vary. Those who lack a value get a flag of their own, so none is made up."""
    gaps = np.isnan(values)
    means = np.nansum(values, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
    columns = np.hstack([np.where(gaps, means, values), np.unique(gaps, axis=1)])
    columns = columns[:, np.ptp(columns, axis=0) > 1e-9 * np.abs(columns).max(axis=0)]
    scaled: Floats = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    return scaled


def spline(values: Floats) -> Floats:
    """Give a number with the further columns of its restricted cubic spline, or of its few values."""
    known = values[~np.isnan(values)]
    count = 3 + (len(known) >= 100) + (len(known) >= 250)
    if len(levels := np.unique(known)) <= 2 * count:
        steps = np.where(np.isnan(values)[:, None], np.nan, values[:, None] == levels[1:-1])
        return np.column_stack([values, steps])
    knots = np.unique(np.quantile(known, KNOT_QUANTILES[count]))
    cubes = np.maximum(values[:, None] - knots, 0) ** 3
    bends = [
        cubes[:, at]
        - cubes[:, -2]
        + (cubes[:, -1] - cubes[:, -2]) * (knots[-2] - knot) / (knots[-1] - knots[-2])
        for at, knot in enumerate(knots[:-2])
    ]
    return np.column_stack([values, *bends])


def basis_of(columns: Floats) -> Floats:
    """Give orthonormal columns that span these and a constant."""
    vectors, sizes, _ = np.linalg.svd(np.column_stack([np.ones(len(columns)), columns]), full_matrices=False)
    return np.asarray(vectors[:, sizes > 1e-8 * sizes[0]])


def without(basis: Floats, values: Floats) -> Floats:
    """Take out of the values all that the basis explains."""
    return values - basis @ (basis.T @ values)


def difference_p(columns: Floats, labels: Ints, given: Floats | None = None) -> float:
    """Test by shuffling whether the groups differ in these columns: in one a lot, or in many a little."""
    basis = basis_of(columns[:, :0]) if given is None else given
    columns = standardised(without(basis, columns).round(9))
    left = without(basis, labels.astype(np.float64))
    if not columns.size or left.std() < 1e-9:
        return 1.0
    shuffled = np.random.default_rng(0).permuted(np.tile(left, (SHUFFLES, 1)), axis=1)
    draws = without(basis, np.vstack([left, shuffled]).T)
    draws /= np.linalg.norm(draws, axis=0) + 1e-12
    vectors, shares = _ridge(columns)
    statistics = np.array([np.abs(columns.T @ draws).max(axis=0), shares @ (vectors.T @ draws) ** 2])
    ranks = rankdata(-statistics.round(9), method="max", axis=1).min(axis=0)
    return float(np.mean(ranks <= ranks[0]))


def separation(columns: Floats, labels: Ints) -> float:
    """Give the AUC of the best column, or of a ridge model of all with each person left out in turn."""
    vectors, shares = _ridge(columns)
    signs = np.where(labels, 1 / labels.mean(), -1 / (1 - labels.mean()))
    leverage = vectors**2 @ shares
    left_out = (vectors @ (shares * (signs @ vectors)) - leverage * signs) / (1 - leverage)
    alone = [abs((auc(labels, column) or 0.0) - 0.5) + 0.5 for column in columns.T]
    return max(auc(labels, left_out) or 0.5, *alone, 0.5)


def _ridge(columns: Floats) -> tuple[Floats, Floats]:
    """Give the directions of standardised columns, and the share of each that a ridge model keeps."""
    vectors, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors, sizes**2 / (sizes**2 + len(columns) / 2)
