"""The installed tasks: each folder of mci_assets/tasks, and each entry point in `mci_assets.tasks`."""

import re
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules, resolve_name

from mci_assets.core.errors import InputError
from mci_assets.core.recording import BATTERY
from mci_assets.task.declaration import Declaration

GROUP = "mci_assets.tasks"
WHOLE_VISIT = Declaration(
    name=BATTERY,
    title="Battery",
    implementation="",
    media="sound",
    try_transcript="mci_assets.audio.battery.typed:try_typed",
    row_problem=lambda row: (
        "a battery's prompts and themes come from `battery` in params.yaml. Empty `prompt` and `theme`"
        if row.prompt or row.theme != "all"
        else None
    ),
)
"""A battery is read and checked as a task's row is. Only its parts are measured."""


@cache
def outside_tasks() -> list[str]:
    return sorted({point.value for point in entry_points(group=GROUP)})


@cache
def declarations() -> Mapping[str, Declaration]:
    built_in = [
        f"{GROUP}.{folder.name}.declaration:TASK" for folder in iter_modules(import_module(GROUP).__path__)
    ]
    found: dict[str, Declaration] = {}
    for place in [*built_in, *outside_tasks()]:
        declared: Declaration = resolve_name(place)
        if declared.name in (*found, BATTERY) or not re.fullmatch("[a-z][a-z0-9_]*", declared.name):
            raise InputError(f"{place} needs a name of its own, in small letters, not '{declared.name}'.")
        found[declared.name] = declared
    return found


@cache
def row_tasks() -> Mapping[str, Declaration]:
    """Give what a row of recordings.csv may have in `task`."""
    return {**declarations(), BATTERY: WHOLE_VISIT}


def declaration_of(task: str) -> Declaration:
    if task not in row_tasks():
        raise InputError(f"No task '{task}' is installed. There are: {', '.join(declarations())}.")
    return row_tasks()[task]
