"""Dask workers as Slurm jobs, and noticing when none of them will come."""

import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

import dask.config
from dask_jobqueue.slurm import SLURMCluster, SLURMJob
from distributed import Scheduler, SchedulerPlugin
from distributed.deploy.spec import ProcessInterface

from mci_assets.core.errors import InputError
from mci_assets.core.progress import notify
from mci_assets.store.settings import SLURM_LOGS, ComputeSettings

JOBS = 10
GB_PER_CORE = 4
DEFAULTS: dict[str, Any] = {"cores": 1, "walltime": "08:00:00", "job_name": "mci"}
WORKER_WITHIN_S = 300
SQUEUE_WITHIN_S = 60
# Reasons for which a job stays in the queue for good: it asks for more than any one job may have.
NEVER_STARTS = re.compile(r"Partition(Time|Node)Limit|PartitionConfig|PerJob|PerNode|Invalid|NotAllowed")
WAITING = {"PENDING", "CONFIGURING"}


class _JobsWithWorkers(SchedulerPlugin):
    """Which jobs have brought a worker. A worker's name starts with its job's id."""

    def __init__(self) -> None:
        self.present: dict[str, str] = {}
        self.ever: set[str] = set()

    def add_worker(self, scheduler: Scheduler, worker: str) -> None:
        self.present[worker] = str(scheduler.workers[worker].name).partition("-")[0]
        self.ever.add(self.present[worker])

    def remove_worker(self, scheduler: Scheduler, worker: str, **_: Any) -> None:
        self.present.pop(worker, None)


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
        self._logs, self._jobs = folder / SLURM_LOGS, compute.workers or JOBS
        shutil.rmtree(self._logs, ignore_errors=True)
        # The scheduler's own pages, with its logs, ask for no certificate.
        with dask.config.set({"distributed.scheduler.http.routes": []}):
            self.cluster = SLURMCluster(**_options(compute.slurm, folder, self._logs))
        self._with_workers, self._waiting_since = _JobsWithWorkers(), time.monotonic()
        self.cluster.scheduler.add_plugin(self._with_workers)
        self.cluster.scale(jobs=self._jobs)

    def watch(self) -> None:
        """Replace the jobs that worked and have ended, and raise `InputError` once waiting is of no use."""
        jobs = dict(self.cluster.workers)
        if refusals := [job.refusal for job in jobs.values() if job.refusal]:
            if len(refusals) == self._jobs:
                raise InputError(
                    f"Slurm refused the job ({refusals[0]}). See `compute.slurm` in params.yaml."
                )
            notify(f"Slurm refused some of the jobs ({refusals[0]}). The others do the work.")
        working = set(self._with_workers.present.values())
        idle = {job.job_id: name for name, job in jobs.items() if job.job_id and job.job_id not in working}
        queue = _queue(list(idle))
        # Dask would miss a job of several cores. One that never worked is not repeated: it would fail again.
        spent = (idle.keys() - queue.keys()) & self._with_workers.ever
        for job_id in spent:
            notify(f"Slurm's job {job_id} has ended, so another takes its place.")
            self.cluster.sync(self.cluster.workers.pop(idle[job_id]).close)
            self.cluster.scale(jobs=self._jobs)
        if working or spent or len(jobs) < self._jobs:
            self._waiting_since = time.monotonic()
        else:
            self._stop_if_none_will_start(queue)

    def _stop_if_none_will_start(self, queue: dict[str, str | None]) -> None:
        if reasons := sorted({reason for reason in queue.values() if reason}):
            notify(f"The jobs wait in Slurm's queue ({', '.join(reasons)}).")
        if not all(map(NEVER_STARTS.search, reasons)):
            self._waiting_since = time.monotonic()
        if not queue or time.monotonic() - self._waiting_since > WORKER_WITHIN_S:
            cause = f"Slurm holds the jobs for {', '.join(reasons)}" if reasons else self._log_end()
            when = f"within {WORKER_WITHIN_S / 60:.0f} minutes" if queue else "before it ended"
            raise InputError(
                f"No Slurm job brought a worker {when}. {cause}. Finished work is kept. See `compute.slurm` "
                "in params.yaml, and check that the nodes can read the study and reach this machine."
            )

    def close(self) -> None:
        """End the jobs. Their logs go too, since an error in them may name a participant's file."""
        self.cluster.close()
        shutil.rmtree(self._logs, ignore_errors=True)

    def _log_end(self) -> str:
        logs = Path(self.cluster.new_spec["options"]["log_directory"] or ".")
        ours = (log for job in self.cluster.workers.values() for log in logs.glob(f"*-{job.job_id}.err"))
        for log in ours:
            if lines := log.read_bytes().decode(errors="replace").strip().splitlines():
                return f"A job's log ends with: {' | '.join(lines[-3:])}"
        return f"There is no log in {logs}"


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
        *("--name", "$SLURM_JOB_ID"),
        *("--dashboard-address", "127.0.0.1:0"),
        # Dask pauses a worker near its limit until memory is freed, and a model never is. Slurm's stays.
        *("--memory-limit", "0"),
        *options.get("worker_extra_args", []),
    ]
    return options


def _queue(job_ids: list[str]) -> dict[str, str | None]:
    """Give the jobs that have not ended, each with its reason if it waits. If Slurm is silent, none has."""
    if not job_ids:
        return {}
    command = ["squeue", "--noheader", "--format=%i|%T|%r", f"--jobs={','.join(job_ids)}"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=SQUEUE_WITHIN_S)
    except (OSError, subprocess.TimeoutExpired):
        return dict.fromkeys(job_ids)
    # Asked about one job that ended minutes ago, Slurm answers with an error.
    if answer.returncode and "Invalid job id" not in answer.stderr:
        return dict.fromkeys(job_ids)
    rows = re.findall(r"^(\d+)\|(\w+)\|(.*)", answer.stdout, re.MULTILINE)
    return {job_id: reason if state in WAITING else None for job_id, state, reason in rows}
