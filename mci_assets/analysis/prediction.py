"""What a saved model says of one new person."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np

from mci_assets.analysis.against_controls import AgainstControls, against_controls, mean_measures
from mci_assets.analysis.model_card import CARD, ModelCard
from mci_assets.analysis.new_person import NewPerson
from mci_assets.analysis.saved_model import SavedModel
from mci_assets.analysis.whole_visit import tests_in
from mci_assets.core.errors import InputError
from mci_assets.core.recording import BATTERY, Recording
from mci_assets.store.runner import Runner
from mci_assets.store.steps import Exclusion
from mci_assets.study.folder import Study, safe_name
from mci_assets.task.base import Measures, Task
from mci_assets.task.registry import declaration_of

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
    """The likelier class, if it is the same among those people and at the stated prevalence."""
    mmse: float | None = None
    at_prevalence: dict[str, Any] = field(default_factory=dict)
    """The probability, the class and the model's accuracy, among people of whom a stated share have MCI."""
    contributions: dict[str, float] = field(default_factory=dict)
    """The measures that moved the score most. Above zero is toward MCI."""
    verdict: str
    seen_in_training: bool
    measures: dict[str, float]
    """The mean over the recordings, whether or not the model declines them."""
    controls: AgainstControls
    recordings: list[dict[str, Any]]


def find_model(study: Path, task: str | None, theme: str | None, prompts: Sequence[str] = ()) -> Path:
    """Find the one trained model of a study that fits, without reading the study's tables."""
    if (study / CARD).is_file():
        return study
    trained = sorted(card.parent for card in Study.at(study).results.glob(f"*/*/model/{CARD}"))
    fitting = [
        folder
        for folder in trained
        if task in (None, BATTERY, folder.parents[1].name)
        and (not theme or safe_name(theme).casefold() == folder.parent.name.casefold())
    ]
    if prompts and len(fitting) > 1:
        fitting = [folder for folder in fitting if _knows(ModelCard.read(folder), prompts)] or fitting
    if len(fitting) != 1:
        known = ", ".join(f"{folder.parents[1].name}/{folder.parent.name}" for folder in fitting or trained)
        remedy = f"Choose with --task and --theme among: {known}." if trained else "Train one with `mci run`."
        raise InputError(f"{len(fitting) or 'No'} models in {study.resolve()} fit. {remedy}")
    return fitting[0]


def _knows(card: ModelCard, prompts: Sequence[str]) -> bool:
    key = declaration_of(card.task).prompt_key
    return set(map(key, prompts)) <= set(map(key, card.prompts))


def predict_person(
    model: SavedModel, person: NewPerson, prevalence: float = DEFAULT_PREVALENCE, unproven: bool = False
) -> Risk:
    """Measure one person, place them among the controls, and give a risk if the model can and may."""
    if not 0 < prevalence < 1:
        raise InputError(f"The prevalence is {prevalence:g}. Give a share between 0 and 1, such as 0.2.")
    with TemporaryDirectory() as scratch:
        runner = Runner(Path(scratch), workers=1)
        tests = [
            [test for recording in given for test in tests_in(recording, model, runner, Path(scratch))]
            for given in (person.recordings, person.earlier)
        ]
        task = model.task_for([test for given in tests for test, doubt in given if not doubt], runner)
        measured = iter(task.usable_measures())
        now, earlier = (
            [(test, Exclusion(doubt) if doubt else next(measured)) for test, doubt in given]
            for given in tests
        )
        reasons = [_reason_to_decline(model, task.runner, *pair) for pair in now]
        usable = [m for (_, m), why in zip(now, reasons, strict=True) if isinstance(m, Measures) and not why]
        withheld = None if unproven else model.why_unproven()
        answer: dict[str, Any]
        if not usable:
            answer = {"status": "declined", "reason": "; ".join(dict.fromkeys(map(str, reasons)))}
        elif withheld:
            answer = {"status": "declined", "reason": withheld}
        else:
            answer = _risk(model, task, usable, prevalence, unproven)
        return Risk(
            **answer,
            verdict=model.card.verdict,
            seen_in_training=any(model.was_trained_on(recording, task.runner) for recording, _ in now),
            measures=mean_measures(now),
            controls=against_controls(model, task.runner, now, earlier, person.traits),
            recordings=[_listed(*pair, reason) for pair, reason in zip(now, reasons, strict=True)],
        )


def _reason_to_decline(
    model: SavedModel, runner: Runner, recording: Recording, measures: Measures | Exclusion
) -> str | None:
    if isinstance(measures, Exclusion):
        return measures.reason
    return (
        model.why_outdated(runner) or model.reason_to_decline(recording, measures) or model.why_far(measures)
    )


def _risk(
    model: SavedModel, task: Task[Any], usable: Sequence[Measures], prevalence: float, unproven: bool
) -> dict[str, Any]:
    scored, scale = model.score(task, usable), model.card.risk_scale(len(usable))
    answer = model.answer(scored, list(range(len(usable))), unproven)
    score = np.array(answer.score)
    stated_class = model.card.class_names[int(scale.is_called_mci(score, prevalence))]
    explained = model.models["diagnosis"].explain(scored.inputs)
    shifts = {} if explained is None else {str(name): by for name, by in explained.mean().items() if by}
    return {
        "status": "predicted",
        "probability": answer.probability,
        "predicted": stated_class if stated_class == answer.predicted else None,
        "mmse": answer.mmse,
        "at_prevalence": {
            "prevalence": prevalence,
            "probability": float(scale.calibration.probability(score, prevalence)),
            "predicted": stated_class,
            **scale.accuracy(prevalence),
        },
        "contributions": dict(sorted(shifts.items(), key=lambda item: -abs(item[1]))[:MOST_CONTRIBUTIONS]),
    }


def _listed(recording: Recording, measures: Measures | Exclusion, reason: str | None) -> dict[str, object]:
    listed: dict[str, object] = {"file": str(recording.file or recording.transcript), "status": "used"}
    if reason:
        listed |= {"status": "excluded", "reason": reason}
    if isinstance(measures, Measures):
        edges = f"from {recording.start_s or 0:.0f} s to {recording.end_s or 0:.0f} s"
        cut = [f"The test was found in a whole visit, {edges}."] if recording.whole else []
        listed |= {"notes": [*cut, *measures.notes], "features": dict(measures.features)}
    return listed
