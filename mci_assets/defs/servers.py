"""The two web interfaces, as child processes that listen on this machine alone."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from typing import Self

import psutil

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.errors import InputError
from mci_assets.defs.instance import close_dead_runs, study_instance
from mci_assets.defs.resources import STUDY_VARIABLE
from mci_assets.store.locking import exclusive
from mci_assets.store.tracking import PORT_VARIABLE, chosen_tracking_uri, tracking_uri
from mci_assets.study.folder import Study
from mci_assets.study.scaffold import link_to_installation

HOST = "127.0.0.1"
SHUTDOWN_S = 10


class Servers:
    def __init__(self) -> None:
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        return self

    def __exit__(self, *_: object) -> None:
        family = psutil.Process().children(recursive=True)
        for process in self._processes.values():
            process.terminate()
        for straggler in psutil.wait_procs(family, SHUTDOWN_S)[1]:
            with suppress(psutil.NoSuchProcess):
                straggler.kill()

    def start(self, study: Study, dagster_port: int, mlflow_port: int) -> dict[str, str]:
        """Start both, and give their addresses once they answer."""
        for port, option in ((dagster_port, "--port"), (mlflow_port, "--mlflow-port")):
            if _answers(port):
                raise InputError(f"Port {port} is in use. Choose another with {option}.")
        with exclusive(study.private):
            link_to_installation(study)
            opened = OpenStudy(study)
            opened.themes()  # A wrong table is better named here than hinted at in the UI.
            _ = opened.tracker
            close_dead_runs(study_instance(study))
        settings = {
            "DAGSTER_HOME": str(study.dagster_home),
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
            "PYTHONWARNINGS": "ignore",  # Both servers warn about their own internals.
            STUDY_VARIABLE: str(study.root),
            PORT_VARIABLE: str(mlflow_port),
        }
        commands = {
            dagster_port: [
                "dagster",
                "dev",
                "--module-name",
                "mci_assets.definitions",
                "--log-level",
                "warning",
            ]
        }
        mlflow_url = chosen_tracking_uri() or ""
        if not mlflow_url.startswith("http"):
            mlflow_url = f"http://{HOST}:{mlflow_port}"
            commands[mlflow_port] = [
                "mlflow",
                "server",
                "--backend-store-uri",
                tracking_uri(study.private),
                "--workers",
                "1",
                "--uvicorn-opts=--log-level warning",
                "--no-serve-artifacts",
                "--default-artifact-root",
                str(study.private / "mlflow-artifacts"),
            ]
        for port, command in commands.items():
            self._processes[port] = subprocess.Popen(
                [sys.executable, "-m", *command, "--host", HOST, "--port", str(port)],
                cwd=study.root,
                env=os.environ | settings,
                stdout=sys.stderr,
            )
        while not all(map(_answers, self._processes)):
            if self._one_has_stopped():
                raise RuntimeError("A server stopped as it started. Its messages are above.")
        return {"dagster": f"http://{HOST}:{dagster_port}", "mlflow": mlflow_url}

    def wait(self) -> int:
        """Run until Ctrl-C or until a server stops, and give the exit status."""
        with suppress(KeyboardInterrupt):
            while not self._one_has_stopped():
                pass
            return 1
        return 0

    def _one_has_stopped(self) -> bool:
        time.sleep(0.3)
        return any(process.poll() is not None for process in self._processes.values())


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
