"""What a task must supply. Folds, training, evaluation, results and assets are shared by all."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import pandas as pd

from mci_assets.audio.conversation import Conversation
from mci_assets.audio.settings import AudioSettings
from mci_assets.core.arrays import Ints
from mci_assets.core.hardware import Hardware
from mci_assets.core.recording import Recording
from mci_assets.core.review_view import Settled, View
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.effort import fit_is_brief
from mci_assets.evaluation.learner import Learner
from mci_assets.evaluation.linear import LinearLearner
from mci_assets.evaluation.settings import EvaluationSettings
from mci_assets.evaluation.validation import ModelResult
from mci_assets.store.runner import Runner
from mci_assets.store.steps import Exclusion, Step
from mci_assets.task.declaration import TaskSettings
from mci_assets.task.feature_importance import shap_figure
from mci_assets.task.model_methods import shared_model_methods
from mci_assets.task.prompt_files import find_prompt_file
from mci_assets.task.tables_and_figures import TableOrFigure

S = TypeVar("S", bound=TaskSettings)
Values = Mapping[str, float | None]

ENCODER_FOLDER = "encoder"
"""Within a model's folder: what `export_encoder` wrote."""
PROMPTS_FOLDER = "prompts"
"""Within a model's folder: the tables of data/prompts that its recordings were measured by."""

EXPLAIN = Step("shap_figure", shap_figure, is_brief=fit_is_brief)


@dataclass(frozen=True, kw_only=True)
class Measures:
    """All that is known of one recording before any label is."""

    features: Values
    """The recording's row of features.csv. Names carry their unit, and undefined is None."""
    model_inputs: Mapping[str, object] = field(default_factory=dict)
    """Further columns for the learners: paths in the store, vectors, or a short text such as the prompt."""
    language: str | None = None
    prompt: str | None = None
    """What was asked for, where the task can tell it better than the row does."""
    conditions: Values = field(default_factory=dict)
    """For the recording-conditions baseline: noise, level, bandwidth, brightness."""
    amount: Values = field(default_factory=dict)
    """For the amount baseline: word count, talk time, segment counts."""
    notes: Sequence[str] = ()
    """Warnings, and why a feature is undefined. Like a reason, each holds no name, id or transcript text."""
    warnings: Sequence[str] = ()
    """Those of the notes that a person should look into. They put the recording first in `mci review`."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """What `mci inspect` adds to its JSON."""

    def or_exclusion(self) -> "Measures | Exclusion":
        """A recording may have something to show, such as a draft, and yet nothing to model."""
        is_empty = not self.model_inputs and all(value is None for value in self.features.values())
        return Exclusion("; ".join(self.notes) or "nothing could be measured") if is_empty else self


def warnings_of(outcome: Measures | Exclusion) -> list[str]:
    usable = outcome.or_exclusion() if isinstance(outcome, Measures) else outcome
    return list(usable.warnings) if isinstance(usable, Measures) else [f"Excluded: {usable.reason}"]


@dataclass(frozen=True, kw_only=True)
class ModelSet:
    """The models of one theme, by name."""

    primary: str
    models: Mapping[str, Learner]
    """Reported in metrics.json and MLflow. An MMSE model is named after its classifier, plus `_mmse`."""
    exploratory: Mapping[str, Learner] = field(default_factory=dict)
    """A paper's grids and ablations: cross-validated once, and shown only in its tables."""
    unfitted: Mapping[str, str] = field(default_factory=dict)
    """Models that this theme cannot support, each with the reason."""


@dataclass(frozen=True, kw_only=True)
class ThemeResults:
    """An evaluated theme, from which a task draws its paper's tables and figures."""

    inputs: pd.DataFrame
    cohort: Cohort
    class_names: tuple[str, str]
    """The study's own names for normal cognition and MCI, in that order."""
    model_set: ModelSet
    results: Mapping[str, ModelResult]
    """For every model of the lineup, exploratory ones included."""


