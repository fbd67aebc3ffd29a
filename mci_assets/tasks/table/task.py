"""The table task: the measures are read, and the rest is shared."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from mci_assets.core.errors import Unusable
from mci_assets.core.recording import Recording
from mci_assets.evaluation.cohort import Cohort
from mci_assets.store.steps import Exclusion
from mci_assets.task.base import Measures, ModelSet, Task
from mci_assets.task.declaration import TaskSettings
from mci_assets.tasks.table.columns import COPIES_DIAGNOSIS, copies_diagnosis
from mci_assets.tasks.table.row_files import read_measures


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
        models = super().model_set(inputs.drop(columns=copies), cohort)
        return replace(models, unfitted=dict.fromkeys(copies, f"the column {COPIES_DIAGNOSIS}"))

    def recording_methods(self, row: int, measures: Measures) -> Iterator[str]:
        yield "The measures were made elsewhere, and were taken as given."


def _measures(recording: Recording) -> Measures | Exclusion:
    assert recording.file
    try:
        features = read_measures(recording.file)
    except Unusable as unusable:
        return Exclusion(str(unusable))
    notes = ["some measures are empty"] if None in features.values() else []
    return Measures(features=features, language=recording.language, notes=notes)
