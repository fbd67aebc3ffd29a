"""The letter or category of a fluency task. Imports nothing heavy, since the table checks use it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from mci_assets.audio.words import HAN
from mci_assets.core.cells import folded
from mci_assets.core.recording import Recording
from mci_assets.task.prompt_files import find_prompt_file

ANIMALS = "animals"
BUILT_IN_LANGUAGES = ("en", "zh", "th")
LETTER_SETS = ("fas", "cfl", "prw", "pmr")
THAI_LEADING_VOWELS = "เแโใไ"
FEWEST_WORDS_TO_INFER = 3
SHARE_TO_INFER = 2 / 3
LEAD_TO_INFER = 4


def is_thai(text: str) -> bool:
    return "\u0e01" <= text[:1] <= "\u0e5b"


def prompt_of(written: str) -> str:
    """Spell a prompt one way: "Letter F" is f, and animals are animals in each built-in language."""
    prompt = re.sub(r"^letter[ _-]+(?=.$)", "", unicodedata.normalize("NFC", written).strip().lower())
    return ANIMALS if prompt in ("animal", "动物", "動物", "สัตว์") else prompt


def is_letter(prompt: str) -> bool:
    return len(prompt) == 1 and ("ก" <= prompt <= "ฮ" or prompt.islower())


def is_category(prompt: str) -> bool:
    return bool(prompt) and not is_letter(prompt)


def prompt_problem(written: str) -> str | None:
    """Say why a prompt can be no letter or category. An empty one is fine: the list may show its prompt."""
    prompt = prompt_of(written)
    is_name = sum(map(str.isalpha, prompt)) > (0 if re.fullmatch(f"[{HAN}]", prompt) else 1)
    if not prompt or is_letter(prompt) or (is_name and re.sub(r"\W", "", prompt) not in LETTER_SETS):
        return None
    return "a fluency prompt must be one letter, such as F or ก, or one category, such as animals"


def scheme_file(prompts: Path | None, written: str, language: str | None) -> Path | None:
    """Find the study's own scheme for a category, under the prompt as written or in its one spelling."""
    files = (
        find_prompt_file(prompts, f"{name}.{language}.scheme.csv") for name in (written, prompt_of(written))
    )
    return next(filter(None, files), None)


def missing_scheme(recording: Recording, prompts: Path) -> str | None:
    """Say which scheme a category needs, if the study lacks it."""
    prompt, language = prompt_of(recording.prompt or ""), recording.language
    if not is_category(prompt) or (prompt == ANIMALS and language in (None, *BUILT_IN_LANGUAGES)):
        return None
    names = "|".join(re.escape(folded(name)) for name in (prompt, recording.prompt or ""))
    wanted = re.compile(rf"(?:{names})\.{re.escape(language or '') or '[a-z]+'}\.scheme\.csv")
    if any(wanted.fullmatch(folded(file.name)) for file in prompts.glob("*")):
        return None
    return (
        f"The fluency prompt '{prompt}' is neither one letter nor built in. Correct it, or list its "
        f"members in data/prompts/{prompt}.{language or 'LANGUAGE'}.scheme.csv, under `category` and `word`."
    )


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
    return letter if count >= needed and is_letter(letter) else None
