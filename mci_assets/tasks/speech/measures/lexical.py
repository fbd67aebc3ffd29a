"""Measures of wording. Chinese is counted in characters, which needs no dictionary to go wrong."""

import re
from collections.abc import Iterable, Sequence

from mci_assets.audio.languages import is_dialect
from mci_assets.audio.words import HAN, THAI, find_words
from mci_assets.tasks.speech.dictionary import WORD_MEASURES

MATTR_WINDOW = 20
LONGEST_REPEAT = 4
FEWEST_DISTINCT_WORDS = 3

UNIT = re.compile(f"[{HAN}]|[^{HAN}]+")
FILLER = re.compile("u+h+m*|u+m+|e+r+m*|a+h+|e+h+|h+m+|m+h?m+|[嗯呃诶欸]")
# Other languages have their own fillers, and "um" and "er" are words in some.
PRONOUNS = {
    "en": re.compile(
        r"\b(i|me|my|you|your|he|him|his|she|her|it|its|we|us|our|they|them|their|this|that|these|those)\b"
    ),
    "zh": re.compile("(?<!其 )[我你您他她它这那]"),
}
VAGUE_WORDS = {
    "en": re.compile(r"\b(things?|stuff|something|somebody|someone|somewhere|anything|whatever)\b"),
    "zh": re.compile("东 西|什 么|啥|玩 意"),
}
# Doubling most characters makes a word (妈妈, 看看); doubling these is a stumble.
NEVER_DOUBLED = set("我你他她它这那在有是就的和把也还很")


def to_units(words: Iterable[str]) -> list[str]:
    """Lower the case, give Chinese as characters however it was divided, and Thai as dictionary words."""
    units = (unit for word in words for unit in UNIT.findall(word.lower().replace("’", "'")))
    return [word for unit in units for word in (_thai_words(unit) if re.match(f"[{THAI}]", unit) else [unit])]


def units_in(text: str) -> list[str]:
    return to_units(match[0] for match in find_words(text))


def _thai_words(clause: str) -> list[str]:
    from pythainlp.tokenize import word_tokenize

    return list(word_tokenize(clause, keep_whitespace=False))


def drop_fillers(units: Sequence[str], language: str | None) -> list[str]:
    return [unit for unit in units if not (language in PRONOUNS and FILLER.fullmatch(unit))]


def is_description(units: Sequence[str], language: str | None) -> bool:
    """Tell connected speech from what Whisper writes for a held vowel or a noise."""
    return len(set(drop_fillers(units, language))) >= FEWEST_DISTINCT_WORDS


def measure_words(
    units: Sequence[str], language: str | None, verbatim: bool, marked_fillers: int = 0
) -> dict[str, float | None]:
    """`marked_fillers` are those that a transcriber marked, which are not among the units."""
    words = drop_fillers(units, language)
    measures: dict[str, float | None] = dict.fromkeys(WORD_MEASURES)
    measures |= {"word_count": len(words), "mattr_ratio": mattr(words)}
    if not words:
        return measures
    counts = {"repeats": count_repeats(words)}
    if language in PRONOUNS and not is_dialect("".join(words)):
        text = " ".join(words)
        counts["pronouns"] = len(PRONOUNS[language].findall(text))
        counts["vague_words"] = len(VAGUE_WORDS[language].findall(text))
        if verbatim:
            counts["fillers"] = len(units) - len(words) + marked_fillers
    return measures | {f"{name}_per_100_words": 100 * count / len(words) for name, count in counts.items()}


def mattr(words: Sequence[str]) -> float | None:
    """Give the moving-average type-token ratio (Covington and McFall, 2010), which length does not bias."""
    starts = range(len(words) - MATTR_WINDOW + 1)
    if not starts:
        return None
    return sum(len(set(words[start : start + MATTR_WINDOW])) for start in starts) / len(starts) / MATTR_WINDOW


def count_repeats(words: Sequence[str]) -> int:
    """Count the times that a word or a short phrase is at once said again."""
    count = position = 0
    while position < len(words):
        length = next((n for n in range(1, LONGEST_REPEAT + 1) if _repeats_at(words, position, n)), 0)
        count += bool(length)
        position += length or 1
    return count


def _repeats_at(words: Sequence[str], start: int, length: int) -> bool:
    if words[start : start + length] != words[start + length : start + 2 * length]:
        return False
    return length > 1 or words[start] in NEVER_DOUBLED or not re.fullmatch(f"[{HAN}]", words[start])
