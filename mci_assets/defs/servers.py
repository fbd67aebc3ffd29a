"""The two web interfaces, as child processes that listen on this machine alone and ask for a token."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.errors import InputError
from mci_assets.core.files import write_json
from mci_assets.core.token_guard import HOST, TOKEN_VARIABLE, listen, login_address, new_token
from mci_assets.defs.instance import close_dead_runs, study_instance
from mci_assets.defs.resources import STUDY_VARIABLE
from mci_assets.store.locking import exclusive
from mci_assets.store.tracking import PORT_VARIABLE, outside_server
from mci_assets.study.folder import Study
from mci_assets.study.setup.scaffold import prepare_study

GRAPH = "mci_assets.definitions"
QUIET = ("--log-level", "warning")
SHUTDOWN_S = 10


class Servers:
    """Dagster's and MLflow's processes, which end with the `with` block."""

    def __init__(self) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        # Dagster's own sockets ask for no token, so they lie in a folder that only this account can enter.
        self._sockets = tempfile.TemporaryDirectory(prefix="mci-", ignore_cleanup_errors=True)

    def __enter__(self) -> Self:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        return self

    def __exit__(self, *_: object) -> None:
        family = psutil.Process().children(recursive=True)
        for process in self._processes:
            process.terminate()
        for straggler in psutil.wait_procs(family, SHUTDOWN_S)[1]:
            with suppress(psutil.NoSuchProcess):
                straggler.kill()
        self._sockets.cleanup()

    def start(self, study: Study, dagster_port: int, mlflow_port: int) -> dict[str, str]:
        """Start both, and give their addresses once they answer."""
        for port, option in ((dagster_port, "--port"), (mlflow_port, "--mlflow-port")):
            if _answers(port):
                raise InputError(f"Port {port} is in use. Choose another with {option}.")
        with exclusive(study.private):
            prepare_study(study)
            opened = OpenStudy(study)
            opened.themes()  # A wrong table is better named here than hinted at in the UI.
            page = opened.track(lambda tracker: tracker.runs_page).result()
            close_dead_runs(study_instance(study), every=True)
        self._root = study.root
        self._environment = os.environ | {
            "DAGSTER_HOME": str(study.dagster_home),
            "PYTHONWARNINGS": "ignore",  # Both servers warn about their own internals.
            "TMPDIR": self._sockets.name,
            STUDY_VARIABLE: str(study.root),
            PORT_VARIABLE: str(mlflow_port),
        }
        token = new_token()
        login = {TOKEN_VARIABLE: token}
        ports, mlflow_url = [dagster_port], f"{outside_server()}/{page}"
        if not outside_server():
            ports.append(mlflow_port)
            mlflow_url = login_address(mlflow_port, token) + page
            self._launch("mci_assets.store.tracking_server", study.private, mlflow_port, **login)
        workspace = self._start_code_server()
        self._launch("dagster._daemon", "run", "--workspace", workspace, *QUIET)
        self._launch("mci_assets.defs.webserver", workspace, dagster_port, **login)
        self._wait_until(lambda: all(map(_answers, ports)))
        return {"dagster": login_address(dagster_port, token), "mlflow": mlflow_url}

    def _start_code_server(self) -> Path:
        """Start the process that loads the graph and launches runs, and give a workspace file for it."""
        folder = Path(self._sockets.name)
        # Dagster has no Unix sockets on Windows.
        kind, place = ("port", _free_port()) if os.name == "nt" else ("socket", str(folder / "code"))
        self._launch("dagster", "code-server", "start", f"--{kind}", place, "--module-name", GRAPH, *QUIET)
        self._wait_until(lambda: _answers(place) if isinstance(place, int) else Path(place).exists())
        location = {"grpc_server": {kind: place, "location_name": GRAPH}}
        write_json(workspace := folder / "workspace.yaml", {"load_from": [location]})
        return workspace

    def _launch(self, module: str, *arguments: object, **variables: str) -> None:
        command = [sys.executable, "-m", module, *map(str, arguments)]
        environment = self._environment | variables
        self._processes.append(subprocess.Popen(command, cwd=self._root, env=environment, stdout=sys.stderr))

    def _wait_until(self, is_ready: Callable[[], bool]) -> None:
        while not is_ready():
            if self._one_has_stopped():
                raise RuntimeError("A server stopped as it started. Its messages are above.")

    def wait(self) -> int:
        """Run until Ctrl-C or until a server stops, and give the exit status."""
        with suppress(KeyboardInterrupt):
            while not self._one_has_stopped():
                pass
            return 1
        return 0

    def _one_has_stopped(self) -> bool:
        time.sleep(0.3)
        return any(process.poll() is not None for process in self._processes)


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _free_port() -> int:
    with listen(0) as probe:
        return int(probe.getsockname()[1])
