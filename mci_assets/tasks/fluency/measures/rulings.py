"""Which words of a list count, and why the others do not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from mci_assets.audio.spans import Span
from mci_assets.tasks.fluency.letters import begins_with, is_thai
from mci_assets.tasks.fluency.measures.tokens import Token

Ruling = Literal[
    "counted",
    "repeat",
    "number",
    "same stem",
    "wrong letter",
    "filler",
    "fragment",
    "remark",
    "too long",
    "out of time",
]
QUALIFYING: frozenset[Ruling] = frozenset({"counted", "repeat", "number", "same stem"})

LONGEST_WORD = 60
_FILLER = re.compile(
    "u+[hm]+|e+rm*|e+h+|a+h+m*|o+h+|h+m+|m+h?m+|huh|uh-huh|mm-hmm"
    "|เอ[่้]?อ+|อ[่้]า+|อื[่้]?[มอ]+|อ๋อ+|เอิ่ม+|เอ๊ะ|ฮืม+|ก็|ครับ|ค่ะ|คะ|นะ"
)
_NUMBER = re.compile(
    "(?:(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand|[mb]illion"
    "|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)(?:-|$))+"
    "|(?:ศูนย์|หนึ่ง|เอ็ด|สอง|ยี่สิบ|สาม|สี่|ห้า|หก|เจ็ด|แปด|เก้า|สิบ|ร้อย|พัน|หมื่น|แสน|ล้าน)+"
)
_ONE_LETTER_WORDS = frozenset("aioé")
_ALIGNERS_SILENCE = frozenset({"sil", "sp", "spn"})


@dataclass(frozen=True)
class RuledWord:
    """A word with its ruling. A possible name is flagged for a person to judge, and still counts."""

    word: str
    raw: str
    ruling: Ruling
    possible_name: bool = False
    cluster: int | None = None
    start_s: float | None = None


def why_not_a_word(token: Token) -> Ruling | None:
    """Rule out what is no answer under any letter."""
    word = token.word
    if token.is_remark or word in _ALIGNERS_SILENCE:
        return "remark"
    if len(word) > LONGEST_WORD:
        return "too long"
    if _FILLER.fullmatch(word):
        return "filler"
    if word.endswith("-") or (len(word) == 1 and word not in _ONE_LETTER_WORDS):
        return "fragment"
    return None


def rule_on(
    tokens: Sequence[Token], letter: str, language: str | None, window: Span | None = None
) -> list[RuledWord]:
    """Rule on each word in turn. One with no time is taken to lie within the window."""
    said: set[str] = set()
    stems: set[str] = set()

    def ruling_on(token: Token) -> Ruling:
        word = token.word
        if (
            window
            and token.time
            and (token.time.end_s < window.start_s or token.time.start_s >= window.end_s)
        ):
            return "out of time"
        if ruling := why_not_a_word(token):
            return ruling
        if not begins_with(word, letter):
            return "wrong letter"
        if word in said:
            return "repeat"
        said.add(word)
        if _NUMBER.fullmatch(word):
            return "number"
        stem = _english_stem(word) if language == "en" else word
        if stem in stems:
            return "same stem"
        stems.add(stem)
        return "counted"

    # Capitals mark a name only in a list that is mostly without them, and not on its first word.
    capitals_tell = 2 * sum(token.raw[:1].isupper() for token in tokens) < len(tokens)
    ruled = []
    for place, token in enumerate(tokens):
        ruling = ruling_on(token)
        capitalised = capitals_tell and place > 0 and token.raw[:1].isupper()
        is_name = ruling in QUALIFYING and (capitalised or _is_known_name(token.word))
        start_s = token.time.start_s if token.time else None
        ruled.append(RuledWord(token.word, token.raw, ruling, is_name, start_s=start_s))
    return ruled


def _english_stem(word: str) -> str:
    from snowballstemmer import stemmer

    return str(stemmer("english").stemWord(word))


def _is_known_name(word: str) -> bool:
    if is_thai(word):
        return word in _thai_names()
    return bool(
        re.fullmatch(
            "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
            "|january|february|april|june|july|august|september|october|november|december",
            word,
        )
    )


@cache
def _thai_names() -> frozenset[str]:
    """Give countries and provinces, and those given names that are not also ordinary words."""
    from pythainlp import corpus

    given = (corpus.thai_female_names() | corpus.thai_male_names()) - corpus.thai_orst_words()
    return frozenset({*given, *corpus.countries(), *map(str, corpus.provinces()), "กรุงเทพ"})
