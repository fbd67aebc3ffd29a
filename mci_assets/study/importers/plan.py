"""An import, first as a plan that changes nothing and then carried out."""

import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import yaml

from mci_assets.core.errors import InputError
from mci_assets.core.files import write_text
from mci_assets.core.text import read_text
from mci_assets.core.workbooks import is_workbook
from mci_assets.study.folder import Study
from mci_assets.study.importers.copying import Copying, copy_files, plan_copying, stays
from mci_assets.study.importers.marks import add_marks, mark_of
from mci_assets.study.importers.merging import Merge, merge, rewritten
from mci_assets.study.importers.source import Found, Request
from mci_assets.study.params import Params, overlay
from mci_assets.study.params_file import read_params
from mci_assets.study.tables.files import COLUMNS_OF, read_table, tables_code_page
from mci_assets.study.tables.patterns import all_matching_rows, pattern_fault
from mci_assets.study.tables.recordings import FILE_COLUMNS, cell_readers
from mci_assets.study.tables.sheets import Row, Sheet, read_cells
from mci_assets.task.registry import declarations

LAYOUTS = {name: f"mci_assets.study.importers.{name}:read_{name}" for name in ("zoom", "redcap", "folder")}
LAYOUTS |= {name: reader for task in declarations().values() for name, reader in task.importers.items()}
SAME_BY = {
    "participants": ("participant", "assessed_on", "visit"),
    "recordings": ("task", "file", "transcript"),
}


@dataclass(frozen=True)
class Plan:
    """All that an import will write, and what it leaves behind."""

    study: Study
    merges: Mapping[str, Merge]
    copying: Copying
    texts: Mapping[Path, str]
    """The study's files that are written anew, the tables last."""
    marks: set[str]
    """The new lines of data/imported.txt."""
    unmatched_files: Mapping[str, str]
    """The source's files that are not used, each with the reason."""
    without_recordings: Sequence[str]
    without_row: Sequence[str]
    """People who have recordings and no row in participants.csv."""
    has_recordings: bool
    notes: Sequence[str]

    @property
    def is_empty(self) -> bool:
        return not (self.copying.due or self.texts or self.marks)

    @property
    def copied_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.copying.due.values())


def plan_import(study: Study, kind: str, source: Path, **options: Any) -> Plan:
    """`options` are the rest of a Request."""
    params, problems = read_params(study.params_file), list[str]()
    code_page = tables_code_page(study, params)
    sheets = {stem: read_table(study, stem, params, code_page, problems) for stem in COLUMNS_OF}
    if problems:
        raise InputError(*problems)
    people = _people(sheets["participants"].rows if sheets["participants"] else [])
    request = Request(
        source=source.resolve(), study=study, params=params, code_page=code_page, people=people, **options
    )
    found = _read_source(kind, request)

    before = request.marks
    offers = {"participants": found.participants, "recordings": found.recordings}
    merges = {stem: merge(sheets[stem], offers[stem], SAME_BY[stem], before) for stem in COLUMNS_OF}
    listed = {row.get(column) for row in merges["recordings"].rows for column in FILE_COLUMNS}
    content = {name: item for name, item in found.content.items() if name in listed}
    files = {name: item for name, item in content.items() if isinstance(item, Path)}
    copying = plan_copying(study.data, files, request.files, before)
    notes, texts = [*found.notes, *copying.notes], {}
    written = {name: item for name, item in content.items() if isinstance(item, str)}
    for name, text in written.items():
        if _is_due(study.data / name, text, before):
            texts[study.data / name] = text
        elif not _holds(study.data / name, text):
            notes.append(stays(name))
    if renewed := sum(file.exists() for file in texts):
        notes.append(f"Files in data/ that take the source's new content: {renewed}.")
    texts |= {} if people else _with_settings(study, params, found, notes)
    texts |= _tables(study, sheets, merges)
    marks = found.marks | {_text_mark(Path(name), text.encode()) for name, text in written.items()}

    used = found.read | set(found.content.values())
    by_pattern = list(all_matching_rows(study.data, params.files))
    recorded = _people(by_pattern) | {row.get("participant", "") for row in merges["recordings"].rows}
    described = {row.get("participant", "") for row in merges["participants"].rows}
    return Plan(
        study,
        merges,
        copying,
        texts,
        marks.union(*(merged.marks for merged in merges.values())) - before,
        {request.name_of(f): found.passed_over.get(f, "not needed") for f in request.files if f not in used},
        sorted(described - recorded - {""}),
        sorted(recorded - described - {""}),
        bool(recorded),
        notes,
    )


