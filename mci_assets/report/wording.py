"""The names that the report gives things."""

from collections.abc import Iterable, Mapping
from typing import Any

from mci_assets.core.text import listed
from mci_assets.study.tables.labels import SCORE_NAMES
from mci_assets.task.registry import declarations
from mci_assets.task.table_cells import Cell, estimate

TASK_TITLES = {name: task.title for name, task in declarations().items()}
VERDICT_TITLES = {
    "signal": "Signal",
    "no_signal": "Not shown",
    "cannot_tell": "Cannot tell",
    "confounded": "Confounded",
    "too_few": "Too few people",
}
BASELINE_TITLES = {
    "majority": "Always the larger group",
    "demographics": "Demographics",
    "recording_conditions": "Recording conditions",
    "amount": "Amount said or shown",
}
_SPELLINGS = {"svm": "SVM", "xgboost": "XGBoost", "mmse": "(MMSE)", "moca": "(MoCA)"}
_CONFOUND_NAMES = {"kind_of_input": "kind of input (sound or none; typed, corrected or recognised)"}


def confound_names(names: Iterable[str]) -> str:
    return listed([_CONFOUND_NAMES.get(name, name.replace("_", " ")) for name in names])


def theme_title(task: str, theme: str) -> str:
    return f"{TASK_TITLES[task]}: {theme}"


def outcome_title(name: str) -> str:
    return SCORE_NAMES.get(name, name)


def model_title(name: str) -> str:
    return " ".join(_SPELLINGS.get(word, word) for word in name.split("_"))


def with_interval(metrics: Mapping[str, Any], name: str = "auc") -> Cell:
    return estimate(metrics.get(name), metrics.get(f"{name}_low"), metrics.get(f"{name}_high"), 2)
