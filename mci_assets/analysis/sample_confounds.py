"""What the tables and recordings show of a sample, beside the task's own measures."""

from collections.abc import Mapping

import pandas as pd

from mci_assets.analysis.sample import Sample
from mci_assets.evaluation.confounds import Confounds
from mci_assets.study.inputs import Entry, Inputs
from mci_assets.study.tables.headers import CIRCUMSTANCES, heading
from mci_assets.study.tables.named_columns import named_column
from mci_assets.study.tables.participants import DEMOGRAPHICS
from mci_assets.study.tables.recordings import files_of
from mci_assets.task.base import Measures

INPUT_FLAGS = ("transcript_supplied", "has_words", "has_sound")
"""Conditions that say what kind of input a recording was, and nothing of how it sounded."""


def confounds_of(sample: Sample, inputs: Inputs) -> Confounds:
    assessments = [entry.assessment for entry in sample.entries]
    of_person = {name: named_column(assessments, name) for name in (*DEMOGRAPHICS, *CIRCUMSTANCES)}
    rows = zip(sample.entries, sample.measures, strict=True)
    of_recording = pd.DataFrame([_of_recording(entry, measures, inputs) for entry, measures in rows])
    stated = pd.DataFrame(of_person).join(of_recording)
    for name in map(heading, inputs.params.evaluation.confounds):
        if name not in of_person:
            stated[f"{name}_column" if name in stated else name] = pd.Series(named_column(assessments, name))
    measured = pd.DataFrame([dict(m.conditions) for m in sample.measures], index=stated.index, dtype=float)
    return Confounds(stated, measured.drop(columns=list(INPUT_FLAGS), errors="ignore"))


def _of_recording(entry: Entry, measures: Measures, inputs: Inputs) -> Mapping[str, str | float | None]:
    recording = entry.recording
    words = "recognised"
    if recording.transcript:
        words = "corrected" if recording.transcript.is_relative_to(inputs.study.corrections) else "typed"
    if recording.edits.words:
        words = "corrected"
    return {
        "language": measures.language or "",
        "prompt": (recording.prompt or "").casefold(),
        "date": recording.recorded_on.toordinal() if recording.recorded_on else None,
        "visit_number": entry.visit_number,
        "file_format": files_of(recording)[0].suffix.casefold(),
        "kind_of_input": str([words, bool(recording.file), *map(measures.conditions.get, INPUT_FLAGS)]),
    }
