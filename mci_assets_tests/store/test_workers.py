"""Workers that die, disks that fill, and Dask."""

import os
import re
import signal
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from mci_assets.core.errors import InputError
from mci_assets.store import workers
from mci_assets.store.locking import exclusive
from mci_assets.store.runner import Runner
from mci_assets.store.settings import ComputeSettings
from mci_assets.store.steps import OUTPUT, Step
from mci_assets_tests.store.jobs import die, falter, hoard, process_id, save_weights, scheduler_addresses
from mci_assets_tests.studies import change_params, make_study
from samples import faults


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(workers, "RETRY_AFTER_S", 0)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


def values(runner, function, arguments):
    step = Step(function.__name__, function)
    return [stored.value for stored in runner.require("asset", [step(*each) for each in arguments])]


def test_a_batch_runs_in_other_processes_and_a_lone_call_in_this_one(tmp_path):
    assert os.getpid() not in values(Runner(tmp_path, workers=2), process_id, [[1], [2]])
    assert values(Runner(tmp_path, workers=2), process_id, [[1], [3]])[1] == os.getpid()


def test_a_worker_that_has_loaded_a_large_model_is_kept(tmp_path):
    assert len(set(values(Runner(tmp_path, workers=2), hoard, [[n] for n in range(8)]))) <= 2


@pytest.mark.parametrize("fault", [die, falter])
def test_a_passing_fault_is_retried(tmp_path, fault):
    assert values(
        Runner(tmp_path, workers=2), fault, [[str(tmp_path / "a"), 1], [str(tmp_path / "b"), 0]]
    ) == [1, 0]


def test_a_worker_that_always_dies_is_named_with_a_remedy(tmp_path):
    with pytest.raises(InputError, match=r"compute\.workers"):
        values(Runner(tmp_path, workers=2), die, [[str(tmp_path / "a"), 99], [str(tmp_path / "b"), 0]])


def test_calls_spread_over_dask_workers(tmp_path):
    with faults.dask_cluster() as (address, processes), exclusive(tmp_path):
        ran_in = values(
            Runner(tmp_path, ComputeSettings(cluster=address)), process_id, [[n] for n in range(6)]
        )
    assert set(ran_in) <= {process.pid for process in processes}


def stand_in(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    """Slurm itself is not run: this `sbatch` starts the job's script on this machine."""
    stand_in(tmp_path, "sbatch", 'bash -c "$(cat "$1")" >/dev/null 2>&1 &\necho "Submitted batch job $!"')
    stand_in(tmp_path, "scancel", "true")
    stand_in(tmp_path, "squeue", "true")
    monkeypatch.setattr("mci_assets.store.cluster.WATCH_EVERY_S", 0.1)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    local = {"scheduler_options": {"host": "127.0.0.1"}, "worker_extra_args": ["--host", "127.0.0.1"]}
    return ComputeSettings(
        cluster="slurm", workers=1, slurm=local | {"python": sys.executable, "nanny": False}
    )


def failure_on(folder, compute):
    with pytest.raises(InputError) as raised, exclusive(folder):
        values(Runner(folder, compute), process_id, [[1]])
    return str(raised.value)


def test_a_refused_slurm_job_stops_the_run_with_the_reason(tmp_path, slurm):
    stand_in(tmp_path, "sbatch", "echo 'sbatch: error: invalid partition specified: shrot' >&2; exit 1")
    assert "invalid partition specified: shrot" in failure_on(tmp_path, slurm)


def test_a_slurm_job_that_brings_no_worker_has_its_log_quoted_and_erased(tmp_path, slurm, monkeypatch):
    monkeypatch.setattr("mci_assets.store.slurm.WORKER_WITHIN_S", 1)
    log = """$(sed -n 's/^#SBATCH -e //p' "$1")"""
    stand_in(tmp_path, "sbatch", f'echo "python: not found" > "{log}"; echo "Submitted batch job 7"')
    assert "python: not found" in failure_on(tmp_path, slurm)
    assert not list(tmp_path.rglob("*.err"))


def test_queued_slurm_jobs_are_awaited_only_while_they_could_start(tmp_path, slurm, monkeypatch):
    monkeypatch.setattr("mci_assets.store.slurm.WORKER_WITHIN_S", 0.5)
    stand_in(tmp_path, "sbatch", 'echo "Submitted batch job 7"')
    asked = f"echo >> {tmp_path}/asked; [ $(wc -l < {tmp_path}/asked) -gt 10 ]"
    stand_in(tmp_path, "squeue", f"{asked} && echo PartitionTimeLimit || echo Priority")
    assert "holds the jobs for PartitionTimeLimit" in failure_on(tmp_path, slurm)


def test_a_slurm_job_of_eight_cores_has_eight_workers_of_one_thread(tmp_path, slurm):
    stand_in(tmp_path, "sbatch", f'cp "$1" {tmp_path}/job; exit 1')
    failure_on(tmp_path, slurm.model_copy(update={"slurm": slurm.slurm | {"cores": 8}}))
    assert {"--nthreads 1", "--nworkers 8"} <= set(re.findall(r"--\w+ \d+", (tmp_path / "job").read_text()))


@pytest.mark.slow
def test_a_slurm_worker_that_fills_its_memory_is_not_paused(tmp_path, slurm):
    small = slurm.model_copy(update={"slurm": slurm.slurm | {"memory": "300MB"}})
    with exclusive(tmp_path):
        assert len(set(values(Runner(tmp_path, small), hoard, [[n] for n in range(4)]))) == 1


@pytest.mark.slow
def test_work_goes_on_in_new_slurm_jobs_when_the_first_have_ended(tmp_path, slurm, monkeypatch):
    with exclusive(tmp_path):
        (first,) = values(Runner(tmp_path, slurm), process_id, [[1]])
        os.kill(first, signal.SIGKILL)
        monkeypatch.setattr("mci_assets.store.slurm.WORKER_WITHIN_S", 10)
        assert values(Runner(tmp_path, slurm), process_id, [[2]]) != [first]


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


@pytest.mark.slow
def test_kills_twin_runs_and_a_lost_dask_worker_change_no_result(tmp_path):
    change_params(make_study(tmp_path), compute={"workers": 2})
    trials = list(faults.run_trials(tmp_path, list(faults.TRIALS)))
    assert [same for _, _, same in trials] == [True] * 3
    assert "; 0 of" in trials[0][1]


def test_stored_weights_are_as_readable_to_a_group_as_other_files(tmp_path):
    (stored,) = Runner(tmp_path).require("asset", [Step("save", save_weights)(folder=OUTPUT)])
    assert len({file.stat().st_mode for file in stored.folder.iterdir()}) == 1
