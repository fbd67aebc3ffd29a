"""The locks that keep runs, the review page and erasing from working on a study at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from mci_assets.core.progress import announce
from mci_assets.core.storage_errors import storage_errors_named
from mci_assets.store.workers import release_cluster


@contextmanager
def exclusive(folder: Path, wait: bool = True) -> Iterator[None]:
    """Hold the study's lock for one run, and release any cluster after it.

    Without `wait`, raise `Timeout` if another run holds it. The system frees the lock of a killed process.
    """
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "study.lock", is_singleton=True, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        if not wait:
            raise
        announce("Another run is working on this study. Waiting for it.")
        lock.acquire()
    try:
        with storage_errors_named(folder):
            yield
    finally:
        release_cluster()
        lock.release()


def review_lock(folder: Path, work: Literal["measuring", "saving"]) -> FileLock:
    """`mci review` works beside a run, since each entry of the store has a lock of its own."""
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / f"review-{work}.lock")


@contextmanager
def exclusive_of_review(folder: Path) -> Iterator[None]:
    """Hold the study's lock and the review page's, as whatever erases must."""
    with exclusive(folder), review_lock(folder, "measuring"), review_lock(folder, "saving"):
        yield
