"""The Python interface, for notebooks. Each function is also `mci_assets.NAME`."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
import pandas as pd
import yaml

from mci_assets.analysis.inspection import describe_file, inspect_recording
from mci_assets.analysis.new_person import NewPerson
from mci_assets.analysis.open_study import OpenStudy
from mci_assets.analysis.prediction import DEFAULT_PREVALENCE, Risk, predict_person
from mci_assets.analysis.saved_model import SavedModel
from mci_assets.audio.transcript import Transcript
from mci_assets.audio.transcription import Transcriber
from mci_assets.core.errors import InputError, Unusable
from mci_assets.core.files import read_json, write_text
from mci_assets.core.hardware import Hardware
from mci_assets.defs.update import update_study
from mci_assets.evaluation import validation
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.linear import LinearLearner
from mci_assets.report.person_result import PersonResult, check_page
from mci_assets.report.table_analysis import TableAnalysis, analyse_theme
from mci_assets.store.runner import Runner
from mci_assets.store.steps import Exclusion
from mci_assets.study.folder import Study
from mci_assets.study.importers.plan import carry_out, plan_import
from mci_assets.study.params_file import checked_params
from mci_assets.study.tables.headers import heading
from mci_assets.study.tables.recordings import COLUMNS
from mci_assets.tasks.fluency.measures import scoring
from mci_assets.tasks.fluency.models import nested_learners
from mci_assets.tasks.fluency.settings import ModelSettings, WordSettings

File = str | PathLike[str]


class TrainedModel:
    """A model's folder. `card` says what it was trained on and how well it did."""

    def __init__(self, folder: File) -> None:
        self._saved = SavedModel(Path(folder))
        self.card = self._saved.card

    def predict(
        self,
        *files: File,
        prevalence: float = DEFAULT_PREVALENCE,
        unproven: bool = False,
        age: float | None = None,
        sex: str | None = None,
        education: float | None = None,
        traits: Mapping[str, object] | None = None,
        earlier: Sequence[File] | File = (),
        earlier_columns: Mapping[str, object] | None = None,
        page: File | None = None,
        **columns: object,
    ) -> Risk:
        """Judge one person from their recordings, as `mci predict` does."""
        check_page(Path(page) if page else None)
        person = NewPerson.read(
            self._saved,
            [Path(file) for file in files],
            _known(columns),
            {"age": age, "sex": sex, "education": education, **(traits or {})},
            [Path(file) for file in ([earlier] if isinstance(earlier, str | PathLike) else earlier)],
            _known(dict(earlier_columns or {})),
        )
        risk = predict_person(self._saved, person, prevalence, unproven)
        if page:
            PersonResult(self._saved, person, risk).write_page(Path(page))
        return risk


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
    return inspect_recording(
        describe_file(Path(file), _known(columns) | {"task": task}), checked_params(settings)
    )


def transcribe(file: File, settings: Mapping[str, Any] | None = None, **columns: object) -> Transcript:
    """Give the participant's words, with their times and language."""
    params, recording = (
        checked_params(settings),
        describe_file(Path(file), _known(columns) | {"task": "speech"}),
    )
    with TemporaryDirectory() as scratch:
        runner = Runner(Path(scratch), workers=1)
        (transcribed,) = Transcriber(
            [recording], params.audio, runner, Hardware(params.compute.device), "transcripts"
        ).transcribe()
    if isinstance(transcribed, Exclusion):
        raise InputError(f"{file}: {transcribed.reason}.")
    return transcribed.transcript


def score_words(
    words: Iterable[str] | str,
    letter: str = "",
    language: str | None = None,
    settings: WordSettings | None = None,
    scheme: File | None = None,
) -> scoring.ScoredList:
    """Score one minute's words. `letter` may be a category: "animals", or any with a `scheme` file."""
    words = words if isinstance(words, str) else list(words)
    if not all(isinstance(word, str) for word in words):
        raise InputError("Every word must be text. Drop the empty cells first.")
    try:
        return scoring.score_words(words, letter, language, settings, scheme)
    except Unusable as error:
        raise InputError(f"The words cannot be scored: {error}.") from error


