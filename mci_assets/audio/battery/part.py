"""Where one test lies in a battery. Imports nothing heavy, since every command may read it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    """Times are on the clock of the whole file. A test that was not found has none."""

    start_s: float | None = None
    end_s: float | None = None
    doubt: str | None = None
    """Why it is excluded until a person has looked. It holds no word of the recording."""
