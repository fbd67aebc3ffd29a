"""A study's inputs once they are read: its recordings by theme, and its people's visits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

from mci_assets.core.recording import Recording
from mci_assets.evaluation.settings import FEWEST_PER_CLASS
from mci_assets.study.battery.parts import NOT_CUT, Batteries
from mci_assets.study.corrections.from_review import (
    Changes,
    Correction,
)
from mci_assets.study.findings import Findings
from mci_assets.study.folder import Study, safe_name
from mci_assets.study.params import Params
from mci_assets.study.tables.participants import Assessment
from mci_assets.study.tables.recordings import files_of

EXCLUDED_IN_REVIEW = "excluded in review"
REPLACED = "its file has changed since it was checked; check it again in `mci review`"
NO_EDGES = "a part of a battery needs both its start and its end; set them in `mci review`"


@dataclass(frozen=True)
class Entry:
    """A recording with its visit, and the assessment that applies to that."""

    recording: Recording
    assessment: Assessment
    """With the recording's own interviewer, device and room, where its row has them."""
    recording_id: str
    visit: str
    visit_number: int
    """From 1, among all of the person's visits in the study."""
    left_out: str | None = None
    """Why it is not even measured."""
    unlabelled: str | None = None
    """Why it is measured, but neither trains nor tests a model."""
    unread: Path | None = field(default=None, compare=False)
    """The row's own transcript, where a file in data/corrections takes its place."""
    doubt: str | None = None
    """For a part of a battery: why the cutting left it out."""

    @property
    def is_uncut(self) -> bool:
        return self.left_out == NOT_CUT

    @property
    def is_expected(self) -> bool:
        """Say whether the next run should measure it."""
        return self.is_uncut or not self.left_out

    @property
    def ignored(self) -> bool:
        return self.assessment.group == "ignore"

    def corrected(self, changes: Changes) -> "Entry":
        """Raise ValueError, with the cause, for changes that do not fit it."""
        left_out = EXCLUDED_IN_REVIEW if changes.exclude else self.left_out
        if changes.exclude is False and all(file.is_file() for file in files_of(self.recording)):
            left_out = None
        recording = changes.applied_to(self.recording)
        if recording.whole and None in (recording.start_s, recording.end_s):  # It would be the whole visit.
            left_out = left_out or self.left_out or NO_EDGES
        return replace(self, recording=recording, left_out=left_out)

    def as_saved(self, correction: Correction) -> "Entry":
        """Edges, turns and words that were set on other sound must not be measured on this."""
        entry = self.corrected(correction)
        if correction.changes != Changes() and correction.is_outdated(self.recording):
            return replace(entry, left_out=REPLACED)
        return entry


@dataclass(frozen=True, eq=False)
class Theme:
    """Recordings that are modelled together, ordered by participant and date."""

    task: str
    name: str
    entries: Sequence[Entry]
    awaits_cut: bool = field(default=False, compare=False)
    """Whether it has parts of batteries, and those must be cut before it is measured."""

    @property
    def doubted_parts(self) -> int:
        return sum(bool(e.doubt) and e.left_out == e.doubt != NOT_CUT for e in self.entries)

    @property
    def full_name(self) -> str:
        return f"{self.task}/{self.name}"

    @property
    def key(self) -> str:
        return safe_name(self.name)

    @property
    def class_sizes(self) -> tuple[int, int]:
        """Count the people listed for training: with normal cognition, and with MCI, at their first visit."""
        training = [e for e in self.entries if e.is_expected and not (e.unlabelled or e.assessment.held_out)]
        training.sort(key=lambda entry: -entry.visit_number)
        labels = list({e.recording.participant: e.assessment.label for e in training}.values())
        return labels.count(0), labels.count(1)

    @property
    def has_enough_people(self) -> bool:
        return min(self.class_sizes) >= FEWEST_PER_CLASS


@dataclass(frozen=True)
class PersonVisit:
    """One visit of one person, with its recordings in every task."""

    name: str | None
    assessment: Assessment
    entries: Sequence[Entry] = ()

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "PersonVisit":
        diagnosed = [entry for entry in entries if entry.assessment.group] or entries
        return cls(entries[0].visit, diagnosed[0].assessment, entries)

    @property
    def recorded_on(self) -> date | None:
        return min(filter(None, (entry.recording.recorded_on for entry in self.entries)), default=None)

    @property
    def day(self) -> date | None:
        return self.recorded_on or self.assessment.assessed_on


@dataclass(frozen=True)
class Inputs:
    """As much of a study as could be read. `findings` says what is wrong with the rest."""

    study: Study
    params: Params
    findings: Findings
    batteries: Batteries
    themes: Sequence[Theme] = ()
    listed_files: Sequence[Path] = ()
    matched_files: Sequence[Path] = ()
    uncorrected: Mapping[str, Entry] = field(default_factory=dict)
    """By `recording_id`: each entry without what was saved in `mci review`."""
    visits: Mapping[str, Sequence[PersonVisit]] = field(default_factory=dict)
    """By participant."""

    def is_primary(self, theme: Theme) -> bool:
        return (self.params.evaluation.primary_theme or "").casefold() == theme.full_name.casefold()

    def themes_tested(self, theme: Theme) -> int:
        """Count the themes that share the 5% chance of a false verdict. The primary theme stands alone."""
        if self.is_primary(theme) or not theme.has_enough_people:
            return 1
        return sum(each.has_enough_people for each in self.themes)
