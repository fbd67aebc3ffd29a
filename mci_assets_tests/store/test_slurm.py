"""Slurm: through stand-ins for its commands, and for real on a machine that is a whole cluster."""

import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from mci_assets.core.errors import InputError
from mci_assets.store.locking import exclusive
from mci_assets.store.runner import Runner
from mci_assets.store.settings import ComputeSettings
from mci_assets_tests.store.jobs import die, hoard, job_id, process_id, scheduler_addresses, values

LOCAL = {"scheduler_options": {"host": "127.0.0.1"}, "worker_extra_args": ["--host", "127.0.0.1"]}


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr("mci_assets.store.cluster.WATCH_EVERY_S", 0.1)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


def stand_in(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    """Slurm itself is not run: this `sbatch` starts the job's script on this machine."""
    job = f'SLURM_JOB_ID=$$ bash -c "$script"; rm {tmp_path}/$$.job'
    submit = f'script=$(cat "$1"); touch {tmp_path}/$$.job; ({job}) >/dev/null 2>&1 &'
    stand_in(tmp_path, "sbatch", f'{submit}\necho "Submitted batch job $$"')
    stand_in(tmp_path, "scancel", "true")
    stand_in(tmp_path, "squeue", f"ls {tmp_path} | sed -n 's/.job$/|RUNNING|None/p'")
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return ComputeSettings(cluster="slurm", workers=1, slurm=LOCAL | {"nanny": False})


def changed(compute, **options):
    return compute.model_copy(update={"slurm": compute.slurm | options})


def failure_on(folder, compute):
    with pytest.raises(InputError) as raised, exclusive(folder):
        values(Runner(folder, compute), process_id, [[1]])
    return str(raised.value)


def test_a_refused_slurm_job_stops_the_run_with_the_reason(tmp_path, slurm):
    stand_in(tmp_path, "sbatch", "echo 'sbatch: error: invalid partition specified: shrot' >&2; exit 1")
    assert "invalid partition specified: shrot" in failure_on(tmp_path, slurm)


def test_a_slurm_job_that_brings_no_worker_has_its_log_quoted_and_erased(tmp_path, slurm):
    log = """$(sed -n 's/%J/7/; s/^#SBATCH -e //p' "$1")"""
    stand_in(tmp_path, "sbatch", f'echo "python: not found" > "{log}"; echo "Submitted batch job 7"')
    assert "python: not found" in failure_on(tmp_path, slurm)
    assert not list(tmp_path.rglob("*.err"))


def test_queued_slurm_jobs_are_awaited_only_while_they_could_start(tmp_path, slurm, monkeypatch):
    monkeypatch.setattr("mci_assets.store.slurm.WORKER_WITHIN_S", 0.5)
    stand_in(tmp_path, "sbatch", 'echo "Submitted batch job 7"')
    asked = f"echo >> {tmp_path}/asked; [ $(wc -l < {tmp_path}/asked) -gt 10 ]"
    stand_in(
        tmp_path, "squeue", f"{asked} && echo '7|PENDING|PartitionTimeLimit' || echo '7|PENDING|Priority'"
    )
    assert "holds the jobs for PartitionTimeLimit" in failure_on(tmp_path, slurm)


def test_jobs_are_not_taken_for_ended_while_slurm_does_not_answer(tmp_path, slurm, monkeypatch):
    monkeypatch.setattr("mci_assets.store.slurm.WORKER_WITHIN_S", 0.5)
    stand_in(tmp_path, "sbatch", 'echo "Submitted batch job 7"')
    stand_in(tmp_path, "squeue", "echo 'Unable to contact slurm controller' >&2; exit 1")
    assert "brought a worker within" in failure_on(tmp_path, slurm)


def test_a_slurm_job_of_eight_cores_has_eight_workers_of_one_thread(tmp_path, slurm):
    stand_in(tmp_path, "sbatch", f'cp "$1" {tmp_path}/job; exit 1')
    failure_on(tmp_path, changed(slurm, cores=8))
    assert {"--nthreads 1", "--nworkers 8"} <= set(re.findall(r"--\w+ \d+", (tmp_path / "job").read_text()))


@pytest.mark.slow
def test_a_slurm_worker_that_fills_its_memory_is_not_paused(tmp_path, slurm):
    small = changed(slurm, memory="300MB")
    with exclusive(tmp_path):
        assert len(set(values(Runner(tmp_path, small), hoard, [[n] for n in range(4)]))) == 1


@pytest.mark.slow
def test_work_goes_on_in_a_new_slurm_job_when_the_first_has_ended(tmp_path, slurm):
    with exclusive(tmp_path):
        assert values(Runner(tmp_path, slurm), die, [[str(tmp_path / "deaths"), 1]]) == [1]


@pytest.mark.slow
def test_work_that_no_slurm_job_outlives_stops_the_run_with_a_remedy(tmp_path, slurm):
    with pytest.raises(InputError, match="`walltime` or `memory`"), exclusive(tmp_path):
        values(Runner(tmp_path, slurm), die, [[str(tmp_path / "deaths"), 99]])


@pytest.mark.slow
def test_slurm_jobs_are_submitted_and_do_the_work(tmp_path, slurm):
    with exclusive(tmp_path):
        assert os.getpid() not in values(Runner(tmp_path, slurm), process_id, [[1], [2]])


@pytest.mark.slow
def test_the_slurm_scheduler_serves_only_holders_of_its_private_certificate(tmp_path, slurm):
    import distributed

    with exclusive(tmp_path):
        ((address, pages),) = values(Runner(tmp_path, slurm), scheduler_addresses, [[1]])
        for protocol, security in (("tcp://", None), ("tls://", distributed.Security.temporary())):
            with pytest.raises((OSError, distributed.comm.core.FatalCommClosedError)):
                distributed.Client(address.replace("tls://", protocol), timeout=2, security=security)
        with closing(HTTPConnection("127.0.0.1", pages)) as connection:
            connection.request("GET", "/info/main/logs.html")
            assert connection.getresponse().status == 404
        keys = list(tmp_path.glob(".dask-jobqueue.*"))
        assert {key.stat().st_mode & 0o777 for key in keys} == {0o600}


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.split()


@pytest.fixture
def real_slurm():
    """Never a shared cluster, whose queue may take days."""
    is_set_up = Path(os.environ.get("SLURM_CONF", "/etc/slurm/slurm.conf")).exists() and shutil.which("sinfo")
    if not is_set_up or set(ask("sinfo", "--noheader", "--format=%n")) != {socket.gethostname()}:
        pytest.skip("This machine is not a Slurm cluster of one node")
    return ComputeSettings(cluster="slurm", workers=1, slurm=LOCAL | {"cores": 2, "memory": "1GB"})


@pytest.mark.slow
def test_real_slurm_replaces_a_cancelled_job_of_two_cores_and_ends_the_last(tmp_path, real_slurm):
    with exclusive(tmp_path):
        (first,) = values(Runner(tmp_path, real_slurm), job_id, [[1]])
        assert ask("squeue", "--noheader", "--format=%C %l", f"--jobs={first}") == ["2", "8:00:00"]
        ask("scancel", first)
        while ask("squeue", "--noheader", f"--jobs={first}"):
            time.sleep(0.5)
        (second,) = values(Runner(tmp_path, real_slurm), job_id, [[2]])
    assert second != first
    assert not ask("squeue", "--noheader", "--states=PENDING,RUNNING", f"--jobs={second}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mistake", "quoted"),
    [({"queue": "shrot"}, "invalid partition"), ({"python": "/no/python"}, "/no/python")],
)
def test_what_real_slurm_says_of_a_mistake_is_quoted(tmp_path, real_slurm, mistake, quoted):
    assert quoted in failure_on(tmp_path, changed(real_slurm, **mistake))
