"""Which results were made with a person: today's, or those of a version in DVC."""

import json
from collections.abc import Mapping, Set
from contextlib import suppress
from pathlib import Path, PurePosixPath

from mci_assets.analysis.model_card import CARD, salted
from mci_assets.core.files import read_json
from mci_assets.study.folder import safe_name
from mci_assets.study.params import Params
from mci_assets.study.result_files import MODEL, THEME_PAGES, WRITTEN
from mci_assets.task.registry import declarations
from mci_assets.upkeep.withdrawal.owners import IdTables, key_of

TOP = ""
"""Stands among themes for the files that cover the whole study."""
OUR_COLUMNS = Params()


def theme_folder_of(name: str) -> str | None:
    """Give the `TASK/THEME` or TOP that a path within results/ belongs to."""
    parts = PurePosixPath(name).parts
    if len(parts) > 2 and parts[0] in declarations():
        return "/".join(parts[:2])
    return TOP if len(parts) == 1 or parts[:1] == (THEME_PAGES,) else None


def themes_made_with(
    person: str, their_files: Set[str], files: Mapping[str, Path], tables: IdTables
) -> set[str]:
    """Go by what the files hold. A row under a mistaken id is found by the file that it names."""
    themes: set[str] = set()
    for name, file in files.items():
        if (theme := theme_folder_of(name)) is None:
            continue
        if name == f"{theme}/{MODEL}/{CARD}" and _was_trained_on(person, file):
            themes.add(theme)
        table = tables.read(f"results/{name}", file, OUR_COLUMNS)
        for row in table.rows if table else []:
            if is_theirs(row.cells, person, their_files) and row.is_sure:
                themes.add(theme)
                if "task" in row.cells and "theme" in row.cells:
                    themes.add(f"{row.cells['task']}/{safe_name(row.cells['theme'])}")
    return themes | {TOP} if themes else themes


def is_theirs(cells: Mapping[str, str | None], person: str, their_files: Set[str]) -> bool:
    named = {key_of(cells.get(column) or "") for column in ("file", "transcript")}
    return cells.get("participant") == person or bool(named & their_files)


def holds_individuals(name: str, files: Mapping[str, Path]) -> bool:
    """Models and pictures hold each person's values in a form that cannot be taken out."""
    theme = theme_folder_of(name)
    if not theme:
        return name == "report.html" or name.startswith(f"{THEME_PAGES}/")
    folder = f"{theme}/{MODEL}" if name.startswith(f"{theme}/{MODEL}/") else theme
    listed = read_json(files[f"{folder}/{WRITTEN}"], None) if f"{folder}/{WRITTEN}" in files else None
    # Release 0.1.0 kept no such list, and no file of the user's either.
    is_ours = listed is None or name.removeprefix(f"{folder}/") in (*listed, WRITTEN)
    return is_ours and (folder != theme or not name.endswith((".csv", WRITTEN)))


def _was_trained_on(person: str, card: Path) -> bool:
    with suppress(OSError, ValueError, KeyError, TypeError):
        content = json.loads(card.read_bytes())
        return salted(person, content["data_version"]) in content["people"]
    return False
