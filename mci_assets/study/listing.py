"""The recordings that the table and the patterns list, and whether their files are there."""

import os
import stat
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mci_assets.core.recording import Recording
from mci_assets.study.findings import Findings
from mci_assets.study.folder import Study
from mci_assets.study.removals import REMEDY, KnownFiles
from mci_assets.study.tables.files import Tables
from mci_assets.study.tables.recordings import (
    FILE_COLUMNS,
    cell_readers,
    files_of,
    read_row,
    recording_id,
    within,
)
from mci_assets.study.tables.sheets import Row

EXCLUDED_IN_TABLE = "excluded in recordings.csv"
REMOVED = "the file was removed"
# What tells rows of the same stretch apart. Each is used only where those before it do not.
MARKS_OF_A_ROW: tuple[Callable[[Recording], object], ...] = (
    lambda r: (r.prompt or "").casefold(),
    lambda r: r.theme.casefold(),
    lambda r: (r.visit, r.recorded_on, r.speaker, r.track),
)


@dataclass(frozen=True)
class ListedRecordings:
    """The rows of recordings.csv and of the patterns, each by its place as messages name it."""

    people: dict[str, str] = field(default_factory=dict)
    """Every row's participant, faulty rows included."""
    recordings: dict[str, Recording] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    sizes: dict[Path, int] = field(default_factory=dict)
    """Of the files that are there."""
    listed_files: list[Path] = field(default_factory=list)
    matched_files: list[Path] = field(default_factory=list)


def list_recordings(
    study: Study, tables: Tables, date_order: str | None, findings: Findings
) -> ListedRecordings:
    """A row of the table overrules a pattern that finds the same file for the same task."""
    listing, known = ListedRecordings(), KnownFiles(study)
    findings.files.extend(f"data/{name} was there and is gone. {REMEDY}" for name in known.vanished_matches())
    taken: set[tuple[str | None, Path]] = set()
    for rows, files in ((tables.listed, listing.listed_files), (tables.matched, listing.matched_files)):
        dates = (row.cells.get("recorded_on", "") for row in rows)
        readers = cell_readers(within(study.data), dates, date_order)
        for row in rows:
            recording, values = read_row(row, readers, findings.tables)
            named = [values[column] for column in FILE_COLUMNS if column in values]
            if rows is tables.matched and named and (values.get("task"), named[0]) in taken:
                continue
            taken.update((values.get("task"), file) for file in named)
            files.extend(named)
            listing.people[row.place] = values.get("participant", "")
            if recording:
                listing.recordings[row.place] = recording
            # The cell's own words stay in the table: they may name someone, and reasons reach the report.
            if values.get("exclude"):
                listing.left_out[row.place] = EXCLUDED_IN_TABLE
                continue
            for file in named:
                _look_for(file, row, study, known, listing, findings)
    return listing


def recording_ids(study: Study, recordings: Mapping[str, Recording]) -> dict[str, str]:
    """Hash whose recording each row is, its task, and its part of its file: no correction changes these.

    Rows alike in all that are told apart by what they say, and never numbered: a renamed theme or a new row
    would hand one's correction to another.
    """
    identities: dict[str, tuple[object, ...]] = {}
    for place, r in recordings.items():
        name = unicodedata.normalize("NFC", study.name_of(files_of(r)[0]))
        identities[place] = r.participant, r.task, name, r.start_s or 0, r.end_s
    for mark in MARKS_OF_A_ROW:
        counts = Counter(identities.values())
        identities |= {p: (*own, mark(recordings[p])) for p, own in identities.items() if counts[own] > 1}
    ids, seen = {}, Counter[tuple[object, ...]]()
    for place, identity in identities.items():
        ids[place] = recording_id(identity, seen[identity])
        seen[identity] += 1
    return ids


def _look_for(
    file: Path, row: Row, study: Study, known: KnownFiles, listing: ListedRecordings, findings: Findings
) -> None:
    if os.access(file, os.R_OK) and stat.S_ISREG((about := file.stat()).st_mode):
        listing.sizes[file] = about.st_size
        return
    name = f"data/{study.name_of(file)}"
    if os.path.isfile(file):  # noqa: PTH113  Path.is_file raises on an overlong name.
        findings.files.append(f"{row.place}: {name} may not be read. Change its permissions.")
    elif known.is_accepted(file):
        listing.left_out[row.place] = REMOVED
    elif known.was_listed(file):
        findings.files.append(f"{row.place}: {name} was there and is gone. {REMEDY} Or remove the row.")
    else:
        findings.files.append(f"{row.place}: there is no file {name}. Correct the name, or remove the row.")
