"""Sharing a recording's speech between the participant and everyone else."""

from collections.abc import Sequence
from dataclasses import replace

from mci_assets.audio.roles import choose_participant
from mci_assets.audio.spans import Span, intersect, merge, subtract, total_s
from mci_assets.audio.transcript import Line, Separation, Turns, Voices
from mci_assets.core.errors import Unusable

# Marked turns are rough, so unclaimed speech this near the participant's turn is theirs.
TURN_MARGIN_S = 0.25
OVERRUN_S = 2.0

LEAST_SEPARATED_S = 4.0
# Two halves of one voice are at least this alike, less an allowance for the noise in a short sample.
SAME_VOICE_LIKENESS = 0.87
SAMPLING_SLACK_S = 0.27
UNSURE_MARGIN = 0.04
SHORTEST_SENTENCE_S = 1.2
SENTENCE_GAP_S = 0.3
LEAST_INTERRUPTION_S = 2.5
LIST_GAP_S = 0.7
TURN_GAP_S = 1.5
# An interviewer usually opens, so the first voice must say clearly more to be the participant's.
OPENER_SHARE = 0.6
SURE_SHARES = (0.4, 0.75)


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


def by_separation(
    speech: Sequence[Span],
    split: Separation | None,
    speaker: str | None,
    duration_s: float,
    word_list: bool = False,
) -> Voices:
    """Decide whether a split is of two people, and which is the participant. `speaker` may say which."""
    alone = Voices(duration_s=duration_s, participant=list(speech), others=[], basis="one voice")
    if split is None:
        return alone
    named, warnings = (speaker or "").lower(), []
    # An examiner's instructions can outlast a whole word list, but they come in fewer pieces.
    amounts = [len(merge(s, LIST_GAP_S)) if word_list else total_s(s) for s in (split.first, split.second)]
    first_share = amounts[0] / sum(amounts)
    first_is_own = named == "first" or (named != "second" and first_share > OPENER_SHARE)
    own, theirs = (split.first, split.second) if first_is_own else (split.second, split.first)

    if named not in ("first", "second"):
        smaller_s = min(total_s(own), total_s(theirs))
        margin = SAME_VOICE_LIKENESS - SAMPLING_SLACK_S / smaller_s - split.likeness
        # Coughs, laughs and fillers gather in a cluster too, but they never make a sentence.
        speaks = max(span.length_s for span in merge(theirs, SENTENCE_GAP_S)) >= SHORTEST_SENTENCE_S
        # One person can put on a voice for a phrase, so a brief second voice must be the one that opens.
        brief = first_is_own and total_s(theirs) < LEAST_INTERRUPTION_S
        if margin < 0 or brief or not speaks:
            warning = f"{total_s(theirs):.0f} s of the speech may be another person's, but was kept"
            return replace(alone, warnings=[warning] if margin > -UNSURE_MARGIN and smaller_s >= 1 else [])
        if margin < UNSURE_MARGIN:
            warnings.append(f"the two voices are alike, so the {total_s(theirs):.0f} s left out may be wrong")
        if SURE_SHARES[0] < first_share < SURE_SHARES[1]:
            which = "first" if first_is_own else "second"
            warnings.append(f"both voices say much; the {which} was taken for the participant's")
    others = subtract(merge(theirs, TURN_GAP_S), own)
    return Voices(duration_s=duration_s, participant=own, others=others, basis="separated", warnings=warnings)
