"""Partitions: themes, and folds by theme. Each task has its own, since its themes are its own."""

import dagster as dg

from mci_assets.study.inputs import Inputs
from mci_assets.task.registry import declarations

THEMES = {task: dg.DynamicPartitionsDefinition(name=f"{task}_themes") for task in declarations()}
FOLDS = {task: dg.DynamicPartitionsDefinition(name=f"{task}_folds") for task in declarations()}
FOLDS_BY_THEME = {
    task: dg.MultiPartitionsDefinition({"fold": FOLDS[task], "theme": THEMES[task]})
    for task in declarations()
}


def register_partitions(instance: dg.DagsterInstance, inputs: Inputs) -> None:
    """Make Dagster's keys those of the study."""
    for task in declarations():
        themes = [theme.key for theme in inputs.themes if theme.task == task]
        folds = [str(fold + 1) for fold in range(inputs.params.folds(task))] if themes else []
        for name, wanted in ((str(THEMES[task].name), themes), (str(FOLDS[task].name), folds)):
            present = instance.get_dynamic_partitions(name)
            for key in set(present) - set(wanted):
                instance.delete_dynamic_partition(name, key)
            if new := [key for key in wanted if key not in present]:
                instance.add_dynamic_partitions(name, new)


def folds_by_theme(context: dg.AssetExecutionContext) -> dict[str, dict[int, str]]:
    """Group a run's `fold|theme` keys by theme, with folds counted from zero."""
    grouped: dict[str, dict[int, str]] = {}
    for key in context.partition_keys:
        fold, theme = key.split("|")
        grouped.setdefault(theme, {})[int(fold) - 1] = key
    return grouped
