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


def registered_keys(instance: dg.DagsterInstance, partitions: dg.DynamicPartitionsDefinition) -> list[str]:
    return list(instance.get_dynamic_partitions(str(partitions.name)))


def registered_tasks(instance: dg.DagsterInstance) -> list[str]:
    """List the tasks that the study had when it could last be read, or else all that are installed."""
    return [task for task in declarations() if registered_keys(instance, THEMES[task])] or [*declarations()]


def fold_key(fold: int, theme: str) -> dg.MultiPartitionKey:
    """Folds count from 0 in code and from 1 in Dagster."""
    return dg.MultiPartitionKey({"fold": str(fold + 1), "theme": theme})
