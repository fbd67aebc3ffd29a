"""What all commands share: their common options, and how they answer."""

import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import typer

from mci_assets.core.errors import InputError

StudyOption = Annotated[Path, typer.Option("--study", metavar="DIR", help="The study's folder.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
TaskOption = Annotated[str | None, typer.Option("--task", help="One task, by name.")]
ThemeOption = Annotated[str | None, typer.Option("--theme", help="One theme, by name.")]

HERE = Path()
INPUT_PROBLEM = 2


@dataclass
class Answer:
    """A command's result, once for programs and once for people."""

    data: dict[str, Any] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)


@contextmanager
def answering(as_json: bool) -> Iterator[Answer]:
    """Print the answer once the work is done, or its problems with exit status 2."""
    answer = Answer()
    try:
        with redirect_stdout(sys.stderr):  # Some libraries print.
            yield answer
    except InputError as error:
        print(error, file=sys.stderr)
        if as_json:
            print(json.dumps({"status": "error", "reason": str(error), "problems": error.problems}))
        raise typer.Exit(INPUT_PROBLEM) from error
    print(
        json.dumps(answer.data, default=os.fspath, allow_nan=False) if as_json else "\n".join(answer.lines),
        flush=True,
    )


def shown(value: object) -> str:
    return "undefined" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def columns(rows: Sequence[Mapping[str, object]]) -> list[str]:
    """Lay out rows under their headings, without the columns that are empty throughout."""
    names = [name for name in rows[0] if any(row[name] for row in rows)]
    cells = [names, *([_cell(row[name]) for name in names] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]


def _cell(value: object) -> str:
    return "yes" if value is True else "" if value is None or value is False else shown(value)
