"""What the benchmarks share: a clock and a table."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Generic, TypeVar

import mci_assets  # noqa: F401  Switches telemetry off before a peer is imported.

T = TypeVar("T")


@dataclass(frozen=True)
class Timed(Generic[T]):
    value: T
    wall_s: float
    cpu_s: float


def timed(work: Callable[[], T]) -> Timed[T]:
    wall, cpu = time.perf_counter(), time.process_time()
    value = work()
    return Timed(value, time.perf_counter() - wall, time.process_time() - cpu)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, ready for the manual."""
    for row in chain([columns, ["---"] * len(columns)], rows):
        print(
            "| " + " | ".join(f"{v:.3g}" if isinstance(v, float) else str(v) for v in row) + " |", flush=True
        )
