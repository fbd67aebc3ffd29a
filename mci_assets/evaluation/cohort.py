"""Who each recording belongs to, and what is known of them."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mci_assets.core.arrays import Bools, Floats, Ints
from mci_assets.evaluation.settings import FEWEST_PER_CLASS


@dataclass(frozen=True, eq=False)
class Cohort:
    """One entry per recording. People are numbers, so no id reaches a model or the store.

    Folds hold whole people, and models learn from all their visits. A person is scored at their first visit
    alone: those who return more often have practised more, which would pass for a signal.
    """

    people: Ints
    labels: Ints
    """1 for MCI, 0 for normal cognition; the same in all the recordings of a visit."""
    languages: NDArray[np.str_]
    outcome: Floats
    """The number to predict, which is the MMSE unless another is put in its place. NaN where unknown."""
    visits: Ints
    """Rises with time among a person's visits."""

    @classmethod
    def of(
        cls,
        participants: ArrayLike,
        labels: ArrayLike,
        languages: ArrayLike | None = None,
        outcome: ArrayLike | None = None,
        visits: ArrayLike | None = None,
    ) -> "Cohort":
        """Number participants in the order of their ids, so the order of rows changes nothing."""
        people = np.unique(np.asarray(participants), return_inverse=True)[1].astype(np.int64)
        return cls(
            people,
            np.asarray(labels, dtype=np.int64),
            np.full(len(people), "") if languages is None else np.asarray(languages, dtype=np.str_),
            np.full(len(people), np.nan) if outcome is None else np.asarray(outcome, dtype=np.float64),
            np.ones_like(people) if visits is None else np.asarray(visits, dtype=np.int64),
        )

    def __len__(self) -> int:
        return len(self.people)

    def __getitem__(self, rows: Ints | Bools) -> "Cohort":
        return Cohort(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def visit_of_row(self) -> Ints:
        """Each recording's place in the order of visits, which is by person and then by time."""
        codes = self.person_of_row * (self.visits.max(initial=0) + 1) + self.visits
        return np.unique(codes, return_inverse=True)[1].astype(np.int64)

    @cached_property
    def visit_rows(self) -> Ints:
        """Each visit's first recording, in the order of visits."""
        return np.unique(self.visit_of_row, return_index=True)[1].astype(np.int64)

    @cached_property
    def visit_counts(self) -> Ints:
        """Each person's number of visits."""
        return np.bincount(self.person_of_row[self.visit_rows]).astype(np.int64)

    @cached_property
    def first_visits(self) -> Ints:
        """Each person's first visit, by its place in the order of visits."""
        return np.flatnonzero(np.diff(self.people[self.visit_rows], prepend=-1))

    @cached_property
    def first_rows(self) -> Ints:
        """Each person's first recording at their first visit, in the order of people."""
        return self.visit_rows[self.first_visits]

    @property
    def person_labels(self) -> Ints:
        """Each person's label at their first visit."""
        return self.labels[self.first_rows]

    @property
    def at_first_visit(self) -> Bools:
        return np.isin(self.visit_of_row, self.first_visits)

    @cached_property
    def person_of_row(self) -> Ints:
        """Each recording's place in the order of people."""
        return np.unique(self.people, return_inverse=True)[1].astype(np.int64)

    @property
    def class_sizes(self) -> Ints:
        """Count the people with normal cognition and with MCI, at their first visit."""
        return np.bincount(self.person_labels, minlength=2).astype(np.int64)

    @property
    def has_too_few(self) -> bool:
        """Whether a class is too small for a verdict."""
        return bool(self.class_sizes.min() < FEWEST_PER_CLASS)

    def mean_per_visit(self, values: Floats) -> Floats:
        means: Floats = np.bincount(self.visit_of_row, values) / np.bincount(self.visit_of_row)
        return means

    def mean_per_person(self, values: Floats) -> Floats:
        """Average the recordings of each person's first visit."""
        return self.mean_per_visit(values)[self.first_visits]

    def visit_shares(self) -> Floats:
        """Give each recording the share that its visit has among its person's visits."""
        shares: Floats = 1 / self.visit_counts[self.person_of_row]
        return shares

    def person_weights(self) -> Floats:
        """Weigh recordings so that each person counts once, and their visits alike."""
        weights: Floats = self.visit_shares() / np.bincount(self.visit_of_row)[self.visit_of_row]
        return weights

    def balanced_weights(self) -> Floats:
        """Weigh recordings so that both classes count alike. Someone who converted has a share in each."""
        sizes = np.bincount(self.labels[self.visit_rows], self.visit_shares()[self.visit_rows])
        weights: Floats = self.person_weights() * sizes.sum() / (2 * sizes[self.labels])
        return weights
