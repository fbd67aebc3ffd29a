"""The default model: a ridge for each family of measures, and a weight of at least 0 for each ridge.

In one ridge over everything, hundreds of useless columns drown a good one. Here a family counts as far as
its scores predict people whom its ridge never saw (stacked regression: Breiman, 1996).
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file

from mci_assets.core.arrays import Bools, Floats, Ints
from mci_assets.core.files import write_text
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.folds import split_by_participant
from mci_assets.evaluation.learner import Fitting, History, Learner, Model, Prediction
from mci_assets.evaluation.ridge import NO_ROWS, GroupScaler, ridge_without, solve_with_signs
from mci_assets.evaluation.scaling import numbers, vectors

WEIGHTS = "families.safetensors"
GROUPS = "groups.json"
INNER_FOLDS = 5
WEIGHT_PENALTY = 5.0
"""In people. It shares the weight among families that say the same."""

Relearn = Callable[[Ints], Mapping[str, Floats]]
"""Learns some columns from the given rows alone, and gives their values for every row."""


@dataclass(frozen=True, kw_only=True)
class Family:
    """Measures of one kind. A recording in which all are undefined lacks the family."""

    name: str
    columns: tuple[str, ...]
    width: int = 1
    """The most numbers in a cell. Above 1, a cell holds a vector, such as an embedding, or None."""
    worse_if_high: tuple[str, ...] = ()
    """Columns whose rise can never lower the score for the diagnosis."""
    worse_if_low: tuple[str, ...] = ()
    """Columns whose rise can never raise it."""

    @property
    def signs(self) -> Floats:
        signs = [(name in self.worse_if_high) - (name in self.worse_if_low) for name in self.columns]
        return np.repeat(np.array(signs, dtype=np.float64), self.width)


@dataclass(frozen=True, kw_only=True)
class FamilyLearner(Learner):
    id = "FamilyLearner"

    families: tuple[Family, ...]
    centre_by: str | None = None
    """A column of short texts, such as the language. Measures are taken against the mean of each."""
    penalty: float = 2.0
    """For each column of a family. It is the best one if the family explains a third of the variance."""

    @property
    def cheap(self) -> bool:
        return True

    @cached_property
    def places(self) -> list[slice]:
        """Each family's columns in the matrix."""
        ends = accumulate((len(family.columns) * family.width for family in self.families), initial=0)
        return [slice(*pair) for pair in pairwise(ends)]

    def each_alone(self) -> dict[str, Self]:
        return {family.name: replace(self, families=(family,)) for family in self.families}

    def fit(self, inputs: pd.DataFrame, cohort: Cohort, fitting: Fitting) -> Model:
        return self.fit_families(inputs, cohort, fitting.seed)

    def load(self, folder: Path) -> Model:
        return self.load_families(folder)

    def fit_families(
        self, inputs: pd.DataFrame, cohort: Cohort, seed: int, relearn: Relearn | None = None
    ) -> "FamilyModel":
        """Fit. Columns that were learnt from these people's labels need `relearn`, for the inner folds."""
        is_diagnosis = self.target == "diagnosis"
        people = cohort.person_weights()
        weights = cohort.balanced_weights() if is_diagnosis else people
        truth = 2.0 * cohort.labels - 1 if is_diagnosis else cohort.outcome
        groups = sorted(set(inputs[self.centre_by].dropna())) if self.centre_by else []
        values, members = self.matrix(inputs), self.members(inputs, groups)
        scaler = GroupScaler.fit(values, members, weights, people)
        design = scaler(values, members)
        splits = split_by_participant(cohort, INNER_FOLDS, seed)
        tests = [split.test for split in splits]
        relearnt = [relearn(split.train) for split in splits] if relearn else []

        # Each ridge sees the truth against the mean of those who have its family, in their group,
        # so that neither a language nor the lack of a family can predict anything.
        targets = np.where(self.present(values), truth[:, None], np.nan)
        targets = np.nan_to_num(
            targets - GroupScaler.fit(targets, members, weights, people).means[members.argmax(axis=0)]
        )
        coefficients, held_out = np.zeros(design.shape[1]), np.zeros(targets.shape)
        for number, (family, place) in enumerate(zip(self.families, self.places, strict=True)):
            penalty = self.penalty * max(1, int(np.count_nonzero(scaler.inverse_sd[place])))
            problem = targets[:, number], weights, penalty, family.signs * is_diagnosis
            is_learnt = bool(relearnt) and not relearnt[0].keys().isdisjoint(family.columns)
            fits = ridge_without([NO_ROWS] if is_learnt else [NO_ROWS, *tests], design[:, place], *problem)
            coefficients[place] = fits[0]
            for fold, test in enumerate(tests):
                if is_learnt:
                    own = enumerate(family.columns, place.start)
                    again = np.column_stack([relearnt[fold].get(name, values[:, at]) for at, name in own])
                    again = GroupScaler.fit(again, members, weights, people)(again, members)
                    held_out[test, number] = again[test] @ ridge_without([test], again, *problem)[0]
                else:
                    held_out[test, number] = design[test, place] @ fits[fold + 1]

        spreads, family_weights = _weigh(held_out, truth, weights, tests, is_diagnosis)
        coefficients /= np.repeat(spreads, [place.stop - place.start for place in self.places])
        intercept = 0.0 if is_diagnosis else weights @ truth / weights.sum()
        return FamilyModel(self, groups, scaler, coefficients, family_weights, np.array([intercept]))

    def load_families(self, folder: Path) -> "FamilyModel":
        groups, arrays = json.loads((folder / GROUPS).read_bytes()), load_file(folder / WEIGHTS)
        return FamilyModel(self, groups, GroupScaler(arrays.pop("means"), arrays.pop("inverse_sd")), **arrays)

    def matrix(self, inputs: pd.DataFrame) -> Floats:
        named = [name for family in self.families if family.width == 1 for name in family.columns]
        measures, blocks = numbers(inputs, named), []
        for family in self.families:
            if family.width == 1:
                blocks.append(measures[:, : len(family.columns)])
                measures = measures[:, len(family.columns) :]
            else:
                blocks += [vectors(inputs, name, family.width) for name in family.columns]
        return np.hstack(blocks)

    def members(self, inputs: pd.DataFrame, groups: Sequence[str]) -> Floats:
        """Mark the rows of each group, and lastly all rows."""
        names = inputs[self.centre_by].tolist() if self.centre_by else []
        marks = [[name == group for name in names] for group in groups]
        return np.array([*marks, np.ones(len(inputs))], dtype=np.float64)

    def present(self, values: Floats) -> Bools:
        """Mark the families that each row has."""
        return np.logical_or.reduceat(~np.isnan(values), [place.start for place in self.places], axis=1)


