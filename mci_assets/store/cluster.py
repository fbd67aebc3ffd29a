"""Running calls on Dask. Its workers must see the study at the same path, and have the same mci-assets."""

import json
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from mci_assets.core.errors import InputError
from mci_assets.core.progress import notify
from mci_assets.store.code_version import code_version
from mci_assets.store.settings import ComputeSettings

try:
    import distributed

    from mci_assets.store.slurm import Slurm
except ModuleNotFoundError as error:
    raise InputError("`compute.cluster` needs Dask. Install mci-assets with its extra `cluster`.") from error

CONNECT_WITHIN_S = 20
WATCH_EVERY_S = 15.0

_connections = ExitStack()


def finish_on_cluster(
    function: Callable[..., None], jobs: Sequence[tuple[Any, ...]], compute: ComputeSettings, folder: Path
) -> Iterator[None]:
    """Yield as each job ends. Dask itself hands a lost worker's jobs to the others."""
    client, slurm = _connect(compute.model_dump_json(include={"cluster", "workers", "slurm"}), folder)
    # Bound into a partial, so that Dask neither looks into the arguments nor names a task after them.
    work = [partial(_run_same_code, code_version(), function, *job) for job in jobs]
    futures = [client.submit(one, key=f"mci-{uuid.uuid4().hex}") for one in work]
    try:
        for future in _as_completed(futures, client, slurm):
            yield future.result()
    except distributed.KilledWorker as error:
        if slurm:  # Dask has already tried it in several jobs.
            raise InputError(
                "Slurm ended one job after another in the same piece of work, most likely for lack of time "
                "or memory. Finished work is kept. Raise `walltime` or `memory` in `compute.slurm`."
            ) from error
        raise BrokenExecutor from error
    finally:
        client.cancel(futures)


def _as_completed(futures: list[Any], client: Any, slurm: Slurm | None) -> Iterator[Any]:
    """Unlike Dask's own, look after the workers while waiting."""
    done = SimpleQueue[Any]()
    for future in futures:
        future.add_done_callback(done.put)
    count, watched_at = len(futures), time.monotonic()
    while count:
        with suppress(Empty):
            yield done.get(timeout=WATCH_EVERY_S)
            count -= 1
        if time.monotonic() - watched_at >= WATCH_EVERY_S:
            watched_at = time.monotonic()
            if slurm:
                slurm.watch()
            elif not client.nthreads():
                notify("Dask's scheduler has no workers. Waiting for one.")


def _run_same_code(version: str, function: Callable[..., None], *arguments: object) -> None:
    if code_version() != version:
        raise InputError(
            f"A Dask worker has mci-assets {code_version()}, not {version}. Restart the workers."
        )
    function(*arguments)


def disconnect() -> None:
    """Let go of the cluster, which ends any Slurm jobs."""
    _connect.cache_clear()
    _connections.close()


@cache
def _connect(settings: str, folder: Path) -> tuple[Any, Slurm | None]:
    compute = ComputeSettings(**json.loads(settings))
    try:
        if slurm := Slurm(compute, folder) if compute.cluster == "slurm" else None:
            _connections.callback(slurm.close)
        cluster = slurm.cluster if slurm else compute.cluster
        client = distributed.Client(cluster, timeout=CONNECT_WITHIN_S, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"params.yaml: `compute.cluster` is {compute.cluster}, which failed: {error}"
        ) from error
    _connections.callback(client.close)
    return client, slurm
