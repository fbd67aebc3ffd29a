"""Which of a recording's voices is the participant's.

The evidence is who instructs and asks, who answers, which voice recurs with other participants, and which
in this person's other recordings. The less a patient says, the more the examiner does, so the amount of
speech never makes anybody the participant.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TypeVar

import numpy as np

from mci_assets.audio.instructions import conduct_of, find_examiners, gives_instruction, is_acknowledgement
from mci_assets.audio.likeness import Voice, Voiceprints
from mci_assets.audio.roles import ORDINALS
from mci_assets.audio.spans import Span, intersect, merge, subtract, total_s
from mci_assets.audio.transcript import Line
from mci_assets.store.steps import Exclusion

K = TypeVar("K", bound=Hashable)

# Voices in two recordings are one person's under this contrast. It is stricter than within a recording,
# since a voice is compared with hundreds.
RECURRING_CONTRAST = 0.65
# Staff are heard with this many other participants, and with this share of them.
LEAST_OTHER_PEOPLE = 2
LEAST_SHARE_OF_PEOPLE = 0.05
# Voices nearer than this may be one person's, or be mixed up in places.
SURE_CONTRAST = 1.2
# Up to this, the words must also bear out where the voices change.
CLEAR_CONTRAST = 1.6
GO_AHEAD_S = 3.0
# Where this share of recordings have several voices, a lone one that may be two is doubted.
INTERVIEW_SHARE = 0.25
# The participant is first to answer this many times as often as anybody else.
LEAST_LEAD = 3
# What sounds like answering: this many utterances with such pauses between them, or this much speech.
LISTED_ANSWERS, ANSWER_PAUSE_S, LONG_ANSWER_S = 3, 0.8, 20.0
_GO_AHEAD = re.compile(r"\b(?:go|start|begin|ready|come[cç]\w+)\b|[开開]始|เริ่ม", re.IGNORECASE)

_CHOOSE = f"; listen, and set `speaker` to {', '.join(ORDINALS[:-1])} or {ORDINALS[-1]}, in order of speaking"
UNSETTLED = Exclusion("nothing settles which voice is the participant's" + _CHOOSE)
CONTRADICTED = Exclusion("the voice that answers is not the one in this person's other recordings" + _CHOOSE)
TOO_ALIKE = Exclusion("two of the voices are too alike to tell apart for sure" + _CHOOSE)
TOO_MANY = Exclusion("more than four voices were found" + _CHOOSE)
NO_SUCH_VOICE = Exclusion("`speaker` names a voice beyond those that could be told apart; supply `turns`")
EXAMINER_ALONE = Exclusion(
    "the one voice found seems to be an examiner's; listen, and set `speaker` to only if it is the "
    "participant's, or to second if two people speak"
)


@dataclass(frozen=True)
class Conversation:
    """One recording's voices, in the order of first speaking."""

    participant: str
    """Empty where nobody is named, as for a file on its own."""
    voices: list[Voice]
    lines: list[Line]
    """What is known of the words, in order. A line's speaker is its voice's index, as text."""
    chosen: int | None = None
    """The voice that the `speaker` column names."""
    is_battery: bool = False
    """In a whole visit the examiner says much else. The cutting checks who answers each test."""
    may_hide_a_voice: bool = False


def find_participants(
    conversations: Sequence[Conversation], elsewhere: Callable[[], Sequence[Conversation]] = tuple
) -> list[int | Exclusion]:
    """Give the index of the participant's voice in each recording, or why a person must choose.

    Where these leave a recording unsettled, staff are also sought among the rest of the study.
    """
    found = _weigh(conversations, ())
    if UNSETTLED not in found or not (others := elsewhere()):
        return found
    return [b if a == UNSETTLED else a for a, b in zip(found, _weigh(conversations, others), strict=True)]


