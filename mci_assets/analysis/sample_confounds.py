"""What the tables and recordings show of a sample, beside the task's own measures."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from mci_assets.analysis.sample import Sample
from mci_assets.evaluation.confounds import Confounds
from mci_assets.store.steps import Exclusion
from mci_assets.study.inputs import Entry, Inputs
from mci_assets.study.settings import LabelSettings
from mci_assets.study.tables.headers import CIRCUMSTANCES, heading
from mci_assets.study.tables.labels import classify
from mci_assets.study.tables.named_columns import named_column
from mci_assets.study.tables.participants import DEMOGRAPHICS
from mci_assets.study.tables.recordings import files_of
from mci_assets.task.base import Measures
from mci_assets.task.registry import declaration_of

INPUT_FLAGS = ("transcript_supplied", "has_words", "has_sound")
"""Conditions that say what kind of input a recording was, and nothing of how it sounded."""
MOCA_POINT = "moca_point"
MOCA_PROMPTS = ("f", "ก")
"""Taking out the point of any other letter would put it into the label, with the opposite sign."""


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


def own_moca_point(entry: Entry, measures: Measures | Exclusion, labels: LabelSettings) -> float | None:
    """Give the point that this very recording earned toward the MoCA from which its label comes."""
    prompt = (entry.recording.prompt or "").casefold().rpartition(" ")[2]
    is_moca = declaration_of(entry.recording.task).part_of_moca and prompt in MOCA_PROMPTS
    if is_moca and labels.from_score == "moca" and not entry.unlabelled and isinstance(measures, Measures):
        return measures.features.get(MOCA_POINT)
    return None


def without_own_point(entry: Entry, measures: Measures | Exclusion, labels: LabelSettings) -> Entry:
    """Label a recording by the rest of the MoCA, since its own point would predict a label that holds it."""
    point = own_moca_point(entry, measures, labels)
    if point is None or entry.assessment.moca is None:
        return entry
    relabelled = classify({"moca": entry.assessment.moca}, labels, moca_point=point)
    return replace(entry, assessment=replace(entry.assessment, **relabelled))
