"""Dask workers as Slurm jobs, and noticing when none of them will come."""

import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

import dask.config
from dask_jobqueue.slurm import SLURMCluster, SLURMJob
from distributed.deploy.spec import ProcessInterface

from mci_assets.core.errors import InputError
from mci_assets.core.progress import notify
from mci_assets.store.settings import ComputeSettings

JOBS = 10
GB_PER_CORE = 4
DEFAULTS: dict[str, Any] = {"cores": 1, "walltime": "08:00:00", "job_name": "mci"}
WORKER_WITHIN_S = 300
SQUEUE_WITHIN_S = 60
# Reasons for which a job stays in the queue for good: it asks for more than any one job may have.
NEVER_STARTS = re.compile(r"Partition(Time|Node)Limit|PartitionConfig|PerJob|PerNode|Invalid|NotAllowed")


class NoWorkers(InputError):
    """No job has a worker, and none waits for its turn."""


class _Job(SLURMJob):
    refusal: str | None = None

    async def start(self) -> None:
        """Keep what `sbatch` said of a refused job. Dask would log it, and then wait for the job."""
        try:
            await super().start()  # type: ignore[no-untyped-call]
        except (RuntimeError, ValueError, OSError) as error:
            self.refusal = " ".join(str(error).rpartition("stderr:")[2].split()) or "it gave no reason"
            await ProcessInterface.start(self)

    async def close(self) -> None:
        """Mark the job as closed. dask-jobqueue does not, and Dask asserts it of any job still in memory."""
        await super().close()  # type: ignore[no-untyped-call]
        await ProcessInterface.close(self)


class Slurm:
    """A scheduler on this machine, and the jobs that work for it."""

    cluster: Any

    def __init__(self, compute: ComputeSettings, folder: Path) -> None:
        if not shutil.which("sbatch"):
            raise FileNotFoundError("this machine has no `sbatch`")
        if re.search(r"\s", str(folder := folder.resolve())):  # dask-jobqueue quotes no path in its scripts.
            raise ValueError("the study's path has a space in it")
        self._logs, self._jobs = folder / "slurm-logs", compute.workers or JOBS
        shutil.rmtree(self._logs, ignore_errors=True)
        # The scheduler's own pages, with its logs, ask for no certificate.
        with dask.config.set({"distributed.scheduler.http.routes": []}):
            self.cluster = SLURMCluster(**_options(compute.slurm, folder, self._logs))
        self.has_worked = False
        self._hopeful_at = time.monotonic()
        self._submit()

    def note_progress(self) -> None:
        self.has_worked, self._hopeful_at = True, time.monotonic()

    def watch(self, has_workers: bool) -> None:
        """Submit jobs where there are too few, and raise `NoWorkers` once waiting is of no use."""
        self._submit()
        jobs = list(self.cluster.workers.values())
        if refusals := [job.refusal for job in jobs if job.refusal]:
            if len(refusals) == self._jobs:
                raise NoWorkers(f"Slurm refused the job ({refusals[0]}). See `compute.slurm` in params.yaml.")
            notify(f"Slurm refused some of the jobs ({refusals[0]}). The others do the work.")
        reasons = set() if has_workers else _reasons_queued([job.job_id for job in jobs if job.job_id])
        if has_workers or not all(map(NEVER_STARTS.search, reasons)):
            self._hopeful_at = time.monotonic()
        if reasons:
            notify(f"The jobs wait in Slurm's queue ({', '.join(sorted(reasons))}).")
        if time.monotonic() - self._hopeful_at > WORKER_WITHIN_S:
            cause = f"Slurm holds the jobs for {', '.join(sorted(reasons))}" if reasons else self._log_end()
            raise NoWorkers(
                f"No Slurm job brought a worker within {WORKER_WITHIN_S / 60:.0f} minutes. {cause}. "
                "Finished work is kept. See `compute.slurm` in params.yaml, and check that the nodes "
                "can read the study and reach this machine."
            )

    def close(self) -> None:
        """End the jobs. Their logs go too, since an error in them may name a participant's file."""
        self.cluster.close()
        shutil.rmtree(self._logs, ignore_errors=True)

    def _submit(self) -> None:
        """Dask's `adapt` would not replace a lost job while the number wanted stays the same."""
        self.cluster.scale(jobs=self._jobs)

    def _log_end(self) -> str:
        for log in sorted(self._logs.glob("*.err"), reverse=True):
            if lines := log.read_bytes().decode(errors="replace").strip().splitlines():
                return f"A job's log ends with: {' | '.join(lines[-3:])}"
        return f"There is no log in {self._logs}"


def _options(chosen: dict[str, Any], folder: Path, logs: Path) -> dict[str, Any]:
    """Give the arguments of SLURMCluster: the user's, over ours."""
    cores = int((DEFAULTS | chosen)["cores"])
    # A worker for each core, since a loaded model serves one thread at a time.
    sized = {"processes": cores, "memory": f"{GB_PER_CORE * cores}GB", "log_directory": str(logs)}
    # A scheduler runs any code that it is sent, so it talks only to holders of this run's certificate.
    certificates = {"security": True, "shared_temp_directory": str(folder)}
    options: dict[str, Any] = DEFAULTS | sized | certificates | chosen | {"job_cls": _Job}
    # The dashboards would otherwise listen on every interface.
    private = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options["scheduler_options"] = private | options.get("scheduler_options", {})
    options["worker_extra_args"] = [
        *("--dashboard-address", "127.0.0.1:0"),
        # Dask pauses a worker near its limit until memory is freed, and a model never is. Slurm's stays.
        *("--memory-limit", "0"),
        *options.get("worker_extra_args", []),
    ]
    return options


def _reasons_queued(job_ids: list[str]) -> set[str]:
    """Ask why these jobs have not started. There are no reasons if all have, or if Slurm does not answer."""
    if not job_ids:
        return set()
    command = ["squeue", "--noheader", "--states=PENDING,CONFIGURING", "--format=%r"]
    try:
        answer = subprocess.run(
            [*command, f"--jobs={','.join(job_ids)}"], capture_output=True, text=True, timeout=SQUEUE_WITHIN_S
        )
    except (OSError, subprocess.TimeoutExpired):
        return set()
    return set(answer.stdout.splitlines())
