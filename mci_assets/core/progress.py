"""What the user is told while work goes on. It goes to stderr, since stdout is for the answer."""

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


def announce(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@cache
def notify(message: str) -> None:
    """Announce something once, however often it comes up."""
    announce(message)
