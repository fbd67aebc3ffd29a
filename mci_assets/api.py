"""The Python interface, for notebooks. Each function is also `mci_assets.NAME`."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import pandas as pd

from mci_assets.analysis.inspection import describe_file, inspect_recording
from mci_assets.analysis.prediction import DEFAULT_PREVALENCE, Risk, predict_person
from mci_assets.analysis.saved_model import SavedModel
from mci_assets.audio.transcript import Transcript
from mci_assets.audio.transcription import Transcriber
from mci_assets.core.errors import InputError
from mci_assets.core.files import read_json
from mci_assets.core.hardware import Hardware
from mci_assets.defs.update import update_study
from mci_assets.evaluation import validation
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.linear import LinearLearner
from mci_assets.store.runner import Runner
from mci_assets.store.steps import Exclusion
from mci_assets.study.folder import Study
from mci_assets.study.params import Params
from mci_assets.study.recordings import COLUMNS
from mci_assets.tasks.fluency.measures.scoring import score_words
from mci_assets.tasks.fluency.models import nested_learners
from mci_assets.tasks.fluency.settings import ModelSettings

__all__ = ["cross_validate", "extract_features", "load_model", "run_study", "score_words", "transcribe"]

File = str | PathLike[str]


class TrainedModel:
    """A model's folder. `card` says what it was trained on and how well it did."""

    def __init__(self, folder: File) -> None:
        self._saved = SavedModel(Path(folder))
        self.card = self._saved.card

    def predict(self, *files: File, prevalence: float = DEFAULT_PREVALENCE, **columns: object) -> Risk:
        """Judge one person from their recordings, as `mci predict` does."""
        return predict_person(self._saved, [Path(file) for file in files], prevalence, _known(columns))


def load_model(folder: File) -> TrainedModel:
    """Open a model's folder, wherever it has been copied."""
    return TrainedModel(folder)


def run_study(folder: File = ".", task: str | None = None, theme: str | None = None) -> dict[str, Any]:
    """Bring a study up to date, as `mci run` does, and give its metrics.json."""
    study = Study.at(Path(folder))
    update_study(study, task, theme)
    return dict(read_json(study.results / "metrics.json", {}))


def extract_features(
    file: File, task: str, settings: Mapping[str, Any] | None = None, **columns: object
) -> dict[str, Any]:
    """Measure one file, as `mci inspect --json` does. `settings` is laid out like params.yaml."""
    return inspect_recording(describe_file(Path(file), _known(columns) | {"task": task}), _params(settings))


def transcribe(file: File, settings: Mapping[str, Any] | None = None, **columns: object) -> Transcript:
    """Give the participant's words, with their times and language."""
    params, recording = _params(settings), describe_file(Path(file), _known(columns) | {"task": "speech"})
    with TemporaryDirectory() as scratch:
        runner = Runner(Path(scratch), workers=1)
        (transcribed,) = Transcriber(
            [recording], params.audio, runner, Hardware(params.compute.device), "transcripts"
        ).transcribe()
    if isinstance(transcribed, Exclusion):
        raise InputError(f"{file}: {transcribed.reason}.")
    return transcribed.transcript


def cross_validate(
    table: pd.DataFrame,
    features: Sequence[str],
    participant: str = "participant",
    label: str = "diagnosis",
    positive: object = "MCI",
    model: Literal["linear", "svm", "random_forest", "xgboost"] = "linear",
    folds: int = 10,
    repeats: int = 5,
    seed: int = 0,
) -> validation.ModelResult:
    """Evaluate a table of your own measures, with folds by participant and everything fitted inside them."""
    if table[[participant, label]].isna().any(axis=None):
        raise InputError(f"Every row needs its `{participant}` and its `{label}`.")
    if table[label].nunique() != 2 or positive not in set(table[label]):
        raise InputError(
            f"`{label}` must hold two values, one of them {positive!r}. Name yours with `positive`."
        )
    if table.groupby(participant)[label].nunique().max() > 1:
        raise InputError(f"A participant has both values of `{label}`. Keep the rows of one.")
    learners: dict[str, Learner] = {"linear": LinearLearner(columns=tuple(features))}
    learner = (learners | nested_learners(features, ModelSettings()))[model]
    cohort = Cohort.of(table[participant].astype(str).tolist(), table[label] == positive)
    return validation.cross_validate(
        learner, table[list(features)].astype(float), cohort, folds, repeats, seed
    )


def _params(settings: Mapping[str, Any] | None) -> Params:
    return Params.model_validate(dict(settings or {}))


def _known(columns: dict[str, object]) -> dict[str, object]:
    if stray := set(columns) - set(COLUMNS):
        raise TypeError(f"`{min(stray)}` is not a column of recordings.csv")
    return columns
