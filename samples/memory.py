"""The CPU time and peak memory of measuring recordings."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mci_assets.core.recording import Recording
from mci_assets.store.runner import Runner
from mci_assets.study.params import Params
from mci_assets.task.base import Measures


def measure(recordings: Sequence[Recording], params: Params, warm: bool) -> tuple[float, float]:
    """Give the CPU seconds, with the models already loaded if `warm`, and this process's peak in MB."""

    def run(some: Sequence[Recording]) -> None:
        with TemporaryDirectory() as store:
            measured = params.task(some[0].task, some, Runner(Path(store), workers=1)).measure()
        assert all(isinstance(one, Measures) for one in measured), measured

    if warm:
        run([replace(recordings[0], end_s=10)])
    started = time.process_time()
    run(recordings)
    cpu_s = time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return cpu_s, peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure_apart(
    recording: Recording, params: Params, copies: int = 1, warm: bool = True
) -> tuple[float, float]:
    """Use a process that does not inherit this one's peak. Each copy starts later, so none is reused."""
    recordings = [replace(recording, start_s=copy / 10) for copy in range(copies)]
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(measure, recordings, params, warm).result()
