"""Telling a rare word from a misspelling, and both from what is no word at all."""

import re
from collections.abc import Collection, Mapping
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from mci_assets.audio.word_frequency import zipf

EVERYDAY_ZIPF = 3.0
"""On this scale "carrot" is 3.6, "turnip" 2.9, and the misspelling "seperate" 2.8."""
SHORTEST_TO_MEND, LONG_WORD = 4, 7


def answer_zipf(word: str, language: str | None) -> float:
    """An answer of several words is taken to be as rare as its rarest."""
    return min((zipf(part, language) or 0 for part in word.replace("-", " ").split()), default=0)


def is_english(answer: str) -> bool:
    words = answer.replace("-", " ").split()
    return all(answer_zipf(word, "en") >= EVERYDAY_ZIPF or word in _dictionary() for word in words)


def is_made_up(answer: str) -> bool:
    """Know a word that is in neither the English dictionary nor the word counts."""
    return bool(re.fullmatch("[a-z]+", answer)) and not zipf(answer, "en") and answer not in _dictionary()


def nearest_spellings(word: str, spellings: Collection[str]) -> list[str]:
    """Give the nearest with the same first letter: one slip away, or two in a long word or in its vowels."""
    near = process.extract(word, list(spellings), scorer=OSA.distance, score_cutoff=2, limit=None)
    likely = [
        (slips, one)
        for one, slips, _ in near
        if len(word) >= SHORTEST_TO_MEND and one[0] == word[0]
        if slips < 2 or len(word) >= LONG_WORD or (len(one) == len(word) and _sounds_alike(one, word))
    ]
    return [one for slips, one in likely if slips == likely[0][0]]


@cache
def mend_english(word: str) -> str | None:
    """Give the word that a misspelling stands for. Slang such as "parp" is left alone."""
    if not re.fullmatch("[a-z]+", word) or is_english(word):
        return None

    def signs(one: str) -> int:
        return is_made_up(word) + _sounds_alike(one, word) + (OSA.distance(one, word) == 1)

    def likelihood(
        one: str,
    ) -> tuple[int, ...]:  # Swapped letters, and then a dropped one, are the usual slips.
        return sorted(one) == sorted(word), signs(one), -Indel.distance(one, word), _dictionary()[one]

    near = (one for one in nearest_spellings(word, _dictionary()) if answer_zipf(one, "en") >= EVERYDAY_ZIPF)
    return max((one for one in sorted(near) if signs(one) > 1), key=likelihood, default=None)


def _sounds_alike(first: str, second: str) -> bool:
    """Poor spellers err in vowels, in doubled letters and in h."""
    return len({re.sub(r"[aeiouh]|(.)(?=\1)", "", word) for word in (first, second)}) == 1


@cache
def _dictionary() -> Mapping[str, int]:
    from spellchecker import SpellChecker

    return SpellChecker(language="en").word_frequency.dictionary
