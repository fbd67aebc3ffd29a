"""Finding what a study holds of one participant, today and in every recorded version."""

import csv
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from mci_assets.store.dvc_cache import DvcCache, Version
from mci_assets.study.findings import Findings
from mci_assets.study.folder import Study, safe_name
from mci_assets.study.params import Params
from mci_assets.study.recordings import FILE_COLUMNS
from mci_assets.study.sheets import TABLE_SUFFIXES, clean
from mci_assets.study.tables import COLUMNS_OF, read_tables

TABLES = {stem + suffix for stem in COLUMNS_OF for suffix in TABLE_SUFFIXES}


@dataclass
class Traces:
    rows: list[str] = field(default_factory=list)
    """Where today's tables list the person."""
    files: set[str] = field(default_factory=set)
    """Within data/, whether or not they are still there."""
    shared_files: set[str] = field(default_factory=set)
    """Today's tables give these to someone else too."""
    versions: list[Version] = field(default_factory=list)
    cached: set[Path] = field(default_factory=set)


def find_traces(study: Study, params: Params, person: str, cache: DvcCache | None) -> Traces:
    rows, files, others = _listed(study, params, person)
    traces = Traces(rows, files - others, files & others)
    versions = list(cache.versions()) if cache else []
    untouched: set[Path] = set()
    for version in versions:
        if version.is_of_results:
            theirs = _derived_results(version.objects, person)
        else:
            theirs = _recorded_data(version, params, person, traces.files - others) - traces.shared_files
            traces.files |= {name for name in theirs - others if name.lower() not in TABLES}
        untouched |= {file for name, file in version.objects.items() if name not in theirs}
        if theirs:
            traces.versions.append(version)
            traces.cached |= {version.listing, *(version.objects[name] for name in theirs)}
    traces.cached -= untouched  # Equal files share an object, and someone else's must stay.
    return traces


def themes_in_results(recordings_csv: Path, person: str) -> set[str]:
    """Name the folders within results/ that were made with this person."""
    if not recordings_csv.exists():
        return set()
    with recordings_csv.open(encoding="utf-8-sig", newline="") as table:
        rows = [row for row in csv.DictReader(table) if clean(row.get("participant") or "") == person]
    return {f"{row['task']}/{safe_name(clean(row['theme']))}" for row in rows}


def _listed(study: Study, params: Params, person: str) -> tuple[list[str], set[str], set[str]]:
    """Give the person's rows, their files, and everyone else's files."""
    tables = read_tables(study, params, Findings())
    in_tables = [*(tables.participants.rows if tables.participants else []), *tables.listed]
    theirs: set[str] = set()
    others: set[str] = set()
    for row in [*tables.listed, *tables.matched]:
        names = [Path(row.cells[c].replace("\\", "/")).as_posix() for c in FILE_COLUMNS if c in row.cells]
        (theirs if row.cells.get("participant") == person else others).update(names)
    corrections = (str(study.name_of(file)) for file in study.corrections.rglob("*") if file.is_file())
    theirs |= {name for name in corrections if name.removeprefix("corrections/").rpartition(".")[0] in theirs}
    return [row.place for row in in_tables if row.cells.get("participant") == person], theirs, others


def _recorded_data(version: Version, params: Params, person: str, known: Iterable[str]) -> set[str]:
    """Read an old version as a study of its own: its tables, and an empty file for each other name."""
    tables = {name for name in version.objects if name.lower() in TABLES and version.objects[name].exists()}
    with TemporaryDirectory() as scratch:
        old = Study(Path(scratch))
        for name, cached in version.objects.items():
            if name in tables or params.files or name.startswith("corrections/"):
                (old.data / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(cached, old.data / name) if name in tables else (old.data / name).touch()
        rows, files, others = _listed(old, params, person)
    # Today's column names may not fit an old table, so look at its bytes as well.
    named = {name for name in tables if rows or _has_cell(version.objects[name], person)}
    return named | ((files | set(known)) - others) & version.objects.keys()


def _has_cell(table: Path, person: str) -> bool:
    return bool(
        re.search(
            rb"(^|[,;\t|\"])" + re.escape(person.encode()) + rb"([,;\t|\"\r]|$)", table.read_bytes(), re.M
        )
    )


def _derived_results(objects: Mapping[str, Path], person: str) -> set[str]:
    themes = themes_in_results(objects["recordings.csv"], person) if "recordings.csv" in objects else set()
    return {
        name for name in objects if themes and ("/" not in name or "/".join(name.split("/")[:2]) in themes)
    }
