"""The sensor that keeps Dagster's picture of the study true between runs. It computes nothing."""

from collections.abc import Sequence

import dagster as dg
from filelock import Timeout

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.defs.checks import changed_checks
from mci_assets.defs.instance import close_dead_runs, open_runs
from mci_assets.defs.materializer import Events, Materializer, latest_of_partitions
from mci_assets.defs.partitions import registered_tasks
from mci_assets.defs.resources import redact_errors, served_study
from mci_assets.defs.watching import take_snapshot
from mci_assets.store.locking import exclusive
from mci_assets.store.tracking import at_this_server, server_address

INTERVAL_S = 10
STILL_S = 2
"""A file that is being copied is not worth hashing."""


def observing_sensor(shown_tasks: Sequence[str]) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=INTERVAL_S, default_status=dg.DefaultSensorStatus.RUNNING)
    def observe_inputs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Notices changed recordings, labels and settings, and marks what they put out of date."""
        study, instance = served_study(), context.instance
        snapshot = take_snapshot(study)
        # Look again when a run ends: a check's result from while it was queued would hide the run's own.
        last_run = [(run.run_id, run.is_finished) for run in instance.get_runs(limit=1)]
        seen = f"{snapshot.mark} {last_run} {study.report.exists()} {server_address()}"
        if snapshot.still_for_s < STILL_S:
            return dg.SkipReason("Waiting for files to stop changing.")
        if seen != context.cursor or open_runs(instance):
            try:
                with exclusive(study.private, wait=False):
                    close_dead_runs(instance)
                    observe(instance, OpenStudy(study))
            except Timeout:
                return dg.SkipReason("A run is at work. The inputs are observed when it ends.")
            context.update_cursor(seen)
        if new := sorted(set(registered_tasks(instance)) - set(shown_tasks)):
            raise dg.Failure(
                f"The study now has the task {', '.join(new)}. Press Reload definitions to see it."
            )
        return dg.SkipReason("The inputs are observed.")

    return observe_inputs


def observe(instance: dg.DagsterInstance, opened: OpenStudy) -> None:
    with redact_errors(opened):
        materializer = Materializer(instance, opened)
        for events in (materializer.observe(), _moved_links(materializer), changed_checks(materializer)):
            for event in events:
                instance.report_runless_asset_event(event)
        opened.digests.save()


def _moved_links(materializer: Materializer) -> Events:
    """A run cannot know the port on which `mci ui` will later serve MLflow."""
    for theme in materializer.inputs.themes:
        event = latest_of_partitions(materializer.instance, f"{theme.task}/evaluation_reports", [theme.key])
        link = event.metadata.get("mlflow") if event else None
        if event and link and (moved := at_this_server(str(link.value))) != link.value:
            yield event.with_metadata({**event.metadata, "mlflow": dg.MetadataValue.url(moved)})
