"""Cells that a reader sees as one, such as an estimate with its interval, and a spreadsheet as several."""

from dataclasses import dataclass, field

from mci_assets.core.pages import cell

SMALLEST_P = 0.001


@dataclass(frozen=True)
class Numbers:
    """The page shows `text`. In a CSV file each part has a column, named by the heading and then its key."""

    text: str
    parts: dict[str, int | float | None] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.text


Cell = str | int | float | Numbers | None

HIDDEN = Numbers("hidden")
"""Stands for a figure that would tell of too few people. In a CSV file it is empty."""


def estimate(value: float | None, low: float | None, high: float | None, digits: int | None = None) -> Cell:
    """Show `0.81 (0.70 to 0.90)`. Without `digits`, small numbers get as many as they need."""
    if value is None:
        return None
    middle, start, end = (_shown(number, digits) for number in (value, low, high))
    text = middle if low is None and high is None else f"{middle} ({start} to {end})"
    return Numbers(text, {"": value, "low": low, "high": high})


def mean_and_sd(mean: float | None, sd: float | None, digits: int = 2) -> Cell:
    if mean is None:
        return None
    return Numbers(f"{_shown(mean, digits)} ± {_shown(sd, digits)}", {"mean": mean, "SD": sd})


def count_and_percent(count: int, total: int) -> Numbers:
    percent = 100 * count / total
    return Numbers(f"{count} ({percent:.0f}%)", {"count": count, "percent": percent})


def p_value(p: float | None) -> Cell:
    return None if p is None else Numbers(f"<{SMALLEST_P}" if p < SMALLEST_P else f"{p:.3f}", {"": p})


def _shown(number: float | None, digits: int | None) -> str:
    return cell(number) if number is None or digits is None else f"{number:z.{digits}f}"
