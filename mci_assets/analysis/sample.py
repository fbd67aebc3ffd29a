"""Where labels meet measures: which recordings train, which are held out, and which are lost."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mci_assets.evaluation.baselines import covariates
from mci_assets.evaluation.cohort import Cohort
from mci_assets.store.steps import Exclusion
from mci_assets.study.inputs import Entry
from mci_assets.study.tables.participants import DEMOGRAPHICS
from mci_assets.task.base import Measures


def learner_inputs(measured: Sequence[Measures]) -> pd.DataFrame:
    """Lay measures out as the learners take them, alike for training and for prediction."""
    features = pd.DataFrame([dict(m.features) for m in measured], index=range(len(measured)), dtype=float)
    others = pd.DataFrame([{**m.model_inputs, "language": m.language or ""} for m in measured], dtype=object)
    return pd.concat([features, others], axis=1)


@dataclass(frozen=True)
class Sample:
    """Measured recordings with their entries, row for row."""

    entries: Sequence[Entry]
    measures: Sequence[Measures]

    @classmethod
    def of(cls, measured: Iterable[tuple[Entry, Measures | Exclusion]]) -> "Sample":
        rows = [(entry, measures) for entry, measures in measured if isinstance(measures, Measures)]
        return cls([entry for entry, _ in rows], [measures for _, measures in rows])

    def where(self, belongs: Callable[[Entry], bool]) -> "Sample":
        return Sample.of(row for row in zip(self.entries, self.measures, strict=True) if belongs(row[0]))

    @cached_property
    def inputs(self) -> pd.DataFrame:
        return learner_inputs(self.measures)

    @cached_property
    def cohort(self) -> Cohort:
        return Cohort.of(
            [entry.recording.participant for entry in self.entries],
            np.array([entry.assessment.label for entry in self.entries]),
            [measures.language or "" for measures in self.measures],
            np.array([entry.assessment.mmse for entry in self.entries], dtype=float),
            [entry.visit_number for entry in self.entries],
        )

    @property
    def participants(self) -> list[str]:
        """Ids, in the cohort's order of people."""
        return [self.entries[row].recording.participant for row in self.cohort.first_rows]

    @cached_property
    def traits(self) -> pd.DataFrame:
        """Age, sex, education, site and language, a row per recording."""
        return pd.DataFrame(
            {name: getattr(entry.assessment, name) for name in DEMOGRAPHICS} | {"language": measures.language}
            for entry, measures in zip(self.entries, self.measures, strict=True)
        )

    def baseline_inputs(self) -> dict[str, pd.DataFrame]:
        """Give the inputs of each baseline that has any."""
        conditions = pd.DataFrame([dict(m.conditions) for m in self.measures], index=self.traits.index)
        tables = {
            "demographics": self.traits.drop(columns="site"),
            "recording_conditions": conditions.assign(site=self.traits["site"]),
            "amount": pd.DataFrame([dict(m.amount) for m in self.measures], index=self.traits.index),
        }
        numeric = {name: covariates(table) for name, table in tables.items()}
        return {name: table for name, table in numeric.items() if len(table.columns)}


def class_names(entries: Sequence[Entry]) -> tuple[str, str]:
    """Name normal cognition and MCI as the study's table does."""

    def name(label: int, fallback: str) -> str:
        written = Counter(e.assessment.diagnosis or "" for e in entries if e.assessment.label == label)
        spellings = {spelling.casefold(): spelling for spelling, _ in reversed(written.most_common())}
        named = "/".join(sorted(spellings.values()))
        return f"{fallback} ({named})" if named.isdigit() else named or fallback

    return name(0, "NC"), name(1, "MCI")
