"""A study's own Dagster instance, so that runs from every interface show in one UI."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import psutil
import sqlalchemy

from mci_assets.study.folder import Study

PROCESS_TAG = "mci/process"


def study_instance(study: Study) -> dg.DagsterInstance:
    return dg.DagsterInstance.from_config(str(study.dagster_home))


@contextmanager
def new_databases_unsynced(study: Study) -> Iterator[None]:
    """Spare a run hundreds of waits for the disk, in databases that hold no earlier run.

    A killed process still leaves them whole. Only a power cut can cost this run's history.
    """
    home = study.dagster_home.resolve()
    earlier = set(home.rglob("*.db"))

    def on_connect(connection: object, _: object) -> None:
        if isinstance(connection, sqlite3.Connection):
            file = Path(connection.execute("PRAGMA database_list").fetchone()[2]).resolve()
            if file.is_relative_to(home) and file not in earlier:
                connection.execute("PRAGMA synchronous = OFF")

    sqlalchemy.event.listen(sqlalchemy.Pool, "connect", on_connect)
    try:
        yield
    finally:
        sqlalchemy.event.remove(sqlalchemy.Pool, "connect", on_connect)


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
