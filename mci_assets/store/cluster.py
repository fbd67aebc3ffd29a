"""Running calls on Dask. Its workers must see the study at the same path, and have the same mci-assets."""

import json
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any

from mci_assets.core.errors import InputError
from mci_assets.store.code_version import code_version
from mci_assets.store.settings import ComputeSettings

try:
    import dask.config
    import distributed
except ModuleNotFoundError as error:
    raise InputError("`compute.cluster` needs Dask. Install mci-assets with its extra `cluster`.") from error

SLURM_JOBS = 10
SLURM_DEFAULTS = {"cores": 1, "memory": "4GB", "walltime": "08:00:00", "job_name": "mci"}
CONNECT_WITHIN_S = 20

_connections = ExitStack()


def finish_on_cluster(
    function: Callable[..., None], jobs: Sequence[tuple[Any, ...]], compute: ComputeSettings, folder: Path
) -> Iterator[None]:
    """Yield as each job ends. Dask itself hands a lost worker's jobs to the others."""
    client = _client(compute.model_dump_json(include={"cluster", "workers", "slurm"}), folder)
    # Bound into a partial, so that Dask neither looks into the arguments nor names a task after them.
    work = [partial(_run_same_code, code_version(), function, *job) for job in jobs]
    futures = [client.submit(one, key=f"mci-{uuid.uuid4().hex}") for one in work]
    try:
        for future in distributed.as_completed(futures, loop=client.loop):
            yield future.result()
    except distributed.KilledWorker as error:
        raise BrokenExecutor from error
    finally:
        client.cancel(futures)


def _run_same_code(version: str, function: Callable[..., None], *arguments: object) -> None:
    if code_version() != version:
        raise InputError(
            f"A Dask worker has mci-assets {code_version()}, not {version}. Restart the workers."
        )
    function(*arguments)


def disconnect() -> None:
    """Let go of the cluster, which ends any Slurm jobs."""
    _client.cache_clear()
    _connections.close()


@cache
def _client(settings: str, folder: Path) -> Any:
    compute = ComputeSettings(**json.loads(settings))
    try:
        cluster = _start_slurm(compute, folder) if compute.cluster == "slurm" else compute.cluster
        client = distributed.Client(cluster, timeout=CONNECT_WITHIN_S, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"params.yaml: `compute.cluster` is {compute.cluster}, which failed: {error}"
        ) from error
    _connections.callback(client.close)
    return client


def _start_slurm(compute: ComputeSettings, folder: Path) -> Any:
    from dask_jobqueue.slurm import SLURMCluster

    if not shutil.which("sbatch"):
        raise FileNotFoundError("this machine has no `sbatch`")
    # A scheduler runs any code that it is sent, so it talks only to holders of this run's certificate.
    certificates = {"security": True, "shared_temp_directory": str(folder.resolve())}
    options: dict[str, Any] = SLURM_DEFAULTS | certificates | compute.slurm
    # The dashboards would otherwise listen on every interface.
    private = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options["scheduler_options"] = private | options.get("scheduler_options", {})
    options["worker_extra_args"] = [
        "--dashboard-address",
        "127.0.0.1:0",
        *options.get("worker_extra_args", []),
    ]
    # The scheduler's own pages, with its logs, ask for no certificate.
    with dask.config.set({"distributed.scheduler.http.routes": []}):
        cluster = _connections.enter_context(SLURMCluster(**options))
    # Unlike a fixed number of jobs, this replaces those that reach their time limit.
    cluster.adapt(minimum_jobs=compute.workers or SLURM_JOBS, maximum_jobs=compute.workers or SLURM_JOBS)
    return cluster
