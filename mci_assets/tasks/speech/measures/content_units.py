"""Content units: which of the facts on a list a person mentions (Croisile et al., 1996)."""

import re
from collections.abc import Mapping, Sequence

from mci_assets.audio.words import find_words
from mci_assets.tasks.speech.measures.lexical import to_units
from mci_assets.tasks.speech.measures.stems import split_words, stem

MOST_WORDS_BETWEEN = 3
STOP = "."
# A row of dots is a hesitation, within a sentence.
SENTENCE_END = re.compile(r"(?<!\.)\.(?=\s|$)|[?!。？！]")

Phrase = Sequence[Sequence[str]]
"""Its words in order, each as the parts that `split_words` gives: a Chinese word has one per character."""
UnitList = Mapping[str, Sequence[Phrase]]
"""Each unit, and the phrases of which any one shows it."""


def words_and_stops(text: str, language: str | None) -> list[str]:
    """Give the words to search. A sentence's end takes up most of the gap that a phrase allows.

    "The water is off. Run along" is no overflow, but a halting "water is. Running" is one.
    """
    words: list[str] = []
    for sentence in SENTENCE_END.split(text):
        if said := split_words(to_units(match[0] for match in find_words(sentence)), language):
            words += [*said, *[STOP] * (MOST_WORDS_BETWEEN - 1)]
    return words


def find_units(words: Sequence[str], units: UnitList, language: str | None) -> dict[str, str | None]:
    """Give each unit the first words that earned it, or None. "Water run" matches "water is running"."""
    text = "".join(f" {stem(word, language)}" for word in words)
    earned: dict[str, str | None] = dict.fromkeys(units)
    for unit, phrases in units.items():
        if found := re.search("|".join(_pattern(phrase, language) for phrase in phrases), text):
            first = text.count(" ", 0, found.start())
            earned[unit] = " ".join(w for w in words[first : first + found[0].count(" ")] if w != STOP)
    return earned


def measure_units(earned: Mapping[str, str | None], word_count: float) -> dict[str, float | None]:
    count = sum(words is not None for words in earned.values())
    return {
        "content_unit_count": count,
        "content_unit_share": count / len(earned),
        "content_units_per_100_words": 100 * count / word_count,
    }


def _pattern(phrase: Phrase, language: str | None) -> str:
    words = ("".join(f" {re.escape(stem(part, language))}" for part in word) for word in phrase)
    return rf"(?: \S+){{0,{MOST_WORDS_BETWEEN}}}?".join(words) + r"(?!\S)"
