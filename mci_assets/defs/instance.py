"""A study's own Dagster instance, so that runs from every interface show in one UI."""

import dagster as dg

from mci_assets.study.folder import Study

DRIVER_TAG = {"mci/driver": "true"}


def study_instance(study: Study) -> dg.DagsterInstance:
    return dg.DagsterInstance.from_config(str(study.dagster_home))


def close_dead_runs(instance: dg.DagsterInstance, tags: dict[str, str] | None = None) -> None:
    """Mark as failed the runs of a process that was killed, which would block the queue for ever.

    Call it under the study's lock, where no run can be at work.
    """
    status = dg.DagsterRunStatus
    for run in instance.get_runs(
        dg.RunsFilter(statuses=[status.STARTING, status.STARTED, status.CANCELING], tags=tags)
    ):
        instance.report_run_failed(run, "The process of this run was killed. Its finished work is kept.")
