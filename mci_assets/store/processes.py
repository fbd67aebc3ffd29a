"""How each process that a run starts on this machine is set up."""

import os
import sys
import threading
import time

from mci_assets.core.hardware import collect_garbage_seldom


def start_worker() -> None:
    from joblib.externals.loky import process_executor

    # Loky takes a loaded model for a leak and replaces the worker. It has no public switch for that.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    collect_garbage_seldom()
    _end_with_parent()


def _end_with_parent() -> None:
    """Keep a killed run from leaving workers that hold its memory and cores."""
    import psutil

    def watch(parent: psutil.Process) -> None:
        while parent.is_running() and os.getppid() == parent.pid:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, args=[psutil.Process(os.getppid())], daemon=True).start()
