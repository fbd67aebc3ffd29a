"""The words that carry content, and how common they are. Works in any language."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from statistics import fmean

from mci_assets.audio.word_frequency import word_shares, zipf
from mci_assets.audio.words import HAN
from mci_assets.tasks.speech.measures.lexical import drop_fillers

FUNCTION_WORD_ZIPF = 6.0
"""Once in a thousand words. About a hundred words of a language are that common, nearly all grammatical."""
LONGEST_CHINESE_WORD = 4
IS_HAN = re.compile(f"[{HAN}]")


def split_words(units: Sequence[str], language: str | None) -> list[str]:
    """Drop fillers, and part what is written as one: "disse-lhe" or "l'eau"."""
    joiners = "-" if language == "en" else "[-']"
    return [word for unit in drop_fillers(units, language) for word in re.split(joiners, unit) if word]


def content_words(words: Sequence[str], language: str | None) -> list[str]:
    """Join Chinese characters into words, and drop the function words, where frequencies are known."""
    joined: list[str] = []
    for is_han, run in groupby(words, lambda word: bool(IS_HAN.match(word))):
        parts = list(run)
        joined += _longest_words("".join(parts), word_shares(language)) if is_han else parts
    return [word for word in joined if (zipf(word, language) or 0) < FUNCTION_WORD_ZIPF]


def measure_frequency(content: Sequence[str], language: str | None) -> dict[str, float | None]:
    """Unlisted words are left out: they are mostly names and slips of typing, not rare words."""
    known = [value for word in content if (value := zipf(word, language))]
    return {"word_frequency_zipf": fmean(known) if known else None}


def _longest_words(characters: str, vocabulary: Mapping[str, float]) -> Iterator[str]:
    start = 0
    while start < len(characters):
        candidates = (characters[start : start + size] for size in range(LONGEST_CHINESE_WORD, 1, -1))
        yield (word := next((each for each in candidates if each in vocabulary), characters[start]))
        start += len(word)
