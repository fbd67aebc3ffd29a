"""Steps that other processes can import."""

import os
import time
from pathlib import Path

from mci_assets.store.steps import Step

_HOARD: list[bytes] = []


def values(runner, function, arguments):
    step = Step(function.__name__, function)
    return [stored.value for stored in runner.require("asset", [step(*each) for each in arguments])]


def process_id(number: int) -> int:
    return os.getpid()


def job_id(number: int) -> str:
    return os.environ["SLURM_JOB_ID"]


def hoard(number: int) -> int:
    """Grow by 400 MB at a process's second job. Loky looks for leaks once a second."""
    _HOARD.append(b"x" * 400_000_000 if len(_HOARD) == 1 else b"")
    time.sleep(0.6)
    return os.getpid()


def _fails_again(counter: str, times: int) -> bool:
    with Path(counter).open("a") as attempts:
        attempts.write(".")
        return attempts.tell() <= times


def die(counter: str, times: int) -> int:
    if _fails_again(counter, times):
        os._exit(1)
    return times


def falter(counter: str, times: int) -> int:
    if _fails_again(counter, times):
        raise OSError("Stale file handle")
    return times


def scheduler_addresses(number: int) -> tuple[str, int]:
    """Give the address of this worker's scheduler, and the port of its web pages."""
    import distributed

    about = distributed.get_client().scheduler_info()
    return about["address"], about["services"]["dashboard"]


def save_weights(*, folder: Path) -> int:
    import numpy as np
    from safetensors.numpy import save_file

    save_file({"weights": np.zeros(1)}, folder / "weights.safetensors")
    return 0
