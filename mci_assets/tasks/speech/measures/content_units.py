"""Content units: which of the facts on a list a person mentions (Croisile et al., 1996)."""

import re
from collections.abc import Iterator, Mapping, Sequence

from mci_assets.audio.stemming import stem
from mci_assets.tasks.speech.measures.content_words import split_words
from mci_assets.tasks.speech.measures.lexical import units_in

MOST_WORDS_BETWEEN = 3
STOP = "."
# A row of dots is a hesitation, within a sentence.
SENTENCE_END = re.compile(r"(?<!\.)\.(?=\s|$)|[?!。？！]")
# Model-labelled. A bare "no" corrects the word before, and "I hope he doesn't fall" does tell of the fall.
DENIALS = {
    "en": r"(?:not|never|nobody|(?:is|are|was|were|did)n't|(?:is|are|there's|see) no)(?: an?| any)?",
    "zh": r"(?<!有 )没(?: 有)?|(?<!是 )不(?: 是)?",
    "pt": r"não|nunca|ninguém",
}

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
        if said := split_words(units_in(sentence), language):
            words += [*said, *[STOP] * (MOST_WORDS_BETWEEN - 1)]
    return words


def find_units(words: Sequence[str], units: UnitList, language: str | None) -> dict[str, str | None]:
    """Give each unit the first words that earned it, or None. "Water run" matches "water is running".

    Raters credit a mention, but not a denial: "the water is not running".
    """
    text = "".join(f" {stem(word, language)}" for word in words)
    denied = _denied(words, language)

    def mentions(phrase: Phrase) -> Iterator[range]:
        parts = [part for word in phrase for part in word]
        is_denial = bool(_denied(parts, language))  # As "not notice" is.
        for found in re.finditer(_pattern(phrase, language), text):
            first = text.count(" ", 0, found.start())
            places = range(first, first + found[0].count(" "))
            if is_denial or denied.isdisjoint(places):
                yield places

    earned: dict[str, str | None] = {}
    for unit, phrases in units.items():
        places = min((one for phrase in phrases for one in mentions(phrase)), key=min, default=range(0))
        earned[unit] = " ".join(words[place] for place in places if words[place] != STOP) or None
    return earned


def measure_units(earned: Mapping[str, str | None], word_count: float) -> dict[str, float | None]:
    count = sum(words is not None for words in earned.values())
    return {
        "content_unit_count": count,
        "content_unit_share": count / len(earned),
        "content_units_per_100_words": 100 * count / word_count,
    }


def _denied(words: Sequence[str], language: str | None) -> set[int]:
    """Give the places of the words that come straight after a denial."""
    text = " ".join(words)
    found = re.finditer(rf"(?<!\S)(?:{DENIALS[language]}) ", text) if language in DENIALS else ()
    return {text.count(" ", 0, match.end()) for match in found}


def _pattern(phrase: Phrase, language: str | None) -> str:
    words = ("".join(f" {re.escape(stem(part, language))}" for part in word) for word in phrase)
    return rf"(?: \S+){{0,{MOST_WORDS_BETWEEN}}}?".join(words) + r"(?!\S)"
