"""Workers that die, disks that fill, and Dask."""

import os
from pathlib import Path

import pytest

from mci_assets.core.errors import InputError
from mci_assets.store import workers
from mci_assets.store.locking import exclusive
from mci_assets.store.runner import Runner
from mci_assets.store.settings import ComputeSettings
from mci_assets.store.steps import OUTPUT, Step
from mci_assets_tests.store.jobs import die, falter, hoard, process_id, save_weights, values
from mci_assets_tests.studies import change_params, make_study
from samples import faults


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(workers, "RETRY_AFTER_S", 0)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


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


@pytest.mark.slow
def test_kills_twin_runs_and_a_lost_dask_worker_change_no_result(tmp_path):
    change_params(make_study(tmp_path), compute={"workers": 2})
    trials = list(faults.run_trials(tmp_path, list(faults.TRIALS)))
    assert [same for _, _, same in trials] == [True] * 3
    assert "; 0 of" in trials[0][1]


def test_stored_weights_are_as_readable_to_a_group_as_other_files(tmp_path):
    (stored,) = Runner(tmp_path).require("asset", [Step("save", save_weights)(folder=OUTPUT)])
    assert len({file.stat().st_mode for file in stored.folder.iterdir()}) == 1
