"""Signs that the voice taken for the participant's is not all of their speech, or not theirs alone."""

from collections.abc import Collection, Sequence

from mci_assets.audio.conversation import Conversation, Round, is_clear, is_cue, rounds_of, spans_of
from mci_assets.audio.likeness import Turn, Voice
from mci_assets.audio.spans import Span, intersect, merge, subtract, total_s

# Voices nearer than this may be one person's, or be mixed up in places.
SURE_CONTRAST = 1.2
# What sounds like answering: this many utterances with such pauses between them, or this much speech.
LISTED_ANSWERS, ANSWER_PAUSE_S, LONG_ANSWER_S = 3, 0.8, 20.0
# A turn may be another person's from this contrast with the rest of its voice.
STRAY_CONTRAST = 1.0
# Relatives seldom answer first, so such a turn must differ more, and from at least two other turns.
STRAY_ANSWER_CONTRAST, LEAST_TURNS = 1.3, 3
# A turn's contrast with its own voice, over that with another, from which it may be the other's.
MARGIN_OF_OWN, MARGIN_OF_OTHERS = 1.3, 0.9
# Single words differ too much to tell, unless they are much of the speech.
SHORTEST_TURN_S = 0.7
# A few such turns are chance: they must come to this share of the participant's speech.
STRAY_SHARE = 0.15
# A voice whose parts differ this much may be two people's.
PARTS_CONTRAST = 0.93


def is_distinct(voices: Sequence[Voice], index: int, known_apart: Collection[int] = ()) -> bool:
    others = (other for other in range(len(voices)) if other != index)
    pairs = zip(others, voices[index].contrasts, strict=True)
    return all(contrast >= SURE_CONTRAST or other in known_apart for other, contrast in pairs)


def is_mixed(one: Conversation, index: int, examiners: set[int]) -> bool:
    """Say whether much of this voice may be a relative's, or much of its speech given to another voice."""
    own, cues = one.voices[index], one.cues(examiners)
    cued = spans_of(cues)
    answers = spans_of([line for each in rounds_of(one.lines, cues) if (line := each.answer)])

    def is_stray(turn: Turn, speaker: int) -> bool:
        contrast = turn.contrasts[speaker]
        if speaker != index:
            return contrast >= MARGIN_OF_OTHERS * turn.contrasts[index] and not _is_in(turn, cued)
        if contrast > MARGIN_OF_OWN * min(turn.contrasts):
            return True
        if _is_in(turn, answers):
            return contrast >= STRAY_ANSWER_CONTRAST and len(own.turns) >= LEAST_TURNS
        return contrast >= STRAY_CONTRAST

    most_s = STRAY_SHARE * total_s(own.speech)
    strays = [
        turn.span
        for speaker, voice in enumerate(one.voices)
        for turn in voice.turns
        if turn.span.length_s >= min(SHORTEST_TURN_S, most_s) and is_stray(turn, speaker)
    ]
    return own.parts >= PARTS_CONTRAST or total_s(strays) > most_s


def _is_in(turn: Turn, spans: Sequence[Span]) -> bool:
    return total_s(intersect([turn.span], spans)) > turn.span.length_s / 2


def hides_answers(one: Conversation, index: int, examiners: set[int]) -> bool:
    """A participant who sounds like the examiner is lost in that voice, and would leave a relative.

    The sign is that the examiner's voice goes on after its cues as if it were answering them.
    """
    if not (cues := one.cues(examiners)):
        return False
    rounds, speech = rounds_of(one.lines, cues), one.voices[index].speech
    answered = sum(any(line.speaker == str(index) for line in each.replies) for each in rounds)
    if _answers_itself(one, rounds, index, answered):
        return True
    if answered > 1:
        return False
    cued, theirs = spans_of(cues), spans_of([x for x in one.lines if int(x.speaker or 0) in examiners])
    other = [span for span in subtract(theirs, cued) if span.start_s > cued[0].start_s]
    cued_s = max((span.end_s for span in cued if span.start_s < speech[0].start_s), default=0)
    before_reply = intersect(other, [Span(cued_s, speech[0].start_s)]) if cued_s else []
    is_listing = len(merge(before_reply, ANSWER_PAUSE_S)) >= LISTED_ANSWERS
    return is_listing or (not one.is_battery and total_s(other) > max(LONG_ANSWER_S, total_s(speech)))


def _answers_itself(one: Conversation, rounds: list[Round], index: int, answered: int) -> bool:
    """Examiners do go on after a cue. It counts if the voices are alike, or they mostly answer questions."""
    if not is_clear(one.voices[index]):
        asks = any(line.speaker == str(index) and is_cue(line) for line in one.lines)
        if asks or any(each.answers_itself for each in rounds):
            return True
    questions = [each for each in rounds if each.cue.text.endswith(tuple("?？吗嗎"))]
    if not any(each.replies[0].speaker == str(index) for each in rounds):
        return any(each.replies[0].speaker == each.cue.speaker for each in questions)
    return sum(each.answers_itself for each in rounds) > answered and any(q.answers_itself for q in questions)
