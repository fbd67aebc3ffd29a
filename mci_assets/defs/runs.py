"""What every Dagster run does around its work, and the job `update_study`, which is also `mci run`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import dagster as dg

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.errors import InputError
from mci_assets.core.files import remove
from mci_assets.defs.assistance import assistant_for
from mci_assets.defs.checks import changed_checks
from mci_assets.defs.graph import nodes_of
from mci_assets.defs.instance import PROCESS_TAG, close_dead_runs, new_databases_unsynced, study_instance
from mci_assets.defs.materializer import Events, Materializer
from mci_assets.defs.resources import redact_errors, study_resource
from mci_assets.defs.watching import wait_until_still
from mci_assets.store.versioning import dvc_data_version
from mci_assets.study.inputs import Theme
from mci_assets.task.registry import declaration_of

Announce = Callable[[str], None]

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run_events(
    context: dg.OpExecutionContext,
    opened: OpenStudy,
    work: Callable[[Materializer], Events],
    announce: Announce | None = None,
    measured: Callable[[], Sequence[Theme]] = tuple,
) -> Iterator[Any]:
    """Observe the inputs, do the work, and bring the checks up to date even if it fails.

    `measured` gives the themes that the work needs. Their batteries are cut first: the parts are inputs.
    """
    context.instance.add_run_tags(context.run_id, {PROCESS_TAG: str(os.getpid())})
    promised = context.selected_asset_check_keys if context.has_assets_def else ()
    with redact_errors(opened):
        themes: Sequence[Theme] = ()
        with suppress(InputError):  # It is raised below, once the materializer has recorded it.
            themes = measured()
        if themes:
            opened.cut_batteries(themes, announce or context.log.info)
        materializer = Materializer(context.instance, opened, announce or context.log.info)
        try:
            yield from materializer.observe()
            opened.themes()
            yield from work(materializer)
        except Exception:
            yield from changed_checks(materializer, promised)
            raise
        yield from changed_checks(materializer, promised)
        opened.digests.save()


def update_everything(
    materializer: Materializer,
    task: str | None = None,
    theme: str | None = None,
    train_for_hours: bool = True,
) -> Events:
    for chosen in materializer.opened.themes(task, theme):
        waits = declaration_of(chosen.task).trains_for_hours and not train_for_hours
        for node in nodes_of([chosen.task], "measure" if waits else "evaluate"):
            yield from materializer.materialize(node, chosen)
    if not dvc_data_version(materializer.opened.study.root):
        materializer.version_data()
    yield from materializer.write_report()
    remove(materializer.opened.study.last_failure)


class UpdateConfig(dg.Config):
    task: str | None = None
    theme: str | None = None
    train_for_hours: bool = True
    settle_s: float = 0


@dg.op(description="Materializes every stale asset.", required_resource_keys={"study", "announce"}, out={})
def materialize_stale(context: dg.OpExecutionContext, config: UpdateConfig) -> Iterator[Any]:
    if config.settle_s:
        wait_until_still(context.resources.study.study, config.settle_s)
    opened, task, theme = context.resources.study, config.task, config.theme

    def work(materializer: Materializer) -> Events:
        with assistant_for(opened, opened.themes(task, theme)):
            yield from update_everything(materializer, task, theme, config.train_for_hours)

    yield from run_events(
        context, opened, work, context.resources.announce, lambda: opened.themes(task, theme)
    )


@dg.job(
    name="update_study",
    description="Brings every result up to date, as `mci run` does. Quicker than Materialize all.",
    resource_defs={"study": study_resource, "announce": dg.ResourceDefinition.none_resource()},
    executor_def=dg.in_process_executor,
)
def update_job() -> None:
    materialize_stale()


def update_here(opened: OpenStudy, task: str | None, theme: str | None, announce: Announce) -> None:
    """Run the job in this process, which holds the study's lock, and raise what stopped it."""
    with new_databases_unsynced(opened.study), study_instance(opened.study) as instance:
        close_dead_runs(instance)
        result = update_job.execute_in_process(
            QUIET | {"ops": {materialize_stale.name: {"config": {"task": task, "theme": theme}}}},
            instance,
            raise_on_error=False,
            tags={PROCESS_TAG: str(os.getpid())},
            resources={"study": opened, "announce": dg.ResourceDefinition.hardcoded_resource(announce)},
        )
    if not result.success:
        errors = (getattr(event.event_specific_data, "error", None) for event in result.all_events)
        if any(error and error.cls_name == dg.DagsterExecutionInterruptedError.__name__ for error in errors):
            raise KeyboardInterrupt
        raise opened.failure or RuntimeError(f"Dagster's run {result.run_id} failed")
