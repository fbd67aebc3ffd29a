"""The table task: the measures are read, and the rest is shared."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from mci_assets.core.errors import Unusable
from mci_assets.core.recording import Recording
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.families import Family, FamilyLearner
from mci_assets.store.steps import Exclusion
from mci_assets.task.base import Measures, ModelSet, Task, ThemeResults
from mci_assets.task.declaration import TaskSettings
from mci_assets.task.tables_and_figures import TableOrFigure
from mci_assets.tasks.table.columns import COPIES_DIAGNOSIS, copies_diagnosis
from mci_assets.tasks.table.row_files import read_measures

DEFAULT = "families"
SHORTEST_SERIES = 8
MOST_SERIES = 10


class TableTask(Task[TaskSettings]):
    def measure(self) -> list[Measures | Exclusion]:
        return [_measures(recording) for recording in self.recordings]

    def model_set(self, inputs: pd.DataFrame, cohort: Cohort) -> ModelSet:
        """Look for copies of the diagnosis again, since the labels may have come after the import."""
        copies = [
            str(name)
            for name, values in inputs.select_dtypes("number").items()
            if copies_diagnosis([None if pd.isna(v) else v for v in values], cohort.labels.tolist())
        ]
        measures = inputs.drop(columns=copies).select_dtypes("number")
        by_family = FamilyLearner(families=families_of(list(measures.columns)))
        return ModelSet(
            primary=DEFAULT,
            models={DEFAULT: by_family, **super().model_set(measures, cohort).models},
            unfitted=dict.fromkeys(copies, f"the column {COPIES_DIAGNOSIS}"),
        )

    def tables_and_figures(self, theme_results: ThemeResults) -> list[TableOrFigure]:
        return self.feature_importance(theme_results, {DEFAULT: "Families of measures"})

    def recording_methods(self, row: int, measures: Measures) -> Iterator[str]:
        yield "The measures were made elsewhere, and were taken as given."


def families_of(columns: Sequence[str]) -> tuple[Family, ...]:
    """Give each long numbered series, such as an embedding, a family, so that it cannot drown the rest."""
    stems = {name: re.split(r"[\W_]*\d", name)[0].lower() or "numbered" for name in columns}
    counts = Counter(stem for name, stem in stems.items() if re.search(r"\d", name))
    series = {stem for stem, count in counts.most_common(MOST_SERIES) if count >= SHORTEST_SERIES}
    members = defaultdict(list)
    for name, stem in stems.items():
        members[f"{stem}_series" if stem in series and re.search(r"\d", name) else "measures"].append(name)
    return tuple(Family(name=family, columns=tuple(names)) for family, names in members.items())


def _measures(recording: Recording) -> Measures | Exclusion:
    assert recording.file
    try:
        features = read_measures(recording.file)
    except Unusable as unusable:
        return Exclusion(str(unusable))
    notes = ["some measures are empty"] if None in features.values() else []
    return Measures(features=features, language=recording.language, notes=notes)