def analyse_table(
    table: pd.DataFrame, features: Sequence[str] | None = None, settings: Mapping[str, Any] | None = None
) -> TableAnalysis:
    """Give the verdict and statistics of a table, as `mci import features` and `mci run` would."""
    params, measures = checked_params(settings), [] if features is None else _measures(table, features)
    analysis = params.analysis
    named = (*params.evaluation.confounds, *analysis.adjust, *analysis.added_to, *analysis.outcomes)
    others = set(map(heading, [*named, *map(str, table.select_dtypes("number") if measures else ())]))
    keep = [name for name in map(str, table) if heading(name) in others and name not in measures]
    with TemporaryDirectory() as scratch:
        study, file = Study(Path(scratch, "study").resolve()), Path(scratch, "table.csv")
        write_text(study.params_file, yaml.safe_dump(params.model_dump(mode="json", exclude_unset=True)))
        write_text(file, table.to_csv(index=False))
        carry_out(plan_import(study, "features", file, measures=measures, keep=keep))
        opened = OpenStudy(study)
        return analyse_theme(opened.run(opened.themes()[0]))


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
    features = _measures(table, features, participant, label)
    if not (folds >= 2 and repeats >= 1 and seed >= 0):
        raise InputError("`folds` must be 2 or more, `repeats` 1 or more, and `seed` 0 or more.")
    if table[[participant, label]].isna().any(axis=None):
        raise InputError(f"Every row needs its `{participant}` and its `{label}`.")
    if table[label].nunique() != 2 or positive not in set(table[label]):
        raise InputError(
            f"`{label}` must hold two values, one of them {positive!r}. Name yours with `positive`."
        )
    if table.groupby(participant)[label].nunique().max() > 1:
        raise InputError(f"A participant has both values of `{label}`. Keep the rows of one.")
    learners: dict[str, Learner] = {"linear": LinearLearner(columns=tuple(features))}
    if model not in (learners := learners | nested_learners(features, ModelSettings())):
        raise InputError(f"There is no model {model!r}. Choose from: {', '.join(learners)}.")
    cohort = Cohort.of(table[participant].astype(str).tolist(), table[label] == positive)
    if cohort.class_sizes.min() < 2:
        raise InputError(f"Cross-validation needs at least two people with each value of `{label}`.")
    inputs = table[features].apply(pd.to_numeric).astype(float)
    return validation.cross_validate(learners[model], inputs, cohort, folds, repeats, seed)


def _measures(table: pd.DataFrame, features: Sequence[str], *others: str) -> list[str]:
    """Check that the table has these columns, once each, and that the features hold numbers."""
    names = [features] if isinstance(features, str) else list(dict.fromkeys(features))
    if not names:
        raise InputError("`features` is empty. Name the columns that are measures.")
    for name in (*names, *others):
        if (count := list(table.columns).count(name)) != 1:
            raise InputError(f"The table has {f'{count} columns' if count else 'no column'} called `{name}`.")
    for name in names:
        if name in others:
            raise InputError(f"`{name}` cannot be a feature too: the model would be handed the answer.")
        numbers = pd.to_numeric(table[name].astype(object), errors="coerce").astype(float)
        if len(faulty := table[name][table[name].notna() & ~np.isfinite(numbers)]):
            raise InputError(
                f"`{name}` holds '{faulty.iloc[0]}', which is not a finite number. "
                "Code it as numbers, such as 0 and 1, or take it out of `features`."
            )
    return names


def _known(columns: dict[str, object]) -> dict[str, object]:
    if stray := set(columns) - set(COLUMNS):
        raise TypeError(f"`{min(stray)}` is not a column of recordings.csv")
    return columns
