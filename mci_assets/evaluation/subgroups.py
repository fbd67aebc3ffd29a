"""A model's metrics within groups of people, where there are enough of them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from mci_assets.core.arrays import Bools, Ints
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.metrics import Metrics
from mci_assets.evaluation.small_groups import UNKNOWN, shareable_counts
from mci_assets.evaluation.validation import FoldFit, measure_rows

FEWEST_IN_SUBGROUP = 10
"""People of each class."""


def subgroup_metrics(fits: Sequence[FoldFit], cohort: Cohort, traits: pd.DataFrame) -> dict[str, Metrics]:
    """Split by each trait, a number at its median. `traits` has a row per recording."""
    subgroups: dict[str, Metrics] = {}
    for name, members in _groups(traits.take(cohort.first_rows), cohort.person_labels):
        rows = np.flatnonzero(members[cohort.person_of_row])
        normal, impaired = cohort[rows].class_sizes.tolist()
        if min(normal, impaired) >= FEWEST_IN_SUBGROUP and not members.all():
            counts: Metrics = {"normal": normal, "impaired": impaired}
            subgroups[name] = counts | measure_rows(fits, cohort, rows, "diagnosis")
    return subgroups


def _groups(people: pd.DataFrame, labels: Ints) -> Iterator[tuple[str, Bools]]:
    """Leave out any group whose size, taken from the total, would tell of a few other people."""
    for trait, values in people.dropna(axis=1, how="all").items():
        if pd.api.types.is_numeric_dtype(values):
            middle = values.median()
            categories = np.where(values <= middle, "low", "high")
            titles = {"low": f"{trait} up to {middle:g}", "high": f"{trait} over {middle:g}"}
        else:
            categories = np.array(values.tolist(), str)
            titles = {str(value): f"{trait}: {value}" for value in sorted(values.dropna().unique())}
        categories = np.where(values.isna(), UNKNOWN, categories)
        counts = shareable_counts(categories.tolist(), labels.tolist())
        for name, title in titles.items():
            if name in counts and None not in counts[name]:
                yield title, categories == name
