"""Finding the words of a text, alike for typed and recognised text."""

import re
from functools import cache
from typing import Any

THAI = r"\u0e00-\u0e7f"
HAN = r"\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
# \w leaves out combining marks, such as Thai and Indic vowels.
_LETTER = rf"(?:[^\W{HAN}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e])"
NOTE = r"\[[^\[\]\n]{0,200}\]|<[^<>\n]{0,200}>|\{[^{}\n]{0,200}\}|\b(?:xxx|yyy|www)\b"
_SPELT_WORD = rf"{_LETTER}+(?:(?:['’\-]|(?<=\d)[.,:](?=\d)){_LETTER}+)*"
_FILLER = re.compile(r"\b(?:u+[hm]+|erm?)\b|[嗯呃]|เอ่อ|อืม", re.IGNORECASE)


def find_words(text: str, segmented: bool = False) -> list[re.Match[str]]:
    """Find the words. Notes in brackets, and xxx for unheard speech, are none.

    Each Chinese character counts as a word, unless the text is `segmented` by spaces.
    """
    word = r"[^\s.,?!]+" if segmented else rf"[{HAN}]|{_SPELT_WORD}"
    matches = re.finditer(rf"(?P<note>{NOTE})|{word}", text)
    return [match for match in matches if not match["note"]]


def has_filler(text: str) -> bool:
    return bool(_FILLER.search(text))


def is_filler(word: str) -> bool:
    """Tell a filled pause from the beginning of a word."""
    return has_filler(word) or bool(re.fullmatch("[ae]+h+|h+m+|m+h?m+|uhm|huh", word))


def one_script(text: str, language: str | None) -> str:
    """Write Chinese in simplified characters."""
    if language != "zh":
        return text
    # Going by way of Taiwan's standard also unites variants such as 著 and 着.
    return str(_converter("tw2s").convert(_converter("s2tw").convert(text)))


@cache
def _converter(direction: str) -> Any:
    import opencc

    return opencc.OpenCC(direction)
