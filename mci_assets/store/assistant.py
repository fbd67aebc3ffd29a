"""A second process for one run. It keeps MLflow's records, and shares work too brief for workers."""

import signal
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from mci_assets.store.processes import start_worker

T = TypeVar("T")

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
JOBS_AHEAD = 2
BRIEF_JOBS_S = 8.0
"""Each worker takes seconds to import the libraries, which pays only once brief jobs add up to this."""


class _Assistant:
    def __init__(self) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        self._process = ProcessPoolExecutor(1, initializer=_start, env=dict.fromkeys(THREAD_VARIABLES, "1"))
        # Jobs wait here, since loky cannot shut down cleanly with a long queue or a cancelled job.
        self._queue = ThreadPoolExecutor(JOBS_AHEAD)
        self.spent_s = 0.0

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        return self._queue.submit(lambda: self._process.submit(function, *arguments).result())

    def close(self) -> None:
        self._queue.shutdown(wait=False, cancel_futures=True)
        self._process.shutdown(kill_workers=True)


_current = ContextVar[_Assistant | None]("assistant", default=None)


@contextmanager
def assisting() -> Iterator[None]:
    """Start the assistant, and end it with the block, whatever it is doing."""
    with closing(_Assistant()) as assistant:
        token = _current.set(assistant)
        try:
            yield
        finally:
            _current.reset(token)


@dataclass(frozen=True)
class HandedOver(Generic[T]):
    job: Callable[[], T]
    future: Future[T] | None

    def result(self) -> T:
        """Wait for the job. Do it here if there is no assistant, or it was killed for lack of memory."""
        if self.future:
            with suppress(BrokenExecutor):
                return self.future.result()
        return self.job()


def is_assisted() -> bool:
    return _current.get() is not None


def hand_over(function: Callable[..., T], *arguments: object) -> HandedOver[T]:
    """Give the assistant a job, which must be safe to do again."""
    assistant, job = _current.get(), partial(function, *arguments)
    return HandedOver(job, assistant.submit(job) if assistant else None)


def share(function: Callable[..., None], jobs: deque[tuple[Any, ...]]) -> Iterator[None]:
    """Take jobs from the front while the assistant works from the back, and leave the rest to the workers.

    A finished job must be cheap to call again: each is called here too, which also raises any error.
    """
    from threadpoolctl import threadpool_limits

    if not (assistant := _current.get()) or assistant.spent_s >= BRIEF_JOBS_S:
        return
    offered = [assistant.submit(function, *job) for job in reversed([*jobs][1:])]
    try:
        with threadpool_limits(1):  # As in a worker, so that no result depends on where it was computed.
            while jobs and assistant.spent_s < BRIEF_JOBS_S:
                if len(offered) == len(jobs):
                    offered.pop().cancel()
                began = time.process_time()
                function(*jobs.popleft())
                assistant.spent_s += time.process_time() - began
                yield
    finally:
        for future in offered:
            future.cancel()


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the run ends it.
    start_worker()
