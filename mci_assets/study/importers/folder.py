"""A plain folder, whose file names follow a pattern. Copies are named afresh, so names stay behind."""

import re
from collections import defaultdict
from pathlib import Path

from mci_assets.core.errors import InputError, Unusable
from mci_assets.study.folder import safe_name
from mci_assets.study.importers.origins import Origins
from mci_assets.study.importers.source import VIDEO_SUFFIXES, Cells, Found, Request, by_role
from mci_assets.study.tables.patterns import matcher
from mci_assets.study.tables.sheets import clean
from mci_assets.task.registry import declaration_of, row_tasks

DEFAULT_PATTERN = "{participant}.*"
DATED_ID = re.compile(r"(?P<participant>.+?)[ _-]+(?P<recorded_on>(?:19|20)\d\d-[01]\d-[0-3]\d)")
HINT = "If the files' names hold more than the id, describe them, as in --pattern '{participant}_{visit}.*'."


def read_folder(request: Request) -> Found:
    pattern = request.pattern or DEFAULT_PATTERN
    if not request.tasks and "{task}" not in pattern:
        raise InputError("Say what the recordings are with --task, or with {task} in --pattern.")
    matches, found = matcher(pattern).fullmatch, Found()
    siblings, origins = defaultdict(list), Origins(request)
    for file in request.files:
        siblings[file.with_suffix("")].append(file)
    for files in siblings.values():
        matched = {f: match for f in files if by_role([f]) and (match := matches(_tail(request, f, pattern)))}
        if not matched:
            found.passed_over.update({f: f"it does not match {pattern}" for f in files if by_role([f])})
            continue
        cells = {name: clean(cell) for name, cell in next(iter(matched.values())).groupdict().items()}
        if not request.pattern and cells["participant"] not in request.people:
            cells = dated.groupdict() if (dated := DATED_ID.fullmatch(cells["participant"])) else cells
        if person := request.id_of(cells["participant"]):
            _add(found, request, origins, cells | {"participant": person}, list(matched), files)
        else:
            found.passed_over.update(
                dict.fromkeys(files, f"'{cells['participant']}' is not in participants.csv")
            )
    if found.passed_over and not found.recordings and not request.pattern:
        found.notes.append(HINT)
    found.marks.update(origins.marks)
    return found


def _tail(request: Request, file: Path, pattern: str) -> str:
    """A pattern describes the end of a path, however deep the file lies."""
    return "/".join(request.name_of(file).split("/")[-pattern.count("/") - 1 :])


def _add(
    found: Found, request: Request, origins: Origins, cells: Cells, matched: list[Path], siblings: list[Path]
) -> None:
    """A transcript beside a recording, under the same name, goes with it."""
    for task in [cells["task"].lower()] if "task" in cells else request.tasks:
        if task not in row_tasks():
            found.passed_over.update(dict.fromkeys(matched, f"there is no task '{task}'"))
            continue
        videos = [file for file in matched if file.suffix.lower() in VIDEO_SUFFIXES]
        chosen = (
            by_role(videos) if declaration_of(task).media == "video" else by_role(siblings) | by_role(matched)
        )
        if not chosen:
            found.passed_over.update(dict.fromkeys(matched, f"the {task} task needs a video"))
            continue
        described = "-".join(cells[c] for c in ("theme", "prompt", "recorded_on") if c in cells)
        start = f"imported/{safe_name(cells['participant'])}/" + f"{safe_name(described[:40])}-".lstrip("-")
        try:
            name = origins.name_for(chosen.get("file") or chosen["transcript"], start, "file" in chosen)
        except Unusable as unusable:
            found.passed_over.update(dict.fromkeys(chosen.values(), str(unusable)))
            continue
        files = {column: (name + file.suffix.lower(), file) for column, file in chosen.items()}
        found.add_recording(name, dict(request.fixed) | cells | {"task": task}, files)
