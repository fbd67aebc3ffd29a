"""The voices that recur across a study, beside one participant after another."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mci_assets.audio.conversation import Conversation
from mci_assets.audio.likeness import Voiceprints

# Voices in two recordings are one person's under this contrast. It is stricter than within a recording,
# since a voice is compared with hundreds.
RECURRING_CONTRAST = 0.65
# Staff are heard with this many other participants, and with this share of them.
LEAST_OTHER_PEOPLE = 2
LEAST_SHARE_OF_PEOPLE = 0.05
# Many recordings make a sure voiceprint, so from this contrast with it a voice is somebody else's.
OTHER_CONTRAST = 0.8


@dataclass(frozen=True)
class Staff:
    """What the rest of the study tells of one recording's voices."""

    voices: set[int] = field(default_factory=set)
    others: set[int] = field(default_factory=set)
    """The voices that are surely none of these people's."""


def find_staff(conversations: Sequence[Conversation], others: Sequence[Conversation] = ()) -> list[Staff]:
    """Compare each recording's voices with those that are also heard beside several other participants."""
    heard = [
        (one.participant, voice)
        for one in (*conversations, *others)
        if one.participant and len(one.voices) > 1
        for index, voice in enumerate(one.voices)
        if index != one.chosen
    ]
    if not heard:
        return [Staff() for _ in conversations]
    names, people = np.unique([person for person, _ in heard], return_inverse=True)
    prints = Voiceprints.of([voice for _, voice in heard])
    least = max(LEAST_OTHER_PEOPLE, LEAST_SHARE_OF_PEOPLE * len(names))
    staff = []
    for one in conversations:
        met = np.zeros((len(one.voices), len(names)), bool)
        own = Voiceprints.of(one.voices)
        matches = own.contrast(prints) < RECURRING_CONTRAST
        voices, places = np.nonzero(matches)
        met[voices, people[places]] = True
        # A person's recordings that hold two of these voices, as a copy does, tell nothing of either.
        telling = (met.sum(axis=0) == 1) & (names != one.participant) & bool(one.participant)
        recurring = met[:, telling].sum(axis=1) >= least
        nearest = own.contrast(prints.pooled(matches[recurring] & telling[people])).min(
            axis=1, initial=np.inf
        )
        found = (nearest < RECURRING_CONTRAST, nearest >= OTHER_CONTRAST)
        staff.append(Staff(*(set(np.flatnonzero(flags).tolist()) for flags in found)))
    return staff
