"""What a saved model says of one new person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np

from mci_assets.analysis.inspection import describe_file
from mci_assets.analysis.model_card import CARD
from mci_assets.analysis.saved_model import SavedModel
from mci_assets.core.errors import InputError
from mci_assets.core.recording import Recording
from mci_assets.evaluation.calibration import predictive_values
from mci_assets.store.runner import Runner
from mci_assets.store.steps import Exclusion
from mci_assets.study.folder import Study, safe_name
from mci_assets.study.recordings import COLUMNS, FILE_COLUMNS
from mci_assets.task.base import Measures

DEFAULT_PREVALENCE = 0.2
MOST_CONTRIBUTIONS = 5


@dataclass(frozen=True, kw_only=True)
class Risk:
    """What a model says of one person. For research, not diagnosis."""

    status: Literal["predicted", "declined"]
    reason: str | None = None
    probability: float | None = None
    """Calibrated, among people like those the model was trained on."""
    predicted: str | None = None
    mmse: float | None = None
    at_prevalence: dict[str, float | None] = field(default_factory=dict)
    """The probability and the predictive values, among people of whom a stated share have MCI."""
    contributions: dict[str, float] = field(default_factory=dict)
    """The measures that moved the score most. Above zero is toward MCI."""
    verdict: str
    seen_in_training: bool
    recordings: list[dict[str, object]]


def find_model(study: Path, task: str | None, theme: str | None) -> Path:
    """Find the one trained model of a study that fits, without reading the study's tables."""
    if (study / CARD).is_file():
        return study
    trained = sorted(card.parent for card in Study.at(study).results.glob(f"*/*/model/{CARD}"))
    fitting = [
        folder
        for folder in trained
        if task in (None, folder.parents[1].name)
        and (not theme or safe_name(theme).casefold() == folder.parent.name.casefold())
    ]
    if len(fitting) != 1:
        known = ", ".join(f"{folder.parents[1].name}/{folder.parent.name}" for folder in trained)
        remedy = f"Choose with --task and --theme among: {known}." if trained else "Train one with `mci run`."
        raise InputError(f"{len(fitting) or 'No'} models in {study.resolve()} fit. {remedy}")
    return fitting[0]


def predict_person(
    model: SavedModel, files: Sequence[Path], prevalence: float, columns: Mapping[str, object]
) -> Risk:
    """Judge one person. A column is one value for all the files, or a list with one for each."""
    recordings = _describe(model, files, columns)
    with TemporaryDirectory() as scratch:
        task = model.task_for(recordings, Runner(Path(scratch), workers=1))
        measured = model.measure(task)
        seen = any(model.was_trained_on(recording, task.runner) for recording in recordings)
        listed = [
            _listed(recording, measures) for recording, measures in zip(recordings, measured, strict=True)
        ]
        usable = [measures for measures in measured if isinstance(measures, Measures)]
        if not usable:
            reason = "; ".join(dict.fromkeys(str(recording["reason"]) for recording in listed))
            return Risk(
                status="declined",
                reason=reason,
                verdict=model.card.verdict,
                seen_in_training=seen,
                recordings=listed,
            )
        scored = model.score(task, usable)
        explained = model.models["diagnosis"].explain(scored.inputs)
    answer = model.answer(scored, list(range(len(usable))))
    shifts = (
        {} if explained is None else {str(name): shift for name, shift in explained.mean().items() if shift}
    )
    card = model.card
    return Risk(
        status="predicted",
        probability=answer.probability,
        predicted=answer.predicted,
        mmse=answer.mmse,
        at_prevalence={
            "prevalence": prevalence,
            "probability": float(card.calibration.probability(np.array(answer.score), prevalence)),
            **predictive_values(
                card.cross_validated["sensitivity"] or 0, card.cross_validated["specificity"] or 0, prevalence
            ),
        },
        contributions=dict(sorted(shifts.items(), key=lambda item: -abs(item[1]))[:MOST_CONTRIBUTIONS]),
        verdict=card.verdict,
        seen_in_training=seen,
        recordings=listed,
    )


def _describe(model: SavedModel, files: Sequence[Path], columns: Mapping[str, object]) -> list[Recording]:
    if columns.get("task") not in (None, model.card.task):
        raise InputError(f"{model.folder} is a {model.card.task} model, not a {columns['task']} one.")
    prompt = columns.get("prompt") or (model.card.prompts[0] if len(model.card.prompts) == 1 else None)
    rows = [{**columns, "task": model.card.task, "prompt": prompt} for _ in files]
    for name in COLUMNS:
        if isinstance(values := columns.get(name), list):
            shared = len(values) == 1 and name not in FILE_COLUMNS
            if not shared and len(values) != len(files):
                raise InputError(
                    f"There are {len(files)} files, but {len(values)} of `{name}`. Give one for each."
                )
            for row, value in zip(rows, values * len(files) if shared else values, strict=True):
                row[name] = value
    return [describe_file(file, row) for file, row in zip(files, rows, strict=True)]


def _listed(recording: Recording, measures: Measures | Exclusion) -> dict[str, object]:
    file = str(recording.file or recording.transcript)
    if isinstance(measures, Exclusion):
        return {"file": file, "status": "excluded", "reason": measures.reason}
    return {
        "file": file,
        "status": "used",
        "notes": list(measures.notes),
        "features": dict(measures.features),
    }
