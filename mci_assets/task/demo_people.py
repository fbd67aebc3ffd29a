"""The synthetic participants."""

from dataclasses import dataclass

import numpy as np

PEOPLE_PER_LANGUAGE = {"en": 20, "zh": 12, "th": 32}

Row = dict[str, str]
"""A row of recordings.csv, with paths relative to data/."""


@dataclass(frozen=True)
class Person:
    id: str
    number: int
    """Seeds everything that is particular to this person."""
    language: str
    has_mci: bool
    age: int
    sex: str
    education: int
    mmse: int


def invent_people(per_language: dict[str, int] = PEOPLE_PER_LANGUAGE) -> list[Person]:
    """Balance sex and language, and draw age and education whatever the diagnosis."""
    random = np.random.default_rng(0)
    people: list[Person] = []
    for language, count in per_language.items():
        for pair in range(count // 2):
            for has_mci in random.permutation([False, True]).tolist():
                age, education = int(random.integers(66, 88)), int(random.integers(8, 19))
                mmse = int(random.integers(22, 28) if has_mci else random.integers(26, 31))
                number = len(people) + 1
                sex = "FM"[pair % 2]
                people.append(Person(f"SYN{number:03}", number, language, has_mci, age, sex, education, mmse))
    return people
