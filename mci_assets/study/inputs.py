"""A study's settings and tables, read together and checked before any work."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
from mci_assets.study.headers import CIRCUMSTANCES
from mci_assets.study.listing import Listing, list_recordings, recording_ids
from mci_assets.study.named_columns import naming_problems
from mci_assets.study.params import Params
from mci_assets.study.params_file import read_usable_params
from mci_assets.study.participants import Assessment, Participants, read_participants
from mci_assets.study.recordings import files_of
from mci_assets.study.tables import read_tables
from mci_assets.study.visits import group_visits
from mci_assets.task.registry import declaration_of

MOST_SUGGESTIONS = 20
IGNORED = "the diagnosis is in labels.ignore"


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

    @property
    def ignored(self) -> bool:
        return self.assessment.group == "ignore"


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
        """Count the people listed for training: with normal cognition, and with MCI, at their first visit."""
        training = [e for e in self.entries if not (e.left_out or e.unlabelled or e.assessment.held_out)]
        training.sort(key=lambda entry: -entry.visit_number)
        labels = list({e.recording.participant: e.assessment.label for e in training}.values())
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
    entries = (
        _entries(listing, recording_ids(study, listing.recordings), people, findings)
        if people is not None
        else {}
    )
    in_use = {
        place: recording
        for place, recording in listing.recordings.items()
        if place not in listing.left_out and not (place in entries and entries[place].ignored)
    }
    lacking = (declaration_of(r.task).prompt_file_problem(r, study.prompts) for r in in_use.values())
    findings.files.extend(filter(None, dict.fromkeys(lacking)))
    find_copies(in_use, listing.sizes, digests, findings)
    # A faulty row would make its correction look stray.
    corrections = {} if findings.tables else find_corrections(study, listing.recordings, findings.files)
    for place in corrections.keys() & entries.keys():
        corrected = replace(entries[place].recording, transcript=corrections[place])
        entries[place] = replace(entries[place], recording=corrected)
    themes = _themes(entries)
    if tables.participants and not findings.tables:
        names = [f"{theme.task}/{theme.name}" for theme in themes]
        visits = {(entry.recording.participant, entry.visit): entry.assessment for entry in entries.values()}
        further = tables.participants.further_columns
        findings.settings.extend(naming_problems(params, names, further, list(visits.values())))
    return Inputs(study, params, themes, listing.listed_files, listing.matched_files)


def _entries(
    listing: Listing, ids: Mapping[str, str], people: Participants, findings: Findings
) -> dict[str, Entry]:
    rows_of: dict[str, dict[str, Recording]] = defaultdict(dict)
    for place, person in listing.people.items():
        if person not in people.rows:
            suggest = len(findings.tables) < MOST_SUGGESTIONS
            findings.tables.append(f"{place}: {_unknown(person, list(people.rows) if suggest else [])}.")
        elif recording := listing.recordings.get(place):
            rows_of[person][place] = recording
    entries = {}
    for person, rows in rows_of.items():
        place = next(iter(rows))
        try:
            visits = group_visits(rows)
            first_day = next((visit.day for visit in visits if visit.day), None)
            for visit, place in [(each, place) for each in visits for place in each.places]:
                recording = rows[place]
                assessment, unlabelled = people.assessment_at(person, visit, recording.recorded_on, first_day)
                own = {name: cell for name in CIRCUMSTANCES if (cell := getattr(recording, name))}
                entries[place] = Entry(
                    recording,
                    replace(assessment, **own),
                    ids[place],
                    visit.name,
                    visit.number,
                    listing.left_out.get(place),
                    IGNORED if assessment.group == "ignore" else unlabelled,
                )
        except ValueError as error:
            findings.tables.append(f"{place}: {error}.")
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
        Theme(task, max(e.recording.theme for e in members), sorted(members, key=_order))
        for (task, _), members in sorted(grouped.items())
    ]


def _order(entry: Entry) -> tuple[object, ...]:
    r = entry.recording
    return r.participant, r.recorded_on or date.max, list(map(str, files_of(r))), r.start_s or 0
