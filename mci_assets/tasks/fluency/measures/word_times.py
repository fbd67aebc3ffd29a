"""Measures that need the time of each word."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from mci_assets.audio.spans import Span
from mci_assets.tasks.fluency.dictionary import INTERVAL_S, INTERVALS


def count_by_interval(starts_s: Sequence[float], window: Span) -> dict[str, float | None]:
    """Count the words begun in each 15 s of the first minute. An early start counts as 0 s."""
    elapsed_s = [max(0, start_s - window.start_s) for start_s in starts_s]
    return {
        name: sum(from_s <= at_s < from_s + INTERVAL_S for at_s in elapsed_s)
        for name, from_s in INTERVALS.items()
        if from_s + INTERVAL_S <= round(window.length_s, 3)
    }


def mean_gaps(starts_s: Sequence[float], links: Sequence[bool]) -> dict[str, float | None]:
    """Average the time from one word's start to the next one's, for related words and for unrelated ones."""
    gaps_s = [(b - a, linked) for (a, b), linked in zip(pairwise(starts_s), links, strict=True)]
    within, between = ([gap for gap, linked in gaps_s if linked == wanted] for wanted in (True, False))
    return {
        "mean_gap_within_clusters_s": round(fmean(within), 3) if within else None,
        "mean_gap_between_clusters_s": round(fmean(between), 3) if between else None,
    }
