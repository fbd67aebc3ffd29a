"""MLflow: a run per model with its folds as children. It is given no id, file name or text."""

import logging
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

KEY_TAG = "mci.key"
PORT_VARIABLE = "MCI_MLFLOW_PORT"
DEFAULT_PORT = 5000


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


class Tracker:
    """Create it under the study's lock: two first writers would both try to make the database."""

    def __init__(self, folder: Path, experiment: str) -> None:
        from mlflow import MlflowClient

        for chatty in ("mlflow", "alembic"):
            logging.getLogger(chatty).setLevel(logging.WARNING)
        self._client = MlflowClient(tracking_uri(folder))
        found = self._client.get_experiment_by_name(experiment)
        if found and found.lifecycle_stage == "deleted":
            self._client.restore_experiment(found.experiment_id)
        artifacts = (folder / "mlflow-artifacts").as_uri()
        self._experiment = (
            found.experiment_id if found else self._client.create_experiment(experiment, artifacts)
        )

    def log_once(self, key: str, record: Record) -> str:
        """Log a record unless one with this key is there, and give the address of its page."""
        runs = self._client.search_runs([self._experiment], f"tags.`{KEY_TAG}` = '{key}'")
        finished = [
            r for r in runs if r.info.status == "FINISHED" and "mlflow.parentRunId" not in r.data.tags
        ]
        if not finished:
            for interrupted in runs:
                self._client.delete_run(interrupted.info.run_id)
        run = finished[0].info.run_id if finished else self._log(record, {KEY_TAG: key})
        port = os.environ.get(PORT_VARIABLE, DEFAULT_PORT)
        return f"http://127.0.0.1:{port}/#/experiments/{self._experiment}/runs/{run}"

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
