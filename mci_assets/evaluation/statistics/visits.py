"""The table that every statistic reads."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mci_assets.core.arrays import Bools, Floats, Ints
from mci_assets.evaluation.small_groups import FEWEST_SHOWN

Words = NDArray[np.str_]
FORM = "language_and_prompt"


@dataclass(frozen=True, eq=False)
class Visits:
    """A row per person and visit, by person and then by time. People are numbers, so no id is stored."""

    people: Ints
    groups: Words
    """The diagnosis at that visit, or an empty text."""
    years: Floats
    """Since the person's first visit. NaN without dates."""
    forms: Words
    """The language and prompts, which change what a measure means."""
    traits: pd.DataFrame
    """What to adjust for: numbers or categories."""
    confounds: pd.DataFrame
    """What else is stated of how a visit was held, such as its site."""
    measures: pd.DataFrame
    controls: str
    """The name of the group that the others are compared with."""

    def __getitem__(self, rows: Ints | Bools) -> "Visits":
        rows = np.arange(len(self.people))[rows]
        traits, confounds, measures = (
            table.take(rows).reset_index(drop=True) for table in (self.traits, self.confounds, self.measures)
        )
        arrays = self.people[rows], self.groups[rows], self.years[rows], self.forms[rows]
        return Visits(*arrays, traits, confounds, measures, self.controls)

    @property
    def is_first(self) -> Bools:
        return np.asarray(np.diff(self.people, prepend=-1) != 0)

    @property
    def first_row(self) -> Ints:
        """For each visit, the row of its person's first."""
        return np.searchsorted(self.people, self.people).astype(np.int64)

    @property
    def traits_and_form(self) -> pd.DataFrame:
        return self.traits.assign(**{FORM: self.forms}) if len(set(self.forms)) > 1 else self.traits

    def retests(self) -> tuple["Visits", "Visits"]:
        """Give the first and the second visits of the people whose diagnosis was the same at both."""
        seconds = np.flatnonzero(np.arange(len(self.people)) == self.first_row + 1)
        seconds = seconds[self.groups[seconds] == self.groups[seconds - 1]]
        return self[seconds - 1], self[seconds]

    def each_measure(self) -> Iterator[tuple[str, Floats]]:
        for name, values in self.measures.items():
            yield str(name), values.to_numpy(np.float64)

    def with_measures(self, names: list[str]) -> "Visits":
        return replace(self, measures=self.measures[names])


def in_large_groups(groups: Words, among: Bools) -> Bools:
    """Keep those of some rows whose group has enough of them to be shown. No group is an empty text."""
    names, sizes = np.unique(groups[among], return_counts=True)
    return among & np.isin(groups, names[(sizes >= FEWEST_SHOWN) & (names != "")])
