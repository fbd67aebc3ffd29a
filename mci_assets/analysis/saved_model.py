"""Applying a model's folder to new people, with or without a study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from mci_assets.analysis.code_versions import learner_version, measure_versions
from mci_assets.analysis.model_card import ModelCard, SavedLearner, salted
from mci_assets.analysis.sample import learner_inputs
from mci_assets.core.errors import InputError
from mci_assets.core.recording import Recording
from mci_assets.evaluation.learner import Learner, Model, Prediction
from mci_assets.evaluation.metrics import decide
from mci_assets.store.runner import Runner
from mci_assets.store.steps import Exclusion
from mci_assets.study.params import Params
from mci_assets.task.base import ENCODER_FOLDER, PROMPTS_FOLDER, Measures, Task
from mci_assets.task.registry import declaration_of

MOST_NAMED = 5


@dataclass(frozen=True)
class Scored:
    """A model's answers, one per recording."""

    diagnosis: Prediction
    mmse: Prediction | None
    inputs: pd.DataFrame


@dataclass(frozen=True)
class Answer:
    """A model's answer for one person."""

    score: float
    probability: float
    predicted: str
    mmse: float | None


class SavedModel:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.card = ModelCard.read(folder)
        self._declaration = declaration_of(self.card.task)
        resolve_name(self._declaration.implementation)  # Importing it defines its learners.
        try:
            self.params = Params.model_validate(self.card.settings, context=folder)
            self.models = {target: self._load(target, saved) for target, saved in self.card.learners.items()}
        except ValidationError as error:
            setting = ".".join(map(str, error.errors()[0]["loc"]))
            raise InputError(
                f"{folder}: its setting {setting} cannot be used: {error.errors()[0]['msg']}."
            ) from error
        except FileNotFoundError as error:
            raise InputError(f"{folder} is incomplete ({error}). Copy the model's folder again.") from error

    def task_for(self, recordings: Sequence[Recording], runner: Runner) -> Task[Any]:
        return self.params.task(self.card.task, recordings, runner, self.folder / PROMPTS_FOLDER)

    def measure(self, task: Task[Any]) -> list[Measures | Exclusion]:
        """Measure as at training, and decline what the model cannot judge."""
        if changed := self._changed_code():
            return [Exclusion(changed)] * len(task.recordings)
        measured = task.usable_measures()
        for name, revision in task.runner.revisions.items():
            if self.card.pretrained.get(name, revision) != revision:
                return [Exclusion(_outdated(f"the pretrained model {name}"))] * len(measured)
        return [self.admit(m) if isinstance(m, Measures) else m for m in measured]

    def admit(self, measures: Measures) -> Measures | Exclusion:
        if self.card.languages and measures.language and measures.language not in self.card.languages:
            known = ", ".join(self.card.languages)
            return Exclusion(f"the language is {measures.language}, and the model knows only {known}")
        # What a task does not declare comes from the user's file, which may lack it.
        if absent := self.card.measures.keys() - measures.features.keys() - self._declaration.meanings.keys():
            return Exclusion(f"the file lacks {_the_measures(sorted(absent))}")
        reason_to_decline = self.models["diagnosis"].reason_to_decline(learner_inputs([measures]))
        return Exclusion(reason_to_decline) if reason_to_decline else measures

    def score(self, task: Task[Any], measured: Sequence[Measures]) -> Scored:
        inputs = task.encode(learner_inputs(measured), self.folder / ENCODER_FOLDER)
        mmse = self.models["mmse"].predict(inputs) if "mmse" in self.models else None
        in_range = Prediction(np.clip(mmse.scores, 0, 30)) if mmse else None
        return Scored(self.models["diagnosis"].predict(inputs), in_range, inputs)

    def answer(self, scored: Scored, rows: list[int]) -> Answer:
        """Average the rows that are one person's recordings."""
        score, votes = scored.diagnosis.scores[rows].mean(), scored.diagnosis.votes
        return Answer(
            float(score),
            float(self.card.calibration.probability(score)),
            self.card.class_names[int(decide(score, None if votes is None else votes[rows].mean()))],
            float(scored.mmse.scores[rows].mean()) if scored.mmse else None,
        )

    def was_trained_on(self, recording: Recording, runner: Runner) -> bool:
        file = recording.file or recording.transcript
        marks = [
            (recording.participant, self.card.people),
            (file and runner.digests.of_file(file), self.card.files),
        ]
        return any(mark and salted(mark, self.card.data_version) in known for mark, known in marks)

    def _changed_code(self) -> str | None:
        """Say which code would no longer give this model the numbers that it was fitted on."""
        versions = measure_versions(self._declaration, self.card.measures)
        if changed := [name for name, saved in self.card.measures.items() if versions[name] != saved]:
            return _outdated(_the_measures(changed))
        for saved in self.card.learners.values():
            if learner_version(self._declaration, self._kind(saved)) != saved.version:
                return _outdated(f"the code of `{saved.name}`")
        return None

    def _load(self, target: str, saved: SavedLearner) -> Model:
        return TypeAdapter(self._kind(saved)).validate_python(saved.fields).load(self.folder / target)

    def _kind(self, saved: SavedLearner) -> type[Learner]:
        for kind in _descendants(Learner):
            if vars(kind).get("id") == saved.kind:
                return kind
        raise InputError(f"{self.folder} needs the learner {saved.kind}, which is not installed.")


def _the_measures(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return (
        f"the measure{'s' * (len(names) > 1)} {', '.join(f'`{name}`' for name in names[:MOST_NAMED])}{more}"
    )


def _outdated(what: str) -> str:
    return f"{what} changed after this model was saved. Refit it with `mci run` in its study"


def _descendants(kind: type[Any]) -> Iterator[type[Learner]]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)