def _weigh(conversations: Sequence[Conversation], others: Sequence[Conversation]) -> list[int | Exclusion]:
    examiners = [
        staff | {int(label) for label in find_examiners(one.lines)}
        for one, staff in zip(conversations, find_staff(conversations, others), strict=True)
    ]
    found = [_by_conduct(one, own) for one, own in zip(conversations, examiners, strict=True)]
    if sum(len(one.voices) > 1 for one in conversations) >= INTERVIEW_SHARE * len(conversations):
        found = [
            EXAMINER_ALONE if one.may_hide_a_voice and not one.voices[1:] and one.chosen is None else own
            for one, own in zip(conversations, found, strict=True)
        ]
    known: dict[str, dict[int, Voice]] = defaultdict(dict)
    for row, (one, index) in enumerate(zip(conversations, found, strict=True)):
        if one.participant and isinstance(index, int):
            known[one.participant][row] = one.voices[index]
    return [
        _with_own_voice(
            one, found[row], examiners[row], [v for r, v in known[one.participant].items() if r != row]
        )
        for row, one in enumerate(conversations)
    ]


def find_staff(conversations: Sequence[Conversation], others: Sequence[Conversation] = ()) -> list[set[int]]:
    """Give each recording's voices that are also heard beside several other participants."""
    heard = [
        (one.participant, voice)
        for one in (*conversations, *others)
        if one.participant and len(one.voices) > 1
        for index, voice in enumerate(one.voices)
        if index != one.chosen
    ]
    if not heard:
        return [set() for _ in conversations]
    names, people = np.unique([person for person, _ in heard], return_inverse=True)
    prints = Voiceprints.of([voice for _, voice in heard])
    least = max(LEAST_OTHER_PEOPLE, LEAST_SHARE_OF_PEOPLE * len(names))
    staff = []
    for one in conversations:
        met = np.zeros((len(one.voices), len(names)), bool)
        voices, matches = np.nonzero(Voiceprints.of(one.voices).contrast(prints) < RECURRING_CONTRAST)
        met[voices, people[matches]] = True
        # A person's recordings that hold two of these voices, as a copy does, tell nothing of either.
        telling = (met.sum(axis=0) == 1) & (names != one.participant) & bool(one.participant)
        staff.append(set(np.flatnonzero(met[:, telling].sum(axis=1) >= least).tolist()))
    return staff


def _by_conduct(one: Conversation, examiners: set[int]) -> int | Exclusion:
    if one.chosen is not None:
        return one.chosen if one.chosen < len(one.voices) else NO_SUCH_VOICE
    if len(one.voices) > len(ORDINALS):
        return TOO_MANY
    if _gives_go_ahead(one):
        examiners = examiners | {0}
    candidates = [index for index in range(len(one.voices)) if index not in examiners]
    found = candidates[0] if len(candidates) == 1 else _who_answers(one, candidates, examiners)
    if found is None or _instructs(one, found):
        return UNSETTLED if one.voices[1:] else EXAMINER_ALONE
    return (
        found if is_distinct(one.voices, found) and not _hides_answers(one, found, examiners) else TOO_ALIKE
    )


def _hides_answers(one: Conversation, index: int, examiners: set[int]) -> bool:
    """A participant who sounds like the examiner is lost in that voice, and would leave a relative.

    The sign is that the examiner's voice goes on after the instructions as if it were answering them.
    """
    theirs = [line for line in one.lines if int(line.speaker or 0) in examiners]
    if not (cues := _cues(one, examiners)):
        return False
    if _answers_itself(one, cues, index):
        return True
    spans = [merge((line.start_s or 0, line.end_s or 0) for line in lines) for lines in (theirs, cues)]
    other = [span for span in subtract(*spans) if span.start_s > spans[1][0].start_s]
    speech = one.voices[index].speech
    cued_s = max((span.end_s for span in spans[1] if span.start_s < speech[0].start_s), default=0)
    before_reply = intersect(other, [Span(cued_s, speech[0].start_s)]) if cued_s else []
    is_listing = len(merge(before_reply, ANSWER_PAUSE_S)) >= LISTED_ANSWERS
    return is_listing or (not one.is_battery and total_s(other) > max(LONG_ANSWER_S, total_s(speech)))


def _cues(one: Conversation, examiners: set[int]) -> list[Line]:
    """Give the examiners' instructions, questions and go-aheads."""
    return [
        line
        for line in one.lines
        if int(line.speaker or 0) in examiners
        and (_GO_AHEAD.search(line.text) or conduct_of([line])[line.speaker or ""].points)
    ]


