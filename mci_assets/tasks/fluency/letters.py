"""The letter of a fluency task. Imports nothing heavy, since the table checks use it."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

THAI_LEADING_VOWELS = "เแโใไ"
FEWEST_WORDS_TO_INFER = 3
SHARE_TO_INFER = 2 / 3
LEAD_TO_INFER = 4


def is_thai(text: str) -> bool:
    return "\u0e01" <= text[:1] <= "\u0e5b"


def letter_of(prompt: str) -> str:
    """Give a prompt in the form that words are compared with."""
    return unicodedata.normalize("NFC", prompt).strip().lower()


def letter_problem(prompt: str) -> str | None:
    """Say why a prompt cannot be the task's letter. An empty one is fine: the list may show its letter."""
    letter = letter_of(prompt)
    if not letter or (len(letter) == 1 and ("ก" <= letter <= "ฮ" or letter.islower())):
        return None
    return "a fluency prompt must be one letter, such as F or ก; categories such as animals are not scored"


def initial(word: str) -> str:
    """Give a word's first letter without its accent, passing over a Thai vowel written before it."""
    first = word[1:2] if word[:1] in THAI_LEADING_VOWELS else word[:1]
    return unicodedata.normalize("NFD", first)[:1]


def begins_with(word: str, letter: str) -> bool:
    return initial(word) == letter or word.startswith(letter)


def infer_letter(words: Iterable[str]) -> str | None:
    """Give the letter that begins most of the distinct words, if no other letter comes near it."""
    initials = Counter(map(initial, set(words)))
    (letter, count), (_, next_count), *_ = [*initials.most_common(2), ("", 0), ("", 0)]
    needed = max(FEWEST_WORDS_TO_INFER, SHARE_TO_INFER * initials.total(), LEAD_TO_INFER * next_count)
    return letter if count >= needed and not letter_problem(letter) else None
