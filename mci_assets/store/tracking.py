"""MLflow: a run per model with its folds as children. It is given no id, file name or text."""

import logging
import os
import sqlite3
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from mci_assets.core.errors import InputError
from mci_assets.core.files import write_bytes
from mci_assets.core.storage_errors import storage_errors_named

T = TypeVar("T")

KEY_TAG = "mci.key"
CURRENT_TAG, MODEL_TAG = "current", "model_path"
PORT_VARIABLE = "MCI_MLFLOW_PORT"
DEFAULT_PORT = 5000
RUNS_VIEW = "workflowType=machine_learning"
MOST_RUNS = 50_000


@dataclass(frozen=True)
class Record:
    name: str
    metrics: Mapping[str, float | None]
    params: Mapping[str, object] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    curves: Mapping[str, Sequence[float]] = field(default_factory=dict)
    children: Sequence["Record"] = ()


def chosen_tracking_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def tracking_uri(folder: Path) -> str:
    return chosen_tracking_uri() or f"sqlite:///{(folder / 'mlflow.db').as_posix()}"


def outside_server() -> str | None:
    """Give the address of the user's own MLflow server, without the password that it may hold."""
    parts = urlsplit(chosen_tracking_uri() or "")
    host = parts.netloc.rpartition("@")[2]
    return f"{parts.scheme}://{host}{parts.path.rstrip('/')}" if parts.scheme in ("http", "https") else None


def server_address() -> str:
    return outside_server() or f"http://127.0.0.1:{os.environ.get(PORT_VARIABLE, DEFAULT_PORT)}"


def at_this_server(link: str) -> str:
    """Move a link into the study's own MLflow to the port that now serves it."""
    is_own = link.startswith("http://127.0.0.1:") and not outside_server()
    return f"{server_address()}/#{link.partition('#')[2]}" if is_own else link


def has_runs(folder: Path) -> bool:
    return bool(chosen_tracking_uri()) or (folder / "mlflow.db").exists()


def theme_of(tags: Mapping[str, str]) -> tuple[str, str]:
    return tags["task"], tags["theme"].casefold()


@cache
def _empty_database() -> bytes:
    """Have MLflow make a database in memory. On a disk, its migrations wait for a thousand writes."""
    from mlflow import MlflowClient

    name = "file:mci-empty-mlflow?mode=memory&cache=shared"
    with closing(sqlite3.connect(name, uri=True)) as memory, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*mode=memory")  # Either kind of pool serves.
        MlflowClient(f"sqlite:///{name}&uri=true").search_experiments()
        return memory.serialize()


class Tracker:
    """A study's experiment. Make it under the study's lock, or two writers may both make the database."""

    def __init__(self, folder: Path, experiment: str) -> None:
        from mlflow import MlflowClient

        for chatty in ("mlflow", "alembic"):
            logging.getLogger(chatty).setLevel(logging.WARNING)
        if not has_runs(folder):
            write_bytes(folder / "mlflow.db", _empty_database())
        self._client = MlflowClient(tracking_uri(folder))
        found = self._client.get_experiment_by_name(experiment)
        if found and found.lifecycle_stage == "deleted":
            self._client.restore_experiment(found.experiment_id)
        artifacts = None if outside_server() else (folder / "mlflow-artifacts").as_uri()
        self._experiment = (
            found.experiment_id if found else self._client.create_experiment(experiment, artifacts)
        )

    @property
    def runs_page(self) -> str:
        """The end of the experiment's address. Without the query, MLflow opens an empty page of traces."""
        return f"#/experiments/{self._experiment}/runs?{RUNS_VIEW}"

    def link_to(self, run: str) -> str:
        return f"{server_address()}/#/experiments/{self._experiment}/runs/{run}?{RUNS_VIEW}"

    def log_current(self, records: Mapping[str, Record], primary: str, model: str) -> str:
        """Log a theme's records, by key, as its only current ones, and link to the primary one."""
        runs = {key: self.log_once(key, record) for key, record in records.items()}
        self.retire(lambda old: theme_of(old) == theme_of(records[primary].tags))
        for run in runs.values():
            self._client.set_tag(run, CURRENT_TAG, "true")
        self._client.set_tag(runs[primary], MODEL_TAG, model)
        return self.link_to(runs[primary])

    def retire(self, is_outdated: Callable[[Mapping[str, str]], bool]) -> None:
        """Unmark the runs with these tags, whose model's folder holds another model by now, or none."""
        for marked in (f"tags.{MODEL_TAG} LIKE '%'", f"tags.{CURRENT_TAG} = 'true'"):
            for run in self._client.search_runs([self._experiment], marked, max_results=MOST_RUNS):
                if KEY_TAG in run.data.tags and is_outdated(run.data.tags):
                    self._client.set_tag(run.info.run_id, CURRENT_TAG, "false")
                    if MODEL_TAG in run.data.tags:
                        self._client.delete_tag(run.info.run_id, MODEL_TAG)

    def count_other_settings(self, task: str, theme: str, settings: Mapping[str, object]) -> int:
        """Count the other sets of settings under which a theme was ever evaluated, deleted runs included."""
        from mlflow.entities import ViewType

        query = f"tags.task = '{task}' AND params.model LIKE '%'"
        runs = self._client.search_runs([self._experiment], query, ViewType.ALL, max_results=MOST_RUNS)
        # A setting that only one release has makes no difference by itself.
        differences = {
            frozenset(
                (name, old) for name, old in run.data.params.items() if str(settings.get(name, old)) != old
            )
            for run in runs
            if KEY_TAG in run.data.tags and theme_of(run.data.tags) == (task, theme.casefold())
        }
        return len(differences - {frozenset()})

    def log_once(self, key: str, record: Record) -> str:
        """Log a record unless one with this key is there, and give its id."""
        runs = self._client.search_runs([self._experiment], f"tags.`{KEY_TAG}` = '{key}'")
        finished = [
            r for r in runs if r.info.status == "FINISHED" and "mlflow.parentRunId" not in r.data.tags
        ]
        if not finished:
            for interrupted in runs:
                self._client.delete_run(interrupted.info.run_id)
        return str(finished[0].info.run_id) if finished else self._log(record, {KEY_TAG: key})

    def _log(self, record: Record, inherited: Mapping[str, str]) -> str:
        from mlflow.entities import Metric, Param

        tags = {**inherited, **record.tags}
        run = self._client.create_run(self._experiment, run_name=record.name, tags=tags).info.run_id
        now = int(time.time() * 1000)
        series = {name: [value] for name, value in record.metrics.items() if value is not None}
        self._client.log_batch(
            run,
            metrics=[
                Metric(name, value, now, step)
                for name, values in {**series, **record.curves}.items()
                for step, value in enumerate(values)
            ],
            params=[Param(name, str(value)) for name, value in record.params.items()],
        )
        for child in record.children:
            self._log(child, tags | {"mlflow.parentRunId": run})
        self._client.set_terminated(run)
        return str(run)


def with_tracker(folder: Path, experiment: str, job: Callable[[Tracker], T]) -> T:
    from mlflow.exceptions import MlflowException

    try:
        with storage_errors_named(folder):  # An error's causes would not reach another process.
            return job(Tracker(folder, experiment))
    except MlflowException as error:
        if not (server := outside_server()):
            raise
        raise InputError(  # MLflow's own words hold the address with its password.
            f"The MLflow server at {server} did not answer, or refused the run ({error.error_code}). "
            "Finished work is kept: correct MLFLOW_TRACKING_URI, or unset it, and run again."
        ) from None
