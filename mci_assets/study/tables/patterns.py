"""Files found by a pattern such as `videos/{theme}/{participant}_*.mp4`, whose fields fill columns."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mci_assets.study.settings import FilePattern
from mci_assets.study.tables.recordings import COLUMNS, FILE_COLUMNS
from mci_assets.study.tables.sheets import Row, clean

FIELD = re.compile(r"\{([^{}]*)\}")
FILLABLE = [column for column in COLUMNS if column not in FILE_COLUMNS]
OWN_FOLDERS = ("corrections/", "prompts/")


def pattern_fault(pattern: str) -> str | None:
    fields = FIELD.findall(pattern)
    if "participant" not in fields:
        return "needs {participant}"
    if stray := set(fields) - set(FILLABLE):
        return f"has {{{min(stray)}}}, and may use only: {', '.join(FILLABLE)}"
    return None


def listing_fault(listed: FilePattern) -> str | None:
    fields = FIELD.findall(listed.pattern)
    if stray := set(FIELD.findall(listed.transcript or "")) - {*fields, "stem"}:
        return f"does not fill the {{{min(stray)}}} of its `transcript`"
    if not listed.task and "task" not in fields:
        return "needs a `task`"
    if listed.pattern.startswith("/") or ".." in listed.pattern.split("/") or "\0" in listed.pattern:
        return "must lie within data/"
    return pattern_fault(listed.pattern)


def matcher(pattern: str) -> re.Pattern[str]:
    """Neither a field nor `*` reaches past a folder's end, and letter case does not count."""
    parts = FIELD.split(re.sub(r"\*+", "*", pattern))
    expression = ""
    for index, part in enumerate(parts):
        if index % 2 == 0:
            expression += re.escape(part).replace(r"\*", "[^/]*")
        else:
            expression += f"(?P={part})" if part in parts[1:index:2] else f"(?P<{part}>[^/]+?)"
    return re.compile(expression, re.IGNORECASE)


def rows_matching(data: Path, listed: FilePattern) -> Iterator[Row]:
    """Give each file that matches as if it were a row of recordings.csv."""
    fixed = listed.model_dump(exclude={"pattern", "transcript"}, exclude_none=True)
    pattern = listed.pattern.replace("\\", "/").removeprefix("./")
    matches = matcher(pattern).fullmatch
    wildcards = re.sub(r"\*+", "*", FIELD.sub("*", glob.escape(pattern).replace("[*]", "*")))
    any_case = re.sub("[a-zA-Z]", lambda letter: f"[{letter[0].lower()}{letter[0].upper()}]", wildcards)
    # Unlike Path.glob, this passes over hidden files, such as macOS's ._ twins and half-copied files.
    for name in sorted(Path(found).as_posix() for found in glob.glob(any_case, root_dir=data)):  # noqa: PTH207
        if (match := matches(name)) and not name.startswith(OWN_FOLDERS) and (data / name).is_file():
            cells = (
                fixed | {column: clean(cell) for column, cell in match.groupdict().items()} | {"file": name}
            )
            transcript = _filled(listed.transcript or "", match.groupdict() | {"stem": Path(name).stem})
            cells |= {"transcript": transcript} if os.path.isfile(data / transcript) else {}  # noqa: PTH113
            yield Row(f"data/{name} (listed by a pattern in params.yaml)", cells)


def all_matching_rows(data: Path, patterns: Iterable[FilePattern]) -> Iterator[Row]:
    """Pass over faulty patterns, which `mci check` reports."""
    return (row for listed in patterns if not listing_fault(listed) for row in rows_matching(data, listed))


def _filled(template: str, fields: dict[str, str]) -> str:
    return FIELD.sub(lambda field: fields[field[1]], template)
