"""Recordings for the audio benchmarks, put together from real speakers."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mci_assets.audio.activity import levelling_gain
from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import RATE, Samples, decode
from mci_assets.audio.spans import Span
from samples import DATA


@dataclass(frozen=True)
class Utterance:
    file: Path
    speaker: str
    text: str

    def sound(self) -> Samples:
        return decode(Clip(self.file))


@dataclass(frozen=True)
class Interview:
    samples: Samples
    participant: list[Span]
    interviewer: list[Span]


def utterances(language: str, corpus: str, data: Path = DATA) -> list[Utterance]:
    folder = data / "speech" / language
    with (folder / "references.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["file"].startswith(corpus)]
    return sorted(
        (Utterance(folder / r["file"], r["speaker"], r["text"]) for r in rows), key=lambda u: u.file
    )


def by_speaker(spoken: Sequence[Utterance]) -> dict[str, list[Samples]]:
    return {
        name: [u.sound() for u in spoken if u.speaker == name] for name in sorted({u.speaker for u in spoken})
    }


def in_turn(sounds: Sequence[Samples], gap_s: float = 0.5) -> tuple[Samples, list[Span]]:
    """Join sounds at one level, over faint noise, and give each one's place."""
    parts, places, time_s = [], [], gap_s
    for sound in sounds:
        parts += [np.zeros(round(gap_s * RATE)), sound * levelling_gain(sound)]
        places.append(Span(time_s, time_s + len(sound) / RATE))
        time_s = places[-1].end_s + gap_s
    joined = np.concatenate([*parts, np.zeros(round(gap_s * RATE))])
    return (joined + np.random.default_rng(0).normal(0, 3e-4, len(joined))).astype(np.float32), places


def interview(
    answers: Sequence[Samples], asker: Sequence[Samples], questions: int, question_s: float
) -> Interview:
    """Put a question, cut from the asker's speech, before each of the first answers."""
    asked, length = np.concatenate(asker), round(question_s * RATE)
    turns = []
    for index, answer in enumerate(answers):
        if index < questions and (index + 1) * length <= len(asked):
            turns.append((False, asked[index * length : (index + 1) * length]))
        turns.append((True, answer))
    samples, places = in_turn([sound for _, sound in turns])
    spans = [
        [p for p, (answers, _) in zip(places, turns, strict=True) if answers is side]
        for side in (True, False)
    ]
    return Interview(samples, *spans)
