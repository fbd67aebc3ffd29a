"""Filling and scaling of feature columns, learnt from training rows alone."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Floats

# A measure that barely varied in training must not let one odd recording swamp a model.
LARGEST_Z_SCORE = 6.0


def numbers(inputs: pd.DataFrame, columns: Sequence[str]) -> Floats:
    """Pick columns, undefined as NaN. Indexing by name would cost as much as a small model's whole fit."""
    places = np.array([inputs.columns.get_loc(name) for name in columns], dtype=np.int64)
    return np.array(inputs.take(places, axis=1).to_numpy(), dtype=np.float64, order="C")


def vectors(inputs: pd.DataFrame, column: str, width: int) -> Floats:
    """Stack a column of vectors. A missing one is NaN, and so is the rest of a short one."""
    stacked = np.full((len(inputs), width), np.nan)
    for row, cell in zip(stacked, inputs[column].tolist(), strict=True):
        if hasattr(cell, "__len__"):
            row[: len(cell)] = cell
    return stacked


@dataclass(frozen=True, eq=False)
class Scaler:
    """Fills gaps with the training median, then standardises. A constant or empty column becomes 0."""

    median: Floats
    mean: Floats
    inverse_sd: Floats

    @classmethod
    def fit(cls, training: Floats) -> "Scaler":
        if np.isnan(training).any():
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # An empty column.
                median = np.nan_to_num(np.nanmedian(training, axis=0))
        else:
            median = np.median(training, axis=0)
        filled = np.where(np.isnan(training), median, training)
        varies = np.ptp(filled, axis=0) > 0
        inverse_sd = np.divide(1, filled.std(axis=0), out=np.zeros(len(median)), where=varies)
        return cls(median, filled.mean(axis=0), inverse_sd)

    def __call__(self, values: Floats) -> Floats:
        filled = np.where(np.isnan(values), self.median, values)
        scaled: Floats = np.clip((filled - self.mean) * self.inverse_sd, -LARGEST_Z_SCORE, LARGEST_Z_SCORE)
        return scaled
