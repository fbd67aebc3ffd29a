"""Materializes the stale part of the graph. `mci run`, `dvc repro` and the job `update_study` end up here."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import dagster as dg

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.defs.graph import REPORT_JOB, STAGES, Stage, graph_definitions, job_name
from mci_assets.defs.instance import DRIVER_TAG, close_dead_runs
from mci_assets.defs.partitions import THEMES, register_partitions
from mci_assets.study.inputs import Theme
from mci_assets.task.registry import declarations

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def materialize(
    opened: OpenStudy,
    instance: dg.DagsterInstance,
    themes: Sequence[Theme],
    train_for_hours: bool,
    announce: Callable[[str], None],
) -> None:
    """Take these themes through every stage, then write the report."""
    close_dead_runs(instance, DRIVER_TAG)
    register_partitions(instance, opened.inputs)
    definitions = graph_definitions()

    def execute(job: str, tags: dict[str, str]) -> None:
        resolved = definitions.resolve_job_def(job)
        result = resolved.execute_in_process(
            QUIET, instance, raise_on_error=False, tags=tags | DRIVER_TAG, resources={"study": opened}
        )
        if not result.success:
            raise opened.failure or RuntimeError(f"Dagster's run {result.run_id} of {job} failed")

    for task in declarations():
        for keys in _ranges(instance, task, {theme.key for theme in themes if theme.task == task}):
            for stage in (
                STAGES if train_for_hours or not declarations()[task].trains_for_hours else STAGES[:1]
            ):
                announce(f"{task}: {stage} {', '.join(keys)}")
                execute(job_name(task, stage), _range_tags(keys, stage, opened.inputs.params.folds(task)))
    execute(REPORT_JOB, {})


def _ranges(instance: dg.DagsterInstance, task: str, wanted: set[str]) -> Iterator[list[str]]:
    """Group neighbouring keys, since a run costs far more bookkeeping than a key does."""
    keys = instance.get_dynamic_partitions(str(THEMES[task].name))
    return (list(group) for is_wanted, group in groupby(keys, wanted.__contains__) if is_wanted)


def _range_tags(themes: Sequence[str], stage: Stage, folds: int) -> dict[str, str]:
    first, last = (f"1|{themes[0]}", f"{folds}|{themes[-1]}") if stage == "train" else (themes[0], themes[-1])
    return {"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": last}
