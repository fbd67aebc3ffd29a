"""Studies of interviews spliced from real voices, in which the examiners recur.

The voices read sentences, so a script stands in for what a recogniser would hear in each turn.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from mci_assets.audio.activity import FRAME, frame_rms, silero_voice
from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, Samples, cut, decode
from mci_assets.audio.settings import ActivitySettings
from mci_assets.audio.spans import Span, merge
from mci_assets.audio.transcript import Line
from samples import DATA
from samples.interviews import by_speaker, in_turn, utterances

Half = Literal["tuning", "test"]

EXAMINERS = {
    ("en", "tuning"): ["1998", "2414", "1688"],
    ("en", "test"): ["2033", "2609", "1069"],
    ("zh", "tuning"): ["S0765", "S0770"],
    ("zh", "test"): ["S0766", "S0903", "S0904"],
}
# E, P and R are the examiner, patient and relative. In the last, the relative gets in first.
PAIRS = ["EPEP", "EPEPE", "EPEPEP"]
TRIOS = ["EPRPEP", "EPEPRPE", "EPREPEP", "EREPEPEP"]
SCRIPTS = {
    "en": {
        "E": ["Tell me everything you see in this picture.", "Anything else?", "Good. Keep going.", "Okay."],
        "P": ["A boy is on a stool.", "Is that her mother?", "The water is running."],
        "R": ["Look at the sink, dear."],
    },
    "zh": {
        "E": ["请您描述一下这张图。", "还有吗？", "好，请继续。", "好的。"],
        "P": ["男孩站在凳子上。", "这是妈妈吗？", "水流出来了。"],
        "R": ["看看水池。"],
    },
}
LONGEST_S = 36.0
SHORTEST_TURN_S = 1.0


@dataclass(frozen=True)
class Scripted:
    patient: str
    samples: Samples
    turns: list[Line]

    def turns_of(self, role: str) -> list[Span]:
        return merge((t.start_s, t.end_s) for t in self.turns if t.speaker == role)


@cache
def voices(language: str, half: Half) -> dict[str, Samples]:
    """Give each person's speech, joined up. The two halves share nobody."""
    if language == "en":
        files = sorted((DATA / "cohort/librispeech_sex/audio").iterdir())[half == "tuning" :: 2]
        sounds = {file.name.partition("-")[0]: [decode(Clip(file))] for file in files}
        readers = [u for u in utterances("en", "librispeech") if u.speaker in EXAMINERS["en", half]]
        sounds |= by_speaker(readers)
    else:
        tuning = ("S0765", "S0767", "S0770")
        spoken = [u for u in utterances("zh", "aishell") if (u.speaker in tuning) == (half == "tuning")]
        sounds = by_speaker(spoken)
        if half == "tuning":
            sounds |= {u.file.stem: [u.sound()] for u in utterances("zh", "fleurs")}
    return {name: np.concatenate([_trimmed(sound) for sound in own]) for name, own in sounds.items()}


def studies(language: str, half: Half, count: int, seed: int = 0) -> Iterator[list[Scripted]]:
    """Give `count` interviews in studies of up to ten. Every third has a relative."""
    random, people, made = np.random.default_rng(seed), voices(language, half), 0
    while made < count:
        staff = random.choice(EXAMINERS[language, half], 2 if language == "en" else 1, replace=False).tolist()
        others = random.permutation([name for name in people if name not in staff]).tolist()
        study = []
        for index, patient in enumerate(others[: min(10 if language == "en" else 5, count - made)]):
            cast = {"E": staff[index % len(staff)], "P": patient}
            if made % 3 == 2:
                cast["R"] = next(name for name in np.roll(others, index // 3)[::-1] if name != patient)
            sounds = {role: people[name] for role, name in cast.items()}
            study.append(scripted(patient, sounds, random.uniform(0.1, 0.8), language, random))
            made += 1
        yield study


def scripted(
    patient: str, sounds: dict[str, Samples], share: float, language: str, random: np.random.Generator
) -> Scripted:
    """Splice an interview in which the patient has about `share` of the speech."""
    order = str(random.choice(TRIOS if "R" in sounds else PAIRS))
    of_relative = random.uniform(0.2, 0.45) * (1 - share) * ("R" in sounds)
    shares = {"P": share, "R": of_relative, "E": 1 - share - of_relative}
    whole_s = min(LONGEST_S, *(len(sound) / RATE / shares[role] for role, sound in sounds.items()))
    pieces = {
        role: iter(_pieces(sound, whole_s * shares[role], order.count(role), random))
        for role, sound in sounds.items()
    }
    samples, places = in_turn([next(pieces[role]) for role in order], random.uniform(0.3, 0.7))
    texts = {role: iter(lines) for role, lines in SCRIPTS[language].items()}
    turns = [Line(next(texts[role]), *place, role) for role, place in zip(order, places, strict=True)]
    return Scripted(patient, samples, turns)


def _pieces(sound: Samples, length_s: float, count: int, random: np.random.Generator) -> Sequence[Samples]:
    """Cut consecutive turns from anywhere in a person's speech, at quiet moments."""
    spare_s = max(0, length_s - count * SHORTEST_TURN_S)
    lengths = SHORTEST_TURN_S + spare_s * random.dirichlet([3] * count)
    sound = np.roll(sound, random.integers(len(sound)))
    rms = frame_rms(sound)
    edges = (np.cumsum([0.15, *lengths]) * RATE / FRAME).astype(int).clip(4, len(rms) - 4)
    cuts = [(edge - 4 + rms[edge - 4 : edge + 4].argmin()) * FRAME for edge in edges]
    return np.split(sound, cuts)[1:-1]


def _trimmed(sound: Samples) -> Samples:
    speech = silero_voice(sound, ActivitySettings())
    return cut(sound, Span(max(0, speech[0].start_s - 0.15), speech[-1].end_s + 0.15))
