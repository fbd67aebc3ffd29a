"""The task's window within a recording, and the nine measures of silence in it."""

from collections.abc import Sequence

from mci_assets.audio.spans import Span, gaps, intersect, total_s

SLACK_S = 5.0


def measure_silence(voiced: Sequence[Span], window: Span) -> dict[str, float | None]:
    """Measure the task's window, given when the participant speaks. A pause across the middle is split."""
    speech, silences = intersect(voiced, [window]), gaps(voiced, window)
    first_half = total_s(intersect(silences, [Span(window.start_s, window.start_s + window.length_s / 2)]))
    second_half = total_s(silences) - first_half
    values = {
        "total_silence_s": total_s(silences),
        "total_voiced_s": total_s(speech),
        "silence_segment_count": len(silences),
        "voiced_segment_count": len(speech),
        "mean_silence_s": total_s(silences) / len(silences) if silences else None,
        "q1_silence_s": first_half,
        "q2_silence_s": second_half,
        "silence_before_first_word_s": speech[0].start_s - window.start_s if speech else None,
        "q1_minus_q2_silence_s": first_half - second_half,
    }
    return {name: None if value is None else round(value, 6) for name, value in values.items()}


def end_of_instructions(
    examiner: Sequence[Span], answers_s: Sequence[float], recording_end_s: float, length_s: float
) -> float | None:
    """Find the examiner's turn that starts the clock: the last before the first answer to the instructions.

    The instructions are the longest turn that leaves room for the task. A later turn is encouragement.
    """
    turns = [(start, end) for start, end in examiner if recording_end_s - end >= length_s - SLACK_S]
    if not turns:
        return None
    _, instructed_s = max(turns, key=lambda turn: turn[1] - turn[0])
    answered_s = min((at for at in answers_s if at >= instructed_s), default=instructed_s)
    return max(end for _, end in turns if end <= answered_s)


def window_problem(available_s: float, length_s: float, start_is_known: bool) -> str | None:
    """Say why this much audio, counted from the task's start, cannot stand for the task."""
    if available_s < length_s - SLACK_S:
        return f"the audio is over {SLACK_S:g} s shorter than the {length_s:g} s task"
    if available_s > length_s + SLACK_S and not start_is_known:
        return (
            f"the audio is over {SLACK_S:g} s longer than the {length_s:g} s task, "
            "and neither start_s nor an examiner's turn says when the task began"
        )
    return None
