"""A progress bar for long work, shown on stderr where that is a terminal."""

import sys
from collections.abc import Iterable
from functools import cache
from typing import TypeVar

T = TypeVar("T")


def with_progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(items, label, total, console=console, transient=True, disable=not console.is_terminal)


@cache
def notify(message: str) -> None:
    """Say something on stderr, once."""
    print(message, file=sys.stderr, flush=True)
