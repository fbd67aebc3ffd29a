"""A study's settings and tables, read together and checked before any work."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from difflib import get_close_matches
from pathlib import Path

from mci_assets.core.errors import InputError
from mci_assets.core.recording import Recording
from mci_assets.evaluation.settings import FEWEST_PER_CLASS
from mci_assets.store.digests import Digests
from mci_assets.study.copies import find_copies
from mci_assets.study.corrections import find_corrections
from mci_assets.study.findings import Findings
from mci_assets.study.folder import Study, safe_name
from mci_assets.study.listing import Listing, list_recordings
from mci_assets.study.params import Params
from mci_assets.study.params_file import read_usable_params
from mci_assets.study.participants import Assessment, assessment_for, read_participants
from mci_assets.study.recordings import files_of
from mci_assets.study.tables import read_tables

MOST_SUGGESTIONS = 20


@dataclass(frozen=True)
class Entry:
    """A recording with the assessment that applies to it."""

    recording: Recording
    assessment: Assessment
    left_out: str | None = None
    """Why it is not even measured."""
    unlabelled: str | None = None
    """Why it is only predicted."""


@dataclass(frozen=True, eq=False)
class Theme:
    """Recordings that are modelled together, ordered by participant and date."""

    task: str
    name: str
    entries: Sequence[Entry]

    @property
    def key(self) -> str:
        return safe_name(self.name)

    @property
    def class_sizes(self) -> tuple[int, int]:
        """Count the people listed for training: with normal cognition, and with MCI."""
        training = [e for e in self.entries if not e.left_out and not e.assessment.held_out]
        labels = list(
            {e.recording.participant: e.assessment.label for e in training if not e.unlabelled}.values()
        )
        return labels.count(0), labels.count(1)

    @property
    def has_enough_people(self) -> bool:
        return min(self.class_sizes) >= FEWEST_PER_CLASS


@dataclass(frozen=True)
class Inputs:
    study: Study
    params: Params
    themes: Sequence[Theme]
    listed_files: Sequence[Path]
    matched_files: Sequence[Path]


def read_inputs(study: Study, digests: Digests) -> Inputs:
    """Read everything, or raise one InputError with every problem found."""
    findings = Findings()
    inputs = examine(study, digests, findings)
    if findings.problems:
        raise InputError(*findings.problems)
    return inputs


def examine(study: Study, digests: Digests, findings: Findings) -> Inputs:
    """Read as much as can be read, and add to `findings` what is wrong with the rest."""
    params = read_usable_params(study.params_file, findings.settings)
    if params is None:
        return Inputs(study, Params(), [], [], [])
    tables = read_tables(study, params, findings)
    people = None
    if tables.participants:
        people = read_participants(tables.participants, params.labels, params.tables.date_order, findings)
    listing = list_recordings(study, tables, params.tables.date_order, findings)
    entries = _entries(listing, people, params, findings) if people is not None else {}
    in_use = {
        place: recording
        for place, recording in listing.recordings.items()
        if place not in listing.left_out and not (place in entries and entries[place].left_out)
    }
    find_copies(in_use, listing.sizes, digests, findings)
    # A faulty row would make its correction look stray.
    corrections = {} if findings.tables else find_corrections(study, listing.recordings, findings.files)
    for place in corrections.keys() & entries.keys():
        corrected = replace(entries[place].recording, transcript=corrections[place])
        entries[place] = replace(entries[place], recording=corrected)
    return Inputs(study, params, _themes(entries), listing.listed_files, listing.matched_files)


def _entries(
    listing: Listing, people: Mapping[str, list[Assessment]], params: Params, findings: Findings
) -> dict[str, Entry]:
    entries = {}
    for place, person in listing.people.items():
        if person not in people:
            suggest = len(findings.tables) < MOST_SUGGESTIONS
            findings.tables.append(f"{place}: {_unknown(person, list(people) if suggest else [])}.")
        elif recording := listing.recordings.get(place):
            try:
                assessment, unlabelled = assessment_for(people[person], recording.recorded_on, params.labels)
            except ValueError as error:
                findings.tables.append(f"{place}: {error}.")
                continue
            ignored = "the diagnosis is in labels.ignore" if assessment.group == "ignore" else None
            entries[place] = Entry(recording, assessment, listing.left_out.get(place, ignored), unlabelled)
    return entries


def _unknown(person: str, people: list[str]) -> str:
    if not person:
        return "the participant is empty. Fill it in, or remove the row"
    # A spreadsheet turns 007 into 7.
    near = [known for known in people if known.lstrip("0").casefold() == person.lstrip("0").casefold()]
    near = near or get_close_matches(person, people, 1, 0.5)
    remedy = f"Add them, or correct the id (the nearest is '{near[0]}')" if near else "Add them"
    return f"participant '{person}' is not in participants.csv. {remedy}"


def _themes(entries: dict[str, Entry]) -> list[Theme]:
    """Themes that differ only in letter case are one theme, as their folders may be."""
    grouped: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries.values():
        grouped[entry.recording.task, entry.recording.theme.casefold()].append(entry)
    return [
        Theme(
            task, max(e.recording.theme for e in members), list(_one_label_each(sorted(members, key=_order)))
        )
        for (task, _), members in sorted(grouped.items())
    ]


def _order(entry: Entry) -> tuple[object, ...]:
    r = entry.recording
    return r.participant, r.recorded_on or date.max, list(map(str, files_of(r))), r.start_s or 0


def _one_label_each(entries: Sequence[Entry]) -> Iterator[Entry]:
    earliest: dict[str, int] = {}
    for entry in entries:
        label = None if entry.left_out else entry.assessment.label
        if label is not None and earliest.setdefault(entry.recording.participant, label) != label:
            yield replace(entry, left_out="the diagnosis differs from that at the earliest recording")
        else:
            yield entry
