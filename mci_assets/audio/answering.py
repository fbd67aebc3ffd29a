"""Which voice answers the examiner, where a relative speaks too."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby, pairwise
from typing import TypeVar

from mci_assets.audio.conversation import Conversation
from mci_assets.audio.instructions import conduct_of
from mci_assets.audio.spans import total_s

K = TypeVar("K", bound=Hashable)

# The participant is first to answer this many times as often as anybody else.
LEAST_LEAD = 3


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


def who_answers(one: Conversation, candidates: list[int], examiners: set[int]) -> int | None:
    """Count the answers to instructions and questions, or failing that to all that the examiner says."""
    if not (candidates and examiners):
        return None
    starts = sorted((span.start_s, index) for index, voice in enumerate(one.voices) for span in voice.speech)
    runs = [list(run) for _, run in groupby(starts, lambda start: start[1] in examiners)]
    cues_s = [line.end_s or 0 for line in one.cues(examiners)]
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
