"""Times as transcripts give them: 0:05, [00:00:05.2], (5.0s -> 12.0s)."""

import re
from collections.abc import Sequence

# The fourth number is a video editor's frame.
_CLOCK = r"(?:\d\d(?:[:;]\d\d){3}|\d{1,3}(?::[0-5]?\d){1,2}(?:[.,]\d{1,3})?)(?!:?\d)"
_SECONDS = r"\d+(?:\.\d+)?s?"
_TO = r"\s{0,3}(?:--?>|[-–—~]|to)\s{0,3}"
_CLOCKS = rf"{_CLOCK}(?:(?:{_TO}|(?:,|\s+)(?=\d+:\d\d)){_CLOCK})?"
_OF_DAY = rf"\d{{4}}[-/]\d\d[-/]\d\d {_CLOCK}|{_CLOCK} ?[AP]M(?=[\]):]|\s*$)"
DAY_S = 24 * 3600.0
SLOWEST_S_PER_LETTER = 5
STAMP = (
    rf"(?:{_OF_DAY}|\d\d? minutes? \d\d? seconds?$"
    rf"|[\[(（【<]\s?(?:{_OF_DAY}|{_CLOCKS})\s?[\])）】>]|#{_CLOCK}(?:-\d)?#|{_CLOCKS}"
    rf"|\[\s*{_SECONDS}{_TO}{_SECONDS}\s*\]|\d+\.\d+s?(?:{_TO}|\s+)\d+\.\d+s?)"
)


def read_stamp(stamp: str) -> tuple[float, float | None]:
    """Give the start, and the end if there is one. A time of day is put beyond any recording's end."""
    if re.search(_OF_DAY, stamp):
        return DAY_S, None
    stamp = re.sub(r" minutes? ", ":", stamp).replace(",0:", " 0:")
    times = re.findall(_CLOCK, stamp) or re.findall(r"\d+(?:\.\d+)?", stamp)
    start_s, *end_s = map(_seconds, times)
    return start_s, next(iter(end_s), None)


def read_time(cell: str) -> float | None:
    """Read a table's cell: a number, or the time on a clock."""
    cell = cell.strip("[]() ")
    if re.fullmatch(rf"{_CLOCK}|\d+(?:[.,]\d+)?(?:[eE][-+]?\d\d?)? ?s?", cell):
        return _seconds(cell.rstrip(" s"))
    return None


def are_milliseconds(times: Sequence[float], texts: Sequence[str]) -> bool:
    """Whisper's and ELAN's tables, and some JSON, are in milliseconds without saying so."""
    span = max(times, default=0) - min(times, default=0)
    letters = sum(map(str.isalpha, "".join(texts)))
    return all(time % 1 == 0 for time in times) and span > SLOWEST_S_PER_LETTER * letters


def _seconds(time: str) -> float:
    parts = re.split("[:;]", time.replace(",", "."))[:3]
    return round(sum(float(part) * 60.0**power for power, part in enumerate(reversed(parts))), 6)