def weight_name(family: str) -> str:
    """Name a family's share of the weight among a fit's choices."""
    return f"weight_of_{family}"


def _weigh(
    held_out: Floats, truth: Floats, weights: Floats, tests: Sequence[Ints], is_diagnosis: bool
) -> tuple[Floats, Floats]:
    """Give the spread of each family's held-out scores, and the weight of its scores in those units."""
    count = held_out.shape[1]
    if not tests:
        return np.ones(count), np.full(count, 1 / count)
    table = np.column_stack([held_out, truth])
    for test in tests:  # A fold's mean score says only who was left to train on.
        table[test] -= weights[test] @ table[test] / weights[test].sum()
    products = (table.T * weights) @ table
    spreads = np.sqrt(products.diagonal()[:count] / weights.sum())
    varies = spreads > 1e-9
    spreads[~varies] = 1
    gram, moments = products[:count, :count] / np.outer(spreads, spreads), products[count, :count] / spreads
    best = solve_with_signs(gram + WEIGHT_PENALTY * np.eye(count), moments, np.ones(count)) * varies
    if not is_diagnosis or not varies.any():
        return spreads, best
    # Every fit's scores get a spread of 1. A fit that lost the clearest cases to its test fold would
    # otherwise score just those most timidly, and the AUC of the pooled folds would be too low.
    best = best if best.any() else varies.astype(np.float64)
    return spreads, best / np.sqrt(max(best @ gram @ best / weights.sum(), 1e-12))


@dataclass(eq=False)
class FamilyModel(Model):
    learner: FamilyLearner
    groups: list[str]
    scaler: GroupScaler
    coefficients: Floats
    family_weights: Floats
    intercept: Floats

    def __post_init__(self) -> None:
        self.history = History(choices={weight_name(name): share for name, share in self.shares.items()})

    @property
    def shares(self) -> dict[str, float]:
        """Each family's share of the weight."""
        shares = self.family_weights / (self.family_weights.sum() or 1)
        return {family.name: float(s) for family, s in zip(self.learner.families, shares, strict=True)}

    def predict(self, inputs: pd.DataFrame) -> Prediction:
        starts = [place.start for place in self.learner.places]
        scores = np.add.reduceat(self._terms(inputs, self.learner.matrix(inputs)), starts, axis=1)
        return Prediction((scores * self.family_weights).sum(axis=1) + self.intercept)

    def explain(self, inputs: pd.DataFrame) -> pd.DataFrame:
        terms, named = self._terms(inputs, self.learner.matrix(inputs)), dict[str, Floats]()
        parts = zip(self.learner.families, self.learner.places, self.family_weights, strict=True)
        for family, place, weight in parts:
            sums = terms[:, place].reshape(len(inputs), -1, family.width).sum(axis=2)
            for name, column in zip(family.columns, weight * sums.T, strict=True):
                named[name] = named.get(name, 0) + column
        return pd.DataFrame(named)

    def reason_to_decline(self, row: pd.DataFrame) -> str | None:
        present = self.learner.present(self.learner.matrix(row))[0]
        lacking = {name: s for (name, s), has in zip(self.shares.items(), present, strict=True) if not has}
        if sum(lacking.values()) > 0.5:
            names = ", ".join(name.replace("_", " ") for name, share in lacking.items() if share)
            return f"the model rests mostly on measures that are undefined here: {names}"
        return None

    def save(self, folder: Path) -> None:
        write_text(folder / GROUPS, json.dumps(self.groups))
        arrays = {name: getattr(self, name) for name in ("coefficients", "family_weights", "intercept")}
        arrays |= vars(self.scaler)
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, folder / WEIGHTS)

    def _terms(self, inputs: pd.DataFrame, values: Floats) -> Floats:
        return self.scaler(values, self.learner.members(inputs, self.groups)) * self.coefficients