def _answers_itself(one: Conversation, cues: list[Line], index: int) -> bool:
    """Examiners do go on after a cue. It counts if the voices are alike, or only they follow a question."""
    replies = [(cue, reply) for cue, reply in pairwise(one.lines) if cue in cues and reply not in cues]
    own = [
        cue for cue, reply in replies if reply.speaker == cue.speaker and not is_acknowledgement(reply.text)
    ]
    if min(one.voices[index].contrasts, default=CLEAR_CONTRAST) < CLEAR_CONTRAST:
        return bool(own)
    is_silent = all(reply.speaker != str(index) for _, reply in replies)
    return is_silent and any(cue.text[-1] in "?？吗嗎" for cue in own)


def _gives_go_ahead(one: Conversation) -> bool:
    """A recording may begin after the instructions, with "ready? go" in a voice that is not heard again."""
    opener, *later = one.voices
    if (
        not later
        or total_s(opener.speech) > GO_AHEAD_S
        or opener.speech[-1].end_s > later[0].speech[0].start_s
    ):
        return False
    return any(_GO_AHEAD.search(line.text) for line in one.lines if line.speaker == "0")


def first_to_answer(rounds: Iterable[Sequence[K]]) -> K | None:
    """Tell the participant from a relative, who may get in first now and then.

    A round lists who spoke after one of the examiner's cues, in order. One is enough if nobody joins in.
    """
    answered = list(filter(None, rounds))
    if not answered:
        return None
    (best, most), *rivals = Counter(speakers[0] for speakers in answered).most_common(2)
    if not rivals:
        return best if most > 1 or len(set(answered[0])) == 1 else None
    return best if most >= LEAST_LEAD * rivals[0][1] else None


def _who_answers(one: Conversation, candidates: list[int], examiners: set[int]) -> int | None:
    """Count the answers to instructions and questions, or failing that to all that the examiner says."""
    if not (candidates and examiners):
        return None
    starts = sorted((span.start_s, index) for index, voice in enumerate(one.voices) for span in voice.speech)
    runs = [list(run) for _, run in groupby(starts, lambda start: start[1] in examiners)]
    cues_s = [line.end_s or 0 for line in _cues(one, examiners)]
    rounds = [
        (any(asked[0][0] < at_s <= answers[0][0] for at_s in cues_s), [index for _, index in answers])
        for asked, answers in pairwise(runs)
        if asked[0][1] in examiners
    ]
    conduct = conduct_of(one.lines)
    rounds += [
        (True, [n]) for n in candidates if str(n) in conduct for _ in range(conduct[str(n)].compliance)
    ]
    for counted in ([who for is_cued, who in rounds if is_cued], [who for _, who in rounds]):
        if len(counted) > 1 and (best := first_to_answer(counted)) is not None:
            return best
    if len(rounds) != 1:
        return None
    # A word list has one instruction. Its one answer counts if the others only put in a word on the way.
    best, floor = rounds[0][1][0], [index for _, index in starts if index in candidates]
    put_in_s = sum(total_s(one.voices[index].speech) for index in candidates if index != best)
    return best if floor[0] == floor[-1] == best and put_in_s < total_s(one.voices[best].speech) else None


def _instructs(one: Conversation, index: int) -> bool:
    """An instruction in this voice is an examiner's, unless another voice gave one before it."""
    for speaker, lines in groupby(one.lines, key=lambda line: line.speaker):
        texts = [line.text for line in lines]
        if any(map(gives_instruction, [" ".join(texts), *texts])):
            return bool(speaker == str(index))
    return False


def is_distinct(voices: list[Voice], index: int) -> bool:
    return all(contrast >= SURE_CONTRAST for contrast in voices[index].contrasts)


def _with_own_voice(
    one: Conversation, found: int | Exclusion, examiners: set[int], elsewhere: list[Voice]
) -> int | Exclusion:
    """Weigh in the voice that is the participant's in their other recordings."""
    if one.chosen is not None or not elsewhere or found in (TOO_MANY, EXAMINER_ALONE):
        return found
    contrasts = Voiceprints.of(one.voices).contrast(Voiceprints.of(elsewhere))
    recurring = np.flatnonzero(contrasts.min(axis=1) < RECURRING_CONTRAST).tolist()
    if len(recurring) != 1 or (own := int(recurring[0])) == found:
        return found
    if found != UNSETTLED or own in examiners or _instructs(one, own):
        return CONTRADICTED if one.is_battery else UNSETTLED
    return own if is_distinct(one.voices, own) else TOO_ALIKE
