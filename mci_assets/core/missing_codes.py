"""Numbers that stand for a missing value."""

from collections.abc import Iterable, Set

USUAL_CODES = {
    sign * float(digit * length + last)
    for sign in (1, -1)
    for digit in "789"
    for length in range(1, 6)
    for last in (digit, "7", "8", "9.9")
} | {-1.0, -7.0, -8.0, -9.0}
"""What researchers write for a missing number: 99, -999, 998, 888 and the like."""
FEWEST_TRUE_VALUES = 4


def missing_codes(values: Iterable[float | None], listed: Set[float]) -> set[float]:
    """Give the codes among a column's numbers. A 99 that lies among the others is a measure like them."""
    known = {value for value in values if value is not None}
    if not (others := known - USUAL_CODES - listed):
        return known & listed
    low, high = min(others), max(others)
    outside = {value for value in known if not low <= value <= high}
    apart = {v for v in outside if v < 0 <= low or max(low - v, v - high) > high - low}
    return outside & listed | (apart if len(others) >= FEWEST_TRUE_VALUES else set())
