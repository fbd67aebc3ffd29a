"""A study's own Dagster instance, so that runs from every interface show in one UI."""

import dagster as dg
import psutil

from mci_assets.study.folder import Study

PROCESS_TAG = "mci/process"


def study_instance(study: Study) -> dg.DagsterInstance:
    return dg.DagsterInstance.from_config(str(study.dagster_home))


def open_runs(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    status = dg.DagsterRunStatus
    return list(
        instance.get_runs(dg.RunsFilter(statuses=[status.STARTING, status.STARTED, status.CANCELING]))
    )


def close_dead_runs(instance: dg.DagsterInstance, every: bool = False) -> None:
    """Mark as failed the runs of a process that was killed, which would block the queue for ever.

    Call it under the study's lock, where no run can be at work. One that lives may be waiting for the lock.
    """
    for run in open_runs(instance):
        if every or (PROCESS_TAG in run.tags and not _is_alive(int(run.tags[PROCESS_TAG]))):
            instance.report_run_failed(run, "The process of this run was killed. Its finished work is kept.")


def _is_alive(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
