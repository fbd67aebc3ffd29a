"""Runs that are killed, doubled or lose a worker. Each must end with an undisturbed run's results."""

import random
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from mci_assets.study.params import overlay

KILLS = 10


def fresh_copy(study: Path, root: Path, **settings: object) -> Path:
    shutil.copytree(study / "data", root / "data", symlinks=True)
    params = overlay(yaml.safe_load((study / "params.yaml").read_text()) or {}, settings)
    (root / "params.yaml").write_text(yaml.safe_dump(params))
    return root


def start(root: Path) -> subprocess.Popen:
    command = [sys.executable, "-m", "mci_assets", "run", "--study", root]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)


def finish(*runs: subprocess.Popen) -> None:
    if any([run.wait() for run in runs]):  # noqa: C419  Every run must be waited for.
        raise RuntimeError("A run failed")


def results(root: Path) -> dict[Path, bytes]:
    folder = root / "results"
    files = [folder / "metrics.json", *folder.glob("*/*/features.csv"), *folder.glob("*/*/predictions.csv")]
    return {file.relative_to(folder): file.read_bytes() for file in files}


def finished_entries(root: Path) -> dict[Path, int]:
    """When each stored result was written."""
    entries = (root / ".mci" / "store").glob("*/*/*")
    return {entry: entry.stat().st_mtime_ns for entry in entries if not entry.suffix}


def kills(study: Path, root: Path, undisturbed_s: float) -> str:
    """Kill one study's run again and again, each time at a random moment in what is left."""
    fresh_copy(study, root)
    draw, seen, killed = random.Random(0), {}, 0
    for number in range(KILLS):
        run = start(root)
        time.sleep(undisturbed_s * (0.1 + 0.02 * number + draw.uniform(0, 0.15)))
        killed += run.poll() is None
        run.kill()
        run.wait()
        seen = finished_entries(root) | seen
    finish(start(root))
    repeated = sum(finished_entries(root).get(entry) != written for entry, written in seen.items())
    return f"{killed} kills; {repeated} of {len(seen)} finished results were computed again"


def twins(study: Path, root: Path, undisturbed_s: float) -> str:
    fresh_copy(study, root)
    finish(start(root), start(root))
    return "two runs started together"


@contextmanager
def dask_cluster() -> Iterator[tuple[str, list[subprocess.Popen]]]:
    """A scheduler and two workers, as a user would start them, on this machine alone."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--nthreads", "1", "--no-nanny", "--memory-limit", "0"]
    processes = [
        subprocess.Popen(
            ["env", "OMP_NUM_THREADS=1", sys.executable, "-m", "dask", *role, *local],
            stderr=subprocess.DEVNULL,
        )
        for role in (["scheduler", "--port", str(port)], worker, worker)
    ]
    try:
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def cluster(study: Path, root: Path, undisturbed_s: float) -> str:
    with dask_cluster() as (address, workers):
        run = start(fresh_copy(study, root, compute={"cluster": address}))
        while run.poll() is None and not any(e.parent.name == "fold_fit" for e in finished_entries(root)):
            time.sleep(0.05)
        workers[0].kill()
        finish(run)
    return "two Dask workers, one killed among the folds"


TRIALS = {trial.__name__: trial for trial in (kills, twins, cluster)}


def run_trials(study: Path, names: list[str]) -> Iterator[list[object]]:
    with TemporaryDirectory() as scratch:
        calm = fresh_copy(study, Path(scratch, "undisturbed"))
        started = time.perf_counter()
        finish(start(calm))
        undisturbed_s = time.perf_counter() - started
        for name in names:
            what = TRIALS[name](study, Path(scratch, name), undisturbed_s)
            yield [name, what, results(Path(scratch, name)) == results(calm)]
