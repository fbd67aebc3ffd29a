"""What keeps a study up to date from within Dagster: a sensor and a schedule that start `update_study`."""

import dagster as dg
from tzlocal import get_localzone_name

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.errors import InputError
from mci_assets.defs.resources import served_study
from mci_assets.defs.runs import UpdateConfig, materialize_stale, update_job
from mci_assets.defs.watching import take_snapshot
from mci_assets.study.params_file import read_params
from mci_assets.study.settings import AutomationSettings

INPUTS_TAG = "mci/inputs"
ATTEMPTS = 3
SENSOR_INTERVAL_S = 10


def automation_definitions(settings: AutomationSettings) -> dg.Definitions:
    @dg.sensor(
        job=update_job,
        minimum_interval_seconds=SENSOR_INTERVAL_S,
        default_status=dg.DefaultSensorStatus["RUNNING" if settings.sensor else "STOPPED"],
    )
    def new_sessions(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Updates the results once changed data or settings have settled. Hours of training wait."""
        return _request(context.instance, is_nightly=False)

    @dg.schedule(
        job=update_job,
        cron_schedule=f"0 {settings.schedule_hour} * * *",
        execution_timezone=get_localzone_name(),
        default_status=dg.DefaultScheduleStatus["RUNNING" if settings.schedule else "STOPPED"],
    )
    def nightly_update(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Updates whatever is stale, however long it takes to train."""
        return _request(context.instance, is_nightly=True)

    return dg.Definitions(jobs=[update_job], sensors=[new_sessions], schedules=[nightly_update])


def _request(instance: dg.DagsterInstance, is_nightly: bool) -> dg.RunRequest | dg.SkipReason:
    """What needs a person fails the tick, since Dagster shows a skipped one as healthy."""
    study = served_study()
    snapshot = take_snapshot(study)
    tags = {INPUTS_TAG: f"{'nightly' if is_nightly else 'sensor'}-{snapshot.mark}"}
    attempts = instance.get_runs(dg.RunsFilter(tags=tags), limit=ATTEMPTS)
    if len(attempts) == ATTEMPTS and all(run.is_failure_or_canceled for run in attempts):
        raise dg.Failure(f"These inputs failed {ATTEMPTS} times. `mci status` says why.")
    latest = instance.get_runs(dg.RunsFilter(job_name=update_job.name), limit=1)
    if (
        not is_nightly
        and latest
        and (not latest[0].is_finished or (latest[0].is_success and latest[0] in attempts))
    ):
        return dg.SkipReason("An update is under way, or has dealt with these inputs.")
    settle_s: float | None
    try:
        settle_s = read_params(study.params_file).automation.settle_s
        if snapshot.still_for_s < settle_s:
            if not is_nightly:
                return dg.SkipReason("Waiting for files to stop changing.")
        elif _is_up_to_date(OpenStudy(study)):
            return dg.SkipReason("Nothing is stale.")
    except InputError:
        settle_s = None
    if settle_s is None:  # Raised out here, because Dagster would also record the InputError's words.
        raise dg.Failure("The study's input has a problem. `mci check` lists it.")
    config = UpdateConfig(train_for_hours=is_nightly, settle_s=settle_s)
    return dg.RunRequest(tags=tags, run_config=dg.RunConfig(ops={materialize_stale.name: config}))


def _is_up_to_date(opened: OpenStudy) -> bool:
    return all(map(opened.is_current, opened.themes())) and opened.report_is_current()
