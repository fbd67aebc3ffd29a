"""A person who is in no study, as the options of `mci predict` describe them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mci_assets.analysis.inspection import describe_file
from mci_assets.analysis.saved_model import SavedModel
from mci_assets.core import cells
from mci_assets.core.errors import InputError
from mci_assets.core.recording import BATTERY, Recording
from mci_assets.study.tables.headers import heading
from mci_assets.study.tables.participants import TRAIT_READERS
from mci_assets.study.tables.recordings import COLUMNS, FILE_COLUMNS
from mci_assets.study.tables.sheets import Row, read_cells

Columns = Mapping[str, object]
"""Each is one value for all the files, or a list with one for each."""
Traits = Mapping[str, float | str]


@dataclass(frozen=True)
class NewPerson:
    recordings: Sequence[Recording]
    traits: Traits
    earlier: Sequence[Recording]
    """The recordings of earlier visits. Those of one date are one visit."""

    @classmethod
    def read(
        cls,
        model: SavedModel,
        files: Sequence[Path],
        columns: Columns,
        traits: Columns,
        earlier: Sequence[Path],
        earlier_columns: Columns,
    ) -> "NewPerson":
        if not files:
            raise InputError("Give at least one recording.")
        recordings = _describe(model, files, columns, "files")
        # An earlier visit set the same task. Who spoke when, and the like, is each file's own.
        same: dict[str, object] = {name: columns.get(name) for name in ("participant", "language")}
        prompts = [recording.prompt for recording in recordings]
        same["prompt"] = [prompts[place % len(prompts)] for place in range(len(earlier))]
        own = {name: value for name, value in earlier_columns.items() if value is not None}
        before = _describe(model, earlier, same | own, "earlier files")
        today = recordings[0].recorded_on
        if today and any(one.recorded_on and one.recorded_on >= today for one in before):
            raise InputError(f"An earlier visit is dated on or after this one, {today}. Correct the dates.")
        if len({one.recorded_on is None for one in before}) > 1:
            raise InputError("Some earlier files have a date and some have none. Date them all.")
        return cls(recordings, _read_traits(model, traits), before)


def _describe(model: SavedModel, files: Sequence[Path], columns: Columns, what: str) -> list[Recording]:
    if columns.get("task") not in (None, BATTERY, model.card.task):
        raise InputError(f"{model.folder} is a {model.card.task} model, not a {columns['task']} one.")
    rows = [{**columns, "task": model.card.task} for _ in files]
    for name in COLUMNS:
        if isinstance(values := columns.get(name), list):
            shared = len(values) == 1 and name not in FILE_COLUMNS and bool(files)
            if not shared and len(values) != len(files):
                raise InputError(
                    f"There are {len(files)} {what}, but {len(values)} of `{name}`. Give one for each."
                )
            for row, value in zip(rows, values * len(files) if shared else values, strict=True):
                row[name] = value
    recordings = [
        _with_prompt(model, describe_file(file, row)) for file, row in zip(files, rows, strict=True)
    ]
    return list(dict.fromkeys(recordings))  # A file named twice is no more evidence.


def _with_prompt(model: SavedModel, recording: Recording) -> Recording:
    known = model.card.prompts
    if recording.prompt:
        return replace(recording, prompt=model.known_prompt(recording.prompt) or recording.prompt)
    return replace(recording, prompt=known[0]) if len(known) == 1 else recording


def _read_traits(model: SavedModel, given: Columns) -> Traits:
    written = {heading(name): str(value).strip() for name, value in given.items() if value is not None}
    numeric = {name for norms in model.norms.values() for name in norms.ranges}
    readers = dict.fromkeys(written, cells.folded) | dict.fromkeys(numeric, cells.number(-1e15, 1e15))
    problems: list[str] = []
    filled = {name: cell for name, cell in written.items() if cell}
    traits = read_cells(Row("The person", filled), {**readers, **TRAIT_READERS}, problems)
    if problems:
        raise InputError(*problems)
    return traits
