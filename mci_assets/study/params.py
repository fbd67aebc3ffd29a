"""params.yaml: every setting, typed, with its default."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, create_model, model_validator

from mci_assets.audio import settings as audio_settings
from mci_assets.core.hardware import Hardware
from mci_assets.core.recording import Recording
from mci_assets.core.settings import Settings
from mci_assets.evaluation.settings import PAPER, AnalysisSettings, EvaluationSettings
from mci_assets.store.settings import ComputeSettings
from mci_assets.study.battery.settings import BatteryTests
from mci_assets.study.settings import AutomationSettings, FilePattern, LabelSettings, TableSettings
from mci_assets.task.registry import declaration_of, declarations

if TYPE_CHECKING:
    from mci_assets.store.runner import Runner
    from mci_assets.task.base import Task

PAPER_PRESET = {"audio": audio_settings.PAPER, "evaluation": PAPER} | {
    n: dict(t.paper_settings) for n, t in declarations().items()
}


class _General(Settings):
    preset: Literal["default", "paper"] = "default"
    """`default` is sized for a laptop. `paper` has each paper's sizes, epochs and tools."""
    seed: int = Field(0, ge=0, lt=2**31)
    """Decides the folds and every other random draw."""
    labels: LabelSettings = LabelSettings()
    tables: TableSettings = TableSettings()
    files: tuple[FilePattern, ...] = ()
    """Recordings found by name, beside those in recordings.csv. Each has a `pattern`, and may fix `task`,
    `theme`, `language`, `prompt` and `transcript`."""
    battery: BatteryTests = ()
    """What a row with `task: battery` holds, in its usual order. Each test has a `task` and a `prompt`, and
    may have a `theme`, and `cues` and `answers` of its own."""
    evaluation: EvaluationSettings = EvaluationSettings()
    analysis: AnalysisSettings = AnalysisSettings()
    audio: audio_settings.AudioSettings = audio_settings.AudioSettings()


if TYPE_CHECKING:
    _WithTasks = _General
else:
    _sections = {name: (task.settings, task.settings()) for name, task in declarations().items()}
    _WithTasks = create_model("_WithTasks", __base__=_General, **_sections)


class Params(_WithTasks):
    """Beside these, each installed task has a section under its own name."""

    compute: ComputeSettings = ComputeSettings()
    automation: AutomationSettings = AutomationSettings()

    def for_task(self, task: str) -> dict[str, Any]:
        """Pick the settings that can change a task's measures and models."""
        audio = ["audio"] if declaration_of(task).media == "sound" else []
        shared = ("preset", "seed", "evaluation", "analysis")
        return {name: getattr(self, name) for name in (*shared, task, *audio)}

    def folds(self, task: str) -> int:
        return int(getattr(self, task).folds)

    def task(
        self, name: str, recordings: Sequence[Recording], runner: "Runner", prompts: Path | None = None
    ) -> "Task[Any]":
        """Set a task to work on some recordings. It sees only the settings that can make it stale."""
        declared = declaration_of(name)
        task: Task[Any] = resolve_name(declared.implementation)(
            name,
            recordings,
            runner,
            settings=getattr(self, name),
            audio=self.audio if declared.media == "sound" else audio_settings.AudioSettings(),
            seed=self.seed,
            evaluation=self.evaluation,
            hardware=Hardware(self.compute.device),
            prompts=prompts if declared.reads_prompts else None,
        )
        return task

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, chosen: Any) -> Any:
        is_paper = isinstance(chosen, dict) and chosen.get("preset") == "paper"
        return overlay(PAPER_PRESET, chosen) if is_paper else chosen


def overlay(base: Any, changes: Any) -> Any:
    """Lay nested settings over others."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {name: overlay(base.get(name), value) for name, value in changes.items()}
