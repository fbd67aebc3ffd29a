"""Pauses and rates of speech."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from mci_assets.audio.spans import Span, gaps, intersect, merge, total_s

LONG_PAUSE_S = 1.0
SHORTEST_QUESTION_S = 0.5
"""A shorter turn is an "mhm", which asks for no answer."""


@dataclass(frozen=True)
class Timing:
    """The participant's runs of speech, and the silences between them that are their own."""

    runs: list[Span]
    pauses: list[Span]

    @property
    def talk_s(self) -> float:
        return total_s(self.runs)

    @property
    def floor_s(self) -> float:
        """The time for which the participant holds the floor."""
        return self.talk_s + total_s(self.pauses)


def find_timing(
    speech: Sequence[Span], voiced: Sequence[Span], others: Sequence[Span], shortest_pause_s: float
) -> Timing:
    """Find pauses. A drawn-out "uh" is not one, nor is a gap in which someone else takes a turn."""
    runs = merge([*speech, *voiced], shortest_pause_s)
    if not runs:
        return Timing([], [])
    silences = gaps(runs, Span(runs[0].start_s, runs[-1].end_s))
    interrupted = iter(intersect(silences, others))
    turn, pauses = next(interrupted, None), []
    for silence in silences:
        while turn and turn.end_s <= silence.start_s:
            turn = next(interrupted, None)
        if not turn or turn.start_s >= silence.end_s:
            pauses.append(silence)
    return Timing(runs, pauses)


def measure_timing(timing: Timing, voiced: Sequence[Span]) -> dict[str, float | None]:
    """Measure speech that has at least one run."""
    lengths, minutes = [pause.length_s for pause in timing.pauses], timing.floor_s / 60
    return {
        "talk_time_s": timing.talk_s,
        "voiced_share": total_s(voiced) / timing.talk_s,
        "pause_share": sum(lengths) / timing.floor_s,
        "pauses_per_min": len(lengths) / minutes,
        "long_pauses_per_min": sum(length >= LONG_PAUSE_S for length in lengths) / minutes,
        "mean_pause_s": fmean(lengths) if lengths else None,
        "longest_pause_s": max(lengths, default=None),
        "mean_run_s": timing.talk_s / len(timing.runs),
    }


def measure_response(runs: Sequence[Span], others: Sequence[Span]) -> dict[str, float | None]:
    """Time each answer from the end of the last turn that ended in the silence before it."""
    turns = [turn for turn in others if turn.length_s >= SHORTEST_QUESTION_S]
    starts, delays, silent_from_s = [turn.start_s for turn in turns], [], 0.0
    for run in runs:
        last = bisect_left(starts, run.start_s) - 1
        if last >= 0 and turns[last].end_s > silent_from_s:
            delays.append(max(0.0, run.start_s - turns[last].end_s))
        silent_from_s = run.end_s
    return {"response_delay_s": median(delays) if delays else None}


def measure_rates(word_count: float, timing: Timing) -> dict[str, float | None]:
    return {
        "speech_rate_words_per_min": 60 * word_count / timing.floor_s,
        "articulation_rate_words_per_min": 60 * word_count / timing.talk_s,
    }
