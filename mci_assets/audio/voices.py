"""Sharing a recording's speech between the participant and everyone else."""

from collections.abc import Sequence
from dataclasses import replace

from mci_assets.audio.likeness import Voice
from mci_assets.audio.roles import choose_participant
from mci_assets.audio.spans import Span, intersect, merge, subtract, total_s
from mci_assets.audio.transcript import Line, Turns, Voices
from mci_assets.core.errors import Unusable

# Marked turns are rough, so unclaimed speech this near the participant's turn is theirs.
TURN_MARGIN_S = 0.25
OVERRUN_S = 2.0
TURN_GAP_S = 1.5


def turns_of(
    lines: Sequence[Line], participant: str | None, part: tuple[float | None, float | None]
) -> Turns:
    """Sort timed lines by speaker, and move them from the file's clock to that of a part of it."""
    start_s = part[0] or 0.0
    within = [Span(0.0, round((part[1] or float("inf")) - start_s, 3))]
    spans: dict[bool, list[tuple[float, float]]] = {True: [], False: []}
    for line in lines:
        if line.start_s is not None and line.end_s is not None:
            spans[line.speaker == participant].append((line.start_s - start_s, line.end_s - start_s))
    return Turns(intersect(merge(spans[True]), within), intersect(merge(spans[False]), within))


def by_turns(speech: Sequence[Span], turns: Turns, duration_s: float) -> Voices:
    """Follow marked turns. Speech that nobody's turn claims is neither the participant's nor a pause."""
    warnings = list(turns.warnings)
    if turns.participant and turns.participant[0].start_s >= duration_s:
        raise Unusable("all of the participant's turns lie past the end of the recording")
    overrun_s = max((span.end_s for span in (*turns.participant, *turns.others)), default=0) - duration_s
    if overrun_s > OVERRUN_S:
        warnings.append(f"the transcript or turns run {overrun_s:.0f} s past the end of the recording")
    others = intersect(subtract(turns.others, turns.participant), [Span(0.0, duration_s)])
    widened = merge((start - TURN_MARGIN_S, end + TURN_MARGIN_S) for start, end in turns.participant)
    own = intersect(speech, subtract(widened, others))
    others = merge([*others, *subtract(speech, own)])
    return Voices(
        duration_s=duration_s, participant=own, others=others, basis="supplied turns", warnings=warnings
    )


def by_named_turns(
    speech: Sequence[Span],
    lines: Sequence[Line],
    speaker: str | None,
    part: tuple[float | None, float | None],
    duration_s: float,
) -> Voices:
    """Follow a file of turns, in which `speaker` names the participant."""
    name, warnings = choose_participant(lines, speaker)
    return by_turns(speech, replace(turns_of(lines, name, part), warnings=warnings), duration_s)


def by_voice(voices: Sequence[Voice], index: int, duration_s: float) -> Voices:
    """Take one of the voices that separation found for the participant's."""
    own = voices[index].speech
    theirs = merge((span for v in voices if v is not voices[index] for span in v.speech), TURN_GAP_S)
    return Voices(
        duration_s=duration_s,
        participant=own,
        others=subtract(theirs, own),
        basis="separated" if theirs else "one voice",
    )


def by_overlap(lines: Sequence[Line], voices: Sequence[Voice]) -> list[Line]:
    """Give each timed line to the voice that speaks most in it, named by its index."""
    given = []
    for line in lines:
        if line.start_s is not None and line.end_s is not None:
            shares = [total_s(intersect(voice.speech, [Span(line.start_s, line.end_s)])) for voice in voices]
            if max(shares):
                given.append(replace(line, speaker=str(shares.index(max(shares)))))
    return sorted(given, key=lambda line: line.start_s or 0)