def carry_out(plan: Plan) -> None:
    """Files come before the tables that list them, so an interrupted import can simply be run again."""
    if plan.copied_bytes > (free := shutil.disk_usage(plan.study.root).free):
        raise InputError(
            f"The copies need {plan.copied_bytes / 1e9:.1f} GB, and {free / 1e9:.1f} GB is free."
        )
    copy_files(plan.study, plan.copying)
    for file, text in plan.texts.items():
        write_text(file, text)
    if plan.marks:
        add_marks(plan.study, plan.marks)


def _read_source(kind: str, request: Request) -> Found:
    if kind not in LAYOUTS:
        raise InputError(f"There is no layout '{kind}'. Choose one of: {', '.join(LAYOUTS)}.")
    if not request.source.exists():
        raise InputError(f"There is nothing at {request.source}.")
    if request.source.is_relative_to(request.study.data.resolve()):
        raise InputError(
            "The source lies in data/, where DVC would keep its names and columns. Move it out, "
            "or list its files where they are with `files` in params.yaml."
        )
    if request.pattern and (fault := pattern_fault(request.pattern)):
        raise InputError(f"--pattern {fault}.")
    faults: list[str] = []
    for cells in (request.fixed, *({"task": task} for task in request.tasks)):
        read_cells(Row("In the options", cells), cell_readers(Path), faults)
    if faults:
        raise InputError(*faults)
    if locked := [request.name_of(file) for file in request.files if not os.access(file, os.R_OK)]:
        raise InputError(*(f"{name} may not be read. Change its permissions." for name in locked))
    found: Found = resolve_name(LAYOUTS[kind])(request)
    return found


def _people(rows: Sequence[Row]) -> set[str]:
    return {row.cells["participant"] for row in rows if "participant" in row.cells}


def _is_due(file: Path, text: str, before: set[str]) -> bool:
    """Text that an import wrote follows its source, unless the user has changed it since."""
    if file.is_file() and not _holds(file, text):
        return _text_mark(file, file.read_bytes()) in before
    return not os.path.lexists(file)


def _text_mark(file: Path, content: bytes) -> str:
    return mark_of([file.name, *(line.hex() for line in content.splitlines())])


def _holds(file: Path, text: str) -> bool:
    return file.is_file() and file.read_bytes().splitlines() == text.encode().splitlines()


def _tables(study: Study, sheets: Mapping[str, Sheet | None], merges: Mapping[str, Merge]) -> dict[Path, str]:
    texts = {}
    for stem, merged in merges.items():
        if merged.added or merged.changed:
            sheet = sheets[stem]
            if sheet and is_workbook(sheet.file):
                raise InputError(
                    f"{sheet.name} is a workbook, which an import cannot add to. Save it as CSV."
                )
            file = sheet.file if sheet else study.data / f"{stem}.csv"
            texts[file] = rewritten(sheet, merged, COLUMNS_OF[stem])
    return texts


def _with_settings(study: Study, params: Params, found: Found, notes: list[str]) -> dict[Path, str]:
    """Add a corpus's settings where the user has made no choice. Editing the text keeps its comments."""
    text = original = read_text(study.params_file)
    for section, settings in found.settings.items():
        for name, value in settings.items():
            if name not in getattr(params, section).model_fields_set:
                line = f"{name}: {json.dumps(value)}"
                edited, count = re.subn(rf"(?m)^{section}:[ \r]*\n", rf"\g<0>  {line}\n", text, count=1)
                edited = edited if count else f"{text.rstrip()}\n{section}:\n  {line}\n"
                if _means(edited, overlay(yaml.safe_load(text) or {}, {section: {name: value}})):
                    text = edited
                    notes.append(f"params.yaml gets `{section}.{line}`.")
                else:
                    notes.append(f"Set `{section}.{line}` in params.yaml.")
    return {study.params_file: text} if text != original else {}


def _means(text: str, settings: object) -> bool:
    try:
        return bool(yaml.safe_load(text) == settings)
    except yaml.YAMLError:
        return False
