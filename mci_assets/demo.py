"""The demo study: its folder, tables and settings. Also the tutorial's practice files."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import yaml

from mci_assets.core.csv_files import write_records
from mci_assets.core.errors import InputError
from mci_assets.core.files import remove, write_text
from mci_assets.study.folder import Study
from mci_assets.study.setup.scaffold import create_study
from mci_assets.task.demo_people import Person, Row, invent_people
from mci_assets.task.registry import declarations

HEADING = """\
# The synthetic demo, with models made small enough to run in minutes.
# A real study starts from `mci init`, whose params.yaml explains every setting.
"""
NOTICE = "This data is synthetic. The people are invented, and the effects were planted by `mci demo`.\n"


def demo_params() -> str:
    settings: dict[str, Any] = {"preset": "default", "seed": 0}
    for demo in _demos().values():
        settings |= demo.PARAMS
    return HEADING + yaml.safe_dump(settings, sort_keys=False)


def default_folder(here: Path) -> Path:
    is_usable = Study(here).params_file.exists() or not any(here.glob("*"))
    return here if is_usable else here / "mci-demo"


def create_demo(root: Path, announce: Callable[[str], None]) -> Study:
    """Make the study, or find it made. Its data appears whole or not at all."""
    study = Study(root.resolve())
    if not study.synthetic_mark.exists() and (any(study.data.glob("*")) or _tracks_other_data(study)):
        raise InputError(
            f"{study.root} holds other data, which the demo would overwrite. Try `mci demo NEW_FOLDER`."
        )
    create_study(study.root, demo_params())
    if not study.synthetic_mark.exists():
        draft = study.private / "demo-data"
        remove(draft)
        _generate(draft, announce)
        write_text(draft / study.synthetic_mark.name, NOTICE)
        remove(study.data)
        draft.rename(study.data)
    return study


def write_practice_files(folder: Path) -> None:
    """Write what a small clinic has before it starts a study, and the same for one more person."""
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{folder} is in use already. Try `mci demo --files-only NEW_FOLDER`.")
    people = invent_people({"en": 30})
    clinic, newcomers = people[:-2], [person for person in people[-2:] if person.has_mci]
    rows = [_person_row(person) for person in clinic]
    # A diagnosis that the default labels lack, so that `mci check` has something to say.
    for row in [row for row in rows if row["diagnosis"] == "MCI"][-2:]:
        row["diagnosis"] = "Dementia"
    write_records(folder / "people.csv", rows)
    write_text(folder / "README.txt", NOTICE)
    for demo in _demos().values():
        if hasattr(demo, "write_practice_files"):
            demo.write_practice_files(folder, clinic)
            demo.write_practice_files(folder / "new", newcomers)


def _person_row(person: Person) -> dict[str, object]:
    return {
        "participant": person.id,
        "diagnosis": "MCI" if person.has_mci else "NC",
        "mmse": person.mmse,
        "age": person.age,
        "sex": person.sex,
        "education": person.education,
    }


def _tracks_other_data(study: Study) -> bool:
    """A fresh clone of a real study has no data/ yet, but its data.dvc is all that points to it."""
    is_demo = study.params_file.exists() and study.params_file.read_bytes().startswith(HEADING.encode()[:20])
    return (study.root / "data.dvc").exists() and not is_demo


def _demos() -> dict[str, ModuleType]:
    return {name: import_module(task.demo) for name, task in declarations().items() if task.demo}


def _generate(data: Path, announce: Callable[[str], None]) -> None:
    people = invent_people()
    participants: list[Mapping[str, object]] = [_person_row(person) for person in people]
    recordings: list[Row] = []
    for task, demo in _demos().items():
        announce(f"{task}: generate synthetic recordings")
        if hasattr(demo, "write_cohort"):
            assessments, rows = demo.write_cohort(data)
            participants += assessments
        else:
            rows = demo.write_recordings(data, [one for one in people if one.language in demo.LANGUAGES])
        recordings += rows
    write_records(data / "participants.csv", participants)
    write_records(data / "recordings.csv", recordings)
