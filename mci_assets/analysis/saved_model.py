"""Applying a model's folder to new people, with or without a study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter, ValidationError

from mci_assets.analysis.code_versions import learner_version, measure_versions
from mci_assets.analysis.model_card import ModelCard, SavedLearner, salted
from mci_assets.analysis.sample import learner_inputs
from mci_assets.analysis.saved_norms import read_norms
from mci_assets.core.errors import InputError
from mci_assets.core.recording import Recording
from mci_assets.core.text import first_few
from mci_assets.evaluation.chance import SIGNIFICANCE
from mci_assets.evaluation.learner import OUTCOME, Learner, Model, Prediction
from mci_assets.evaluation.training_range import far_measures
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
    probability: float | None = None
    predicted: str | None = None
    mmse: float | None = None


class SavedModel:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.card = ModelCard.read(folder)
        self.norms = read_norms(folder)
        self.declaration = declaration_of(self.card.task)
        resolve_name(self.declaration.implementation)  # Importing it defines its learners.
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
        """Measure as at training, unless the model is out of date."""
        measured = [] if self.why_outdated(task.runner) else task.usable_measures()
        outdated = self.why_outdated(task.runner)  # Only measuring shows which pretrained models it takes.
        return [Exclusion(outdated)] * len(task.recordings) if outdated else measured

    def why_outdated(self, runner: Runner) -> str | None:
        """Say what would no longer give this model the numbers that it was fitted on."""
        if changed := self._changed_measures:
            return _outdated(_the_measures(changed))
        for saved in self.card.learners.values():
            if learner_version(self.declaration, self._kind(saved)) != saved.version:
                return _outdated(f"the code of `{saved.name}`")
        pretrained = self._changed_pretrained(runner)
        return _outdated(f"the pretrained model {pretrained}") if pretrained else None

    def unchanged_measures(self, runner: Runner) -> set[str]:
        """Name the measures that still mean what they meant at training."""
        return (
            set() if self._changed_pretrained(runner) else self.card.measures.keys() - self._changed_measures
        )

    def known_prompt(self, prompt: str) -> str | None:
        """Give the model's own spelling of a prompt that it was trained on."""
        key = self.declaration.prompt_key
        return next((known for known in self.card.prompts if key(known) == key(prompt)), None)

    def reason_to_decline(self, recording: Recording, measures: Measures) -> str | None:
        card, prompt = self.card, recording.prompt or measures.prompt
        if card.languages and measures.language and measures.language not in card.languages:
            return (
                f"the language is {measures.language}, and the model knows only {', '.join(card.languages)}"
            )
        if card.prompts and prompt and not self.known_prompt(prompt):
            return f"the prompt is {prompt}, and the model knows only {', '.join(card.prompts)}"
        # What a task does not declare comes from the user's file, which may lack it.
        if absent := card.measures.keys() - measures.features.keys() - self.declaration.meanings.keys():
            return f"the file lacks {_the_measures(sorted(absent))}"
        return self.models["diagnosis"].reason_to_decline(learner_inputs([measures]))

    def why_far(self, measures: Measures) -> str | None:
        """Say in what a recording lies far outside the training data."""
        spreads = self.card.spreads.get(measures.language or "", {})
        if far := far_measures(
            measures.features, spreads, self.declaration.clinical_measures, measures.amount
        ):
            return f"the recording lies far outside the model's training data in {_the_measures(far)}"
        return None

    def why_unproven(self) -> str | None:
        if self.card.verdict == "signal":
            return None
        return f"the model's verdict is {self.card.verdict}, so it is not shown to tell the groups apart"

    def gives_mmse(self, unproven: bool) -> bool:
        """It must beat guessing the mean, and not by chance. Release 0.1.0 kept no record of that."""
        if not (found := self.card.cross_validated_mmse):
            return unproven
        return (found["r2"] or 0) > 0 and found["p"] is not None and found["p"] < SIGNIFICANCE

    def score(self, task: Task[Any], measured: Sequence[Measures]) -> Scored:
        inputs = task.encode(learner_inputs(measured), self.folder / ENCODER_FOLDER)
        mmse = self.models[OUTCOME].predict(inputs) if OUTCOME in self.models else None
        in_range = Prediction(np.clip(mmse.scores, 0, 30)) if mmse else None
        return Scored(self.models["diagnosis"].predict(inputs), in_range, inputs)

    def answer(self, scored: Scored, rows: list[int], unproven: bool = False) -> Answer:
        """Average the rows that are one visit's recordings, and withhold what is not proven."""
        score, scale = scored.diagnosis.scores[rows].mean(), self.card.risk_scale(len(rows))
        if not unproven and self.why_unproven():
            return Answer(float(score))
        return Answer(
            float(score),
            float(scale.calibration.probability(score)),
            self.card.class_names[int(scale.is_called_mci(score))],
            float(scored.mmse.scores[rows].mean()) if scored.mmse and self.gives_mmse(unproven) else None,
        )

    def was_trained_on(self, recording: Recording, runner: Runner) -> bool:
        file = recording.file or recording.transcript
        marks = [
            (recording.participant, self.card.people),
            (file and runner.digests.of_file(file), self.card.files),
        ]
        return any(mark and salted(mark, self.card.data_version) in known for mark, known in marks)

    @cached_property
    def _changed_measures(self) -> list[str]:
        versions = measure_versions(self.declaration, self.card.measures)
        return [name for name, saved in self.card.measures.items() if versions[name] != saved]

    def _changed_pretrained(self, runner: Runner) -> str | None:
        saved = self.card.pretrained
        return next((name for name, now in runner.revisions.items() if saved.get(name, now) != now), None)

    def _load(self, target: str, saved: SavedLearner) -> Model:
        return TypeAdapter(self._kind(saved)).validate_python(saved.fields).load(self.folder / target)

    def _kind(self, saved: SavedLearner) -> type[Learner]:
        for kind in _descendants(Learner):
            if vars(kind).get("id") == saved.kind:
                return kind
        raise InputError(f"{self.folder} needs the learner {saved.kind}, which is not installed.")


def _the_measures(names: Sequence[str]) -> str:
    quoted = [f"`{name}`" for name in names]
    return f"the measure{'s' * (len(names) > 1)} {first_few(quoted, MOST_NAMED)}"


def _outdated(what: str) -> str:
    return f"{what} changed after this model was saved. Refit it with `mci run` in its study"


def _descendants(kind: type[Any]) -> Iterator[type[Learner]]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)