@dataclass(eq=False)
class Task(ABC, Generic[S]):
    """A task at work on some recordings: a theme's, or the files given to a command.

    Only `measure` must be written. Costly work goes through the runner, so that any method gives a right
    result whatever ran before it.
    """

    disposable_steps: ClassVar[tuple[str, ...]] = ()
    """Steps whose results are too bulky to keep once a refit has superseded them."""

    name: str
    recordings: Sequence[Recording]
    runner: Runner
    _: KW_ONLY
    settings: S
    audio: AudioSettings
    seed: int
    evaluation: EvaluationSettings
    hardware: Hardware
    prompts: Path | None
    from_run: Settled = field(default_factory=dict)
    """In `mci review`: what `settled` gave in the last run."""
    elsewhere: Callable[[], Sequence[Conversation]] = tuple
    """Gives the `conversations` of the study's other themes."""

    def asset(self, name: str) -> str:
        """Name one of the task's assets, under which the runner counts its work."""
        return f"{self.name}/{name}"

    @property
    def reports_asset(self) -> str:
        return self.asset("evaluation_reports")

    def prompt_file(self, name: str) -> Path | None:
        """Find a file among the study's prompts, whatever its letter case."""
        return find_prompt_file(self.prompts, name)

    def fetch_models(self) -> None:
        """Download every pretrained model that these recordings could need."""
        return

    @abstractmethod
    def measure(self) -> list[Measures | Exclusion]:
        """Measure each recording, in order. Labels play no part."""

    def usable_measures(self) -> list[Measures | Exclusion]:
        return [one.or_exclusion() if isinstance(one, Measures) else one for one in self.measure()]

    def model_set(self, inputs: pd.DataFrame, cohort: Cohort) -> ModelSet:
        """Choose the learners. `inputs` has a row of features, model inputs and `language` per recording."""
        measures = tuple(inputs.select_dtypes("number").columns)
        return ModelSet(primary="linear", models={"linear": LinearLearner(columns=measures)})

    def fitted_inputs(self, inputs: pd.DataFrame, trainings: Sequence[Ints]) -> list[pd.DataFrame]:
        """Give the learners' inputs for each set of training rows, where those must themselves be fitted."""
        return [inputs for _ in trainings]

    def export_encoder(self, inputs: pd.DataFrame, folder: Path) -> None:
        """Write into a model's folder whatever `fitted_inputs` learns from all these rows."""
        return

    def encode(self, inputs: pd.DataFrame, folder: Path) -> pd.DataFrame:
        """Give the learners' inputs for new recordings, from what `export_encoder` wrote."""
        return inputs

    def tables_and_figures(self, theme_results: ThemeResults) -> list[TableOrFigure]:
        """Make the task's own part of the report. It is shared, so it holds no id, face or transcript."""
        return self.feature_importance(theme_results, {"linear": "Linear model"})

    def feature_importance(
        self, theme_results: ThemeResults, titles: Mapping[str, str]
    ) -> list[TableOrFigure]:
        """Show what drives each of these models, where the theme has it."""
        calls = (
            EXPLAIN(name, titles[name], learner, theme_results.inputs, theme_results.cohort, self.seed)
            for name, learner in theme_results.model_set.models.items()
            if name in titles
        )
        return [stored.value for stored in self.runner.require(self.reports_asset, calls)]

    def review_view(self, in_full: bool) -> tuple[Measures | Exclusion, View]:
        """Measure this task's one recording for `mci review`, and say what else to show of it.

        What only a model needs may be left out. Without a view, the page shows the media and the measures.
        """
        return self.measure()[0], View()

    def conversations(self) -> Sequence[Conversation]:
        """Give the voices in each recording, by which other themes can know the staff."""
        return ()

    def settled(self, theme_results: ThemeResults | None) -> Settled:
        """Give whatever `review_view` needs that only a whole theme can tell.

        There are no results where the theme has too few people for a model.
        """
        return {}

    def recording_methods(self, row: int, measures: Measures) -> Iterator[str]:
        """Say what was really done to one recording, in sentences for a paper's methods section.

        The report gives each sentence once, and counts the recordings where it does not hold for all.
        """
        yield from ()

    def model_methods(self, theme_results: ThemeResults) -> Iterator[str]:
        """Describe the models that were fitted. It is not asked where there are none."""
        for name, learner in theme_results.model_set.models.items():
            yield from shared_model_methods(name, learner)
