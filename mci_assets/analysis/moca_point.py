"""Labels that come from the MoCA, less the point that the recording itself earned toward it."""

from dataclasses import replace

from mci_assets.store.steps import Exclusion
from mci_assets.study.inputs import Entry
from mci_assets.study.settings import LabelSettings
from mci_assets.study.tables.labels import classify
from mci_assets.task.base import Measures
from mci_assets.task.registry import declaration_of

MOCA_POINT = "moca_point"
MOCA_PROMPTS = ("f", "ก")
"""Taking out the point of any other letter would put it into the label, with the opposite sign."""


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
