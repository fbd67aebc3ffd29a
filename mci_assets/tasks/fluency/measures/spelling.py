"""Telling a rare word from a misspelling, and both from what is no word at all."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from mci_assets.audio.word_frequency import word_shares, zipf

EVERYDAY_ZIPF = 3.0
"""On this scale "carrot" is 3.6, "turnip" 2.9, and the misspelling "seperate" 2.8."""
OBSCENE = re.compile(r"fuck|shit|cunt|fag|nigg|slut|whore|bitch|twat|wank|piss|asshole|arsehole|bastard")
"""These count when they are said, but are never put into a person's mouth by a guess."""
SHORTEST_TO_MEND, LONG_WORD = 4, 7
# The dictionary is American, and lacks some plurals. Each of these leads to the spelling that it has.
_OTHER_SPELLINGS = [
    (r"(?<=[a-z]{2})([iy])s(?=(?:e|es|ed|ers?|ing|ingly|ations?)$)", r"\1z"),
    (r"(?<=[a-z]{3})our", "or"),
    (r"(?<=[bht])re(?=s?$|glass)", "er"),
    (r"(?<=[a-z])[ao]e(?=[a-rt-z])", "e"),
    (r"plough", "plow"),
    (r"(?<=[a-z]{2}[^hosuxyz])s$", ""),
]


def answer_zipf(word: str, language: str | None) -> float:
    """An answer of several words is taken to be as rare as its rarest."""
    return min((zipf(part, language) or 0 for part in word.replace("-", " ").split()), default=0)


def is_english(answer: str) -> bool:
    words = answer.replace("-", " ").split()
    return all(answer_zipf(word, "en") >= EVERYDAY_ZIPF or _is_listed(word) for word in words)


def is_made_up(answer: str) -> bool:
    """Know a word that is in neither the English dictionary nor the word counts."""
    return bool(re.fullmatch("[a-z]+", answer)) and not zipf(answer, "en") and not _is_listed(answer)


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
    return max(
        (one for one in sorted(near) if signs(one) > 1 and not OBSCENE.match(one)),
        key=likelihood,
        default=None,
    )


def _is_listed(word: str) -> bool:
    """Know a word however it is rightly typed, so that "prise" is never mended to "praise"."""
    forms = {word}
    for pattern, other in _OTHER_SPELLINGS:
        forms |= {re.sub(pattern, other, form) for form in forms}
    return any(form in _dictionary() for form in forms) or word in _without_accents()


@cache
def _without_accents() -> frozenset[str]:
    """Give borrowed words as a keyboard types them: souffle, fete, plie."""
    accented = (unicodedata.normalize("NFD", word) for word in word_shares("en") if not word.isascii())
    return frozenset(re.sub("[\u0300-\u036f]", "", word) for word in accented)


def _sounds_alike(first: str, second: str) -> bool:
    """Poor spellers err in vowels, in doubled letters and in h."""
    return len({re.sub(r"[aeiouh]|(.)(?=\1)", "", word) for word in (first, second)}) == 1


@cache
def _dictionary() -> Mapping[str, int]:
    from spellchecker import SpellChecker

    return SpellChecker(language="en").word_frequency.dictionary
