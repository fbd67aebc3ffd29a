"""Finding a model's test in a new person's recording of a whole visit."""

import shutil
from dataclasses import replace
from pathlib import Path

from mci_assets.analysis.saved_model import SavedModel
from mci_assets.core.recording import BATTERY, Recording
from mci_assets.store.runner import Runner
from mci_assets.study.battery.cutting import cut_batteries
from mci_assets.study.battery.parts import Batteries
from mci_assets.study.folder import Study
from mci_assets.task.base import PROMPTS_FOLDER

VISIT = "visit"


def tests_in(
    recording: Recording, model: SavedModel, runner: Runner, scratch: Path
) -> list[tuple[Recording, str | None]]:
    """Give what the model should measure, each with any reason not to. A single test is given back as it is.

    A clinic that trained on batteries records its next person alike. Taken whole, that visit's word lists
    would count as a long description, and its talk as intrusions.
    """
    if not model.params.battery or recording.start_s is not None or recording.end_s is not None:
        return [(recording, None)]
    study = Study(scratch)
    if (prompts := model.folder / PROMPTS_FOLDER).is_dir():
        shutil.copytree(prompts, study.prompts, dirs_exist_ok=True)
    whole = replace(recording, task=BATTERY, prompt=None)
    batteries = Batteries(study, model.params, runner.digests, {VISIT: whole})
    batteries.save(cut_batteries(batteries, [VISIT], runner))
    parts = batteries.parts(VISIT, whole).values()
    doubts = [doubt for part, doubt in parts if part.start_s is not None]
    is_visit = None in doubts or len(doubts) > 1
    own = [
        (part, doubt and f"{doubt}. Give its edges with --start-s and --end-s")
        for part, doubt in parts
        if part.task == model.card.task and (known := model.known_prompt(part.prompt or ""))
        if recording.prompt in (None, known)
    ]
    return own if is_visit and own else [(recording, None)]
