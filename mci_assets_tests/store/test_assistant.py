"""The run's second process: what it does, and that it ends with the run."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from mci_assets.core.errors import InputError
from mci_assets.store import assistant
from mci_assets.store.assistant import assisting, hand_over
from mci_assets.store.runner import Runner
from mci_assets.store.steps import Step
from mci_assets.store.tracking import Record, with_tracker
from mci_assets_tests.studies import change_params, make_study


def process_of(number: int, log: str) -> int:
    """Job 0 waits until another has begun, so two processes have to take part."""
    with Path(log).open("a") as lines:
        lines.write(f"{number}\n")
    deadline = time.monotonic() + 60
    while Path(log).read_text() == "0\n" and time.monotonic() < deadline:
        time.sleep(0.01)
    return os.getpid()


def refuse(number: int) -> int:
    if number == 3:
        raise InputError("job 3 is wrong")
    return number


def brief(function):
    return Step("brief", function, is_brief=lambda **_: True)


def test_brief_jobs_are_shared_with_the_assistant_and_each_is_done_once(tmp_path):
    log = tmp_path / "log"
    with assisting():
        done = Runner(tmp_path).require("asset", [brief(process_of)(n, str(log)) for n in range(6)])
        theirs = hand_over(os.getpid).result()
    assert (done[0].value, done[-1].value) == (os.getpid(), theirs)
    assert sorted(log.read_text().split()) == list("012345")
    assert not psutil.pid_exists(theirs)


def test_an_error_in_the_assistant_s_share_reaches_the_run(tmp_path):
    with assisting(), pytest.raises(InputError, match="job 3"):
        Runner(tmp_path).require("asset", map(brief(refuse), range(4)))


def test_a_busy_assistant_neither_delays_brief_jobs_nor_outlives_the_run(tmp_path):
    with assisting():
        theirs = hand_over(os.getpid).result()
        hand_over(time.sleep, 3600)
        done = Runner(tmp_path).require("asset", map(brief(refuse), range(4, 20)))
    assert (len(done), psutil.pid_exists(theirs)) == (16, False)


def test_the_run_does_the_jobs_of_an_assistant_that_was_killed(tmp_path):
    with assisting():
        psutil.Process(hand_over(os.getpid).result()).kill()
        done = Runner(tmp_path).require("asset", map(brief(refuse), range(4, 8)))
        assert hand_over(os.getpid).result() == os.getpid()
    assert [one.value for one in done] == [4, 5, 6, 7]


@pytest.mark.slow
def test_brief_jobs_that_add_up_go_on_in_the_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(assistant, "BRIEF_JOBS_S", 1e-9)
    with assisting():
        done = Runner(tmp_path).require("asset", map(brief(refuse), range(4, 20)))
    assert [one.value for one in done] == list(range(4, 20))


@pytest.mark.slow
def test_the_assistant_logs_to_mlflow_and_names_a_damaged_database(tmp_path):
    from mlflow import MlflowClient

    record = Record("run", {"auc": 0.75})
    (damaged := tmp_path / "damaged").mkdir()
    (damaged / "mlflow.db").write_bytes(b"no database" * 500)
    with assisting():
        run = hand_over(with_tracker, tmp_path, "study", lambda t: t.log_once("key", record)).result()
        with pytest.raises(InputError, match=r"mlflow\.db is damaged"):
            hand_over(with_tracker, damaged, "study", lambda t: t.runs_page).result()
    assert MlflowClient(f"sqlite:///{tmp_path}/mlflow.db").get_run(run).data.metrics == {"auc": 0.75}


def test_an_mlflow_server_that_is_down_is_named_without_its_password(tmp_path, monkeypatch):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:hunter2@{address}")
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        with pytest.raises(InputError, match=f"server at http://{address} did not answer") as raised:
            with_tracker(tmp_path, "study", lambda tracker: tracker.runs_page)
    assert "hunter2" not in str(raised.value)


@pytest.mark.slow
def test_ctrl_c_ends_a_run_and_its_assistant_without_a_traceback(tmp_path):
    change_params(make_study(tmp_path), compute={"workers": 2})
    command = [sys.executable, "-m", "mci_assets", "run", "--study", tmp_path]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        next(line for line in run.stderr if "fluency: measure" in line)
        children = psutil.Process(run.pid).children()
        os.killpg(run.pid, signal.SIGINT)
        assert "Traceback" not in run.stderr.read()  # It ends once no child holds the pipe.
    assert (run.returncode, bool(children)) == (130, True)
