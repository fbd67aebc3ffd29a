"""Stretches of time. A list of spans is always in order, without overlaps."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

Times = tuple[float | None, float | None]
"""A start and an end, of which either may be unknown."""


class Span(NamedTuple):
    start_s: float
    end_s: float

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s


def merge(spans: Iterable[tuple[float, float]], bridge_s: float = 0.0) -> list[Span]:
    """Sort any spans and join those no more than `bridge_s` apart, keeping times to the millisecond."""
    merged: list[Span] = []
    for start, end in sorted((round(float(start), 3), round(float(end), 3)) for start, end in spans):
        if end <= start:
            continue
        if merged and start <= merged[-1].end_s + bridge_s:
            merged[-1] = Span(merged[-1].start_s, max(end, merged[-1].end_s))
        else:
            merged.append(Span(start, end))
    return merged


def intersect(first: Sequence[Span], second: Sequence[Span]) -> list[Span]:
    shared, i, j = [], 0, 0
    while i < len(first) and j < len(second):
        start, end = max(first[i].start_s, second[j].start_s), min(first[i].end_s, second[j].end_s)
        if start < end:
            shared.append(Span(start, end))
        if first[i].end_s < second[j].end_s:
            i += 1
        else:
            j += 1
    return shared


def gaps(spans: Sequence[Span], within: Span) -> list[Span]:
    """Give what the spans leave of `within`, before the first and after the last included."""
    edges = [within.start_s, *(edge for span in intersect(spans, [within]) for edge in span), within.end_s]
    return [Span(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def subtract(spans: Sequence[Span], removed: Sequence[Span]) -> list[Span]:
    return intersect(spans, gaps(removed, Span(spans[0].start_s, spans[-1].end_s))) if spans else []


def total_s(spans: Iterable[Span]) -> float:
    return sum(span.length_s for span in spans)
