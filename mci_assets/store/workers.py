"""Where calls run: local processes by default, or a Dask cluster."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import BrokenExecutor
from itertools import chain, starmap
from pathlib import Path
from typing import Any

from mci_assets.core.errors import InputError
from mci_assets.core.hardware import Hardware
from mci_assets.core.progress import notify, with_progress
from mci_assets.store.assistant import share
from mci_assets.store.processes import start_worker
from mci_assets.store.settings import ComputeSettings

MEMORY_PER_WORKER = 3 * 2**30
# Libraries and a long recording, or on a card its runtime and working space.
MEMORY_BESIDE_MODEL = 3 * 2**29
IDLE_WORKER_LIFE_S = 600
ATTEMPTS = 3
RETRY_AFTER_S = 1.0

Job = tuple[Any, ...]


def worker_count(wanted: int | None, model_bytes: int = 0, card_bytes: int | None = None) -> int:
    """Use every core that the machine's memory and the card's allow, unless the user chose a number."""
    import joblib
    import psutil

    needed = model_bytes + MEMORY_BESIDE_MODEL
    limits = [joblib.cpu_count(), psutil.virtual_memory().total // max(needed, MEMORY_PER_WORKER)]
    if card_bytes:
        limits.append(card_bytes // needed)
    return wanted or max(1, min(limits))


def run_parallel(
    function: Callable[..., None],
    jobs: Sequence[Job],
    label: str,
    compute: ComputeSettings,
    here: bool,
    folder: Path,
    model_bytes: int = 0,
    brief: bool = False,
) -> None:
    """Call a function on each job, with progress on stderr. A finished job must be cheap to call again.

    A worker that dies, or a file system that falters, gets further attempts.
    `folder` is a private one that every worker can read. `model_bytes` is what each worker's network takes.
    `brief` jobs are shared with the run's assistant, unless the user chose the workers.
    """
    if model_bytes and not compute.cluster:
        hardware = Hardware(compute.device)
        notify(f"Networks run on {hardware.describe()}.")
        compute = compute.model_copy(
            update={"workers": worker_count(compute.workers, model_bytes, hardware.card_bytes())}
        )
    is_shared = brief and not (here or compute.workers or compute.cluster)
    for attempt in range(1, ATTEMPTS + 1):
        try:
            left = deque(jobs)
            ended = chain(
                share(function, left) if is_shared else (), _finish(function, left, compute, here, folder)
            )
            list(with_progress(ended, label, len(jobs)))
            return
        except (OSError, BrokenExecutor) as fault:
            if attempt < ATTEMPTS:
                time.sleep(RETRY_AFTER_S)
            elif isinstance(fault, BrokenExecutor):
                raise InputError(
                    f"A worker died {ATTEMPTS} times in {label}, most likely for lack of memory. "
                    "Finished work is kept. Set `compute.workers: 1` in params.yaml and run again."
                ) from fault
            else:
                raise


def release_cluster() -> None:
    if cluster := sys.modules.get("mci_assets.store.cluster"):
        cluster.disconnect()


def _finish(
    function: Callable[..., None], jobs: Sequence[Job], compute: ComputeSettings, here: bool, folder: Path
) -> Iterable[None]:
    if here or not jobs:
        yield from starmap(function, jobs)
    elif compute.cluster:
        from mci_assets.store.cluster import finish_on_cluster

        yield from finish_on_cluster(function, jobs, compute, folder)
    else:
        yield from _finish_in_workers(function, jobs, compute)


def _finish_in_workers(
    function: Callable[..., None], jobs: Sequence[Job], compute: ComputeSettings
) -> Iterable[None]:
    import joblib

    # The processes outlive this batch, so each loads a model once.
    pool = joblib.Parallel(
        n_jobs=worker_count(compute.workers),
        return_as="generator_unordered",
        idle_worker_timeout=IDLE_WORKER_LIFE_S,
        max_nbytes=None,  # Memory-mapping would copy patient data to a shared temporary folder.
        initializer=start_worker,
    )
    finished: Iterable[None] = pool(joblib.delayed(function)(*job) for job in jobs)
    return finished
