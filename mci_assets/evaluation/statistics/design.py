"""From people's traits to the columns of a regression."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mci_assets.core.arrays import Bools, Floats, Ints
from mci_assets.evaluation.chance import SIGNIFICANCE
from mci_assets.evaluation.confounds import AGE
from mci_assets.evaluation.settings import FEWEST_PER_CLASS

CONSTANT = "(constant)"
Levels = Mapping[str, Sequence[str]]


def usable_traits(traits: pd.DataFrame, sides: Ints | Bools | None = None) -> pd.DataFrame:
    """Keep the traits that are known for half of the people on each side. Age is worth a greater loss.

    No gap is ever filled in, so everyone who lacks a kept trait is left out.
    """
    sides = np.zeros(len(traits), np.int64) if sides is None else sides
    kept: list[str] = []
    for name in sorted(traits, key=lambda name: name != AGE):
        known = is_complete(traits[[*kept, name]])
        counts = [(known[sides == side].sum(), (sides == side).sum() / 2) for side in set(sides)]
        if all(count >= (min(half, FEWEST_PER_CLASS) if name == AGE else half) for count, half in counts):
            kept.append(str(name))
    return traits[[name for name in traits if name in kept]]


def uneven(confounds: pd.DataFrame, groups: NDArray[Any]) -> list[str]:
    """Name the confounds in which the groups differ. Allowing for the rest would only cost power."""
    return [str(name) for name, values in confounds.items() if _is_uneven(values, groups)]


def _is_uneven(values: "pd.Series[Any]", groups: NDArray[Any]) -> bool:
    values, groups = values.dropna(), groups[values.notna()]
    if min(values.nunique(), len(set(groups))) < 2:
        return False
    from scipy.stats import chi2_contingency, kruskal

    p = chi2_contingency(pd.crosstab(values.to_numpy(), groups), correction=False).pvalue
    if pd.api.types.is_numeric_dtype(values):
        by_rank = kruskal(*(values[groups == group] for group in set(groups))).pvalue
        p = min(p, by_rank)  # The numbers may be codes.
    return bool(p < SIGNIFICANCE)


def is_complete(traits: pd.DataFrame) -> Bools:
    return traits.notna().all(axis=1).to_numpy(np.bool_)


def levels_of(traits: pd.DataFrame) -> dict[str, list[str]]:
    categories = traits.select_dtypes(exclude="number")
    return {str(name): sorted(set(values.dropna())) for name, values in categories.items()}


def design_of(traits: pd.DataFrame, levels: Levels | None = None) -> pd.DataFrame:
    """Give a constant, each number as it is, and a column for every category but the first."""
    levels = levels_of(traits) if levels is None else levels
    columns: dict[str, object] = {CONSTANT: 1}
    for name in map(str, traits):
        if name in levels:
            columns |= {f"{name}: {level}": traits[name] == level for level in levels[name][1:]}
        else:
            columns[name] = traits[name]
    return pd.DataFrame(columns, index=traits.index).astype(float)


def independent_columns(design: Floats) -> tuple[list[int], Bools]:
    """Give the columns to fit, and mark those whose coefficient does not depend on which were dropped."""
    sizes = np.linalg.norm(design, axis=0)
    square = np.asarray(np.linalg.qr(design / np.where(sizes, sizes, 1), mode="r"))
    kept: list[int] = []
    for column in range(design.shape[1]):
        if np.linalg.matrix_rank(square[:, [*kept, column]], tol=1e-8) > len(kept):
            kept.append(column)
    return kept, np.diag(np.linalg.pinv(square, rcond=1e-8) @ square) > 1 - 1e-8
