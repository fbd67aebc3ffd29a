"""The language of a transcript's text, which the table or the file may state wrongly or not at all."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from mci_assets.audio.words import HAN, THAI
from mci_assets.core.errors import Unusable

SCRIPTS = {"th": THAI, "zh": HAN, "ko": r"\uac00-\ud7af", "ja": r"\u3040-\u30ff"}
LETTERS_PER_WORD = {"th": 4, "zh": 1.5, "ko": 3, "ja": 1}
LATIN = "a-zà-öø-ɏḀ-ỿ"
# The languages in Latin letters that wordfreq has lists for.
LISTED = (
    *("en", "pt", "es", "fr", "de", "it", "nl", "ca", "cs", "da", "fi", "hu"),
    *("id", "lt", "lv", "nb", "pl", "ro", "sk", "sl", "sv", "tr", "vi"),
)
WORDS_AT_A_TIME = 20
RAREST_ZIPF = 2.0
COMMON_ZIPF = 4.8
LEAST_LEAD = 12.0
"""In log10 of the odds, by which another language must explain a stretch better than the expected one."""
MIXED_SHARE = 0.25
LEAST_MIXED_WORDS = 12
# Pronouns and particles that are written in Cantonese, Wu or Hokkien, and hardly ever in Mandarin.
_DIALECT = re.compile("[佢哋嘅喺嗰𠮶啲嘢咗冇嚟攞睇]|唔[知系係好会會记記]|[侬儂]|搿|伊拉(?!克)|啥物|毋[是知]")


def settle_language(text: str, stated: str | None, candidates: Sequence[str], is_list: bool) -> str | None:
    """Give the text's language, and refuse a text that is not in the stated one, or is in two.

    A word list may well hold words of another language: they are ruled on one by one.
    """
    latin = [code for code in (stated, *candidates) if code and code not in SCRIPTS] or ["en"]
    if is_list:  # A table repeats its ids and the trial's name.
        text = " ".join(dict.fromkeys(re.split(r"[\s,;\d]+", text)))
    amounts = _amounts(text, latin[0])
    if not amounts:
        if not stated and any(map(str.isalpha, text)):
            raise Unusable("the transcript's language and encoding cannot be told; fill in `language`")
        return stated
    (language, _), *others = amounts.most_common()
    if not is_list and others and others[0][1] >= max(LEAST_MIXED_WORDS, MIXED_SHARE * amounts.total()):
        raise Unusable(f"the transcript mixes two languages, {language} and {others[0][0]}")
    is_known = stated in (*LISTED, *SCRIPTS) and (stated, language) != ("ja", "zh")
    if stated and is_known and amounts[stated] < MIXED_SHARE * amounts.total():
        raise Unusable(f"the transcript's language is given as {stated[:8]}, but its words are {language}")
    return stated or language


def language_by_script(text: str) -> str | None:
    """Tell the language of a few words from their script alone. Latin letters mean English."""
    return next((language or "en" for language, _ in _amounts(text, "").most_common(1)), None)


def is_dialect(text: str) -> bool:
    """Tell other Chinese languages from Mandarin, whose lists of words do not serve for them."""
    return len(_DIALECT.findall(text)) >= max(1, len(re.findall(f"[{HAN}]", text)) / 100)


def _amounts(text: str, expected: str) -> Counter[str]:
    """Count roughly how many words are in each language."""
    letters = {code: len(re.findall(f"[{script}]", text)) for code, script in SCRIPTS.items()}
    if letters["ja"] > letters["zh"] / 5:  # Japanese is written largely in Chinese characters.
        letters |= {"ja": letters["ja"] + letters["zh"], "zh": 0}
    amounts = Counter({code: math.ceil(count / LETTERS_PER_WORD[code]) for code, count in letters.items()})
    words = re.findall(f"[{LATIN}]+(?:'[a-z]+)?", text.lower().replace("’", "'"))
    known = sum(letters.values()) + sum(map(len, words))
    # Thai in the wrong code page is nearly all accents.
    is_garbled = len(re.findall("[a-z]", "".join(words))) < sum(map(len, words)) / 3 and not any(
        letters.values()
    )
    if is_garbled or known < sum(map(str.isalpha, text)) / 2:
        return Counter()
    stretches = max(1, round(len(words) / WORDS_AT_A_TIME))
    for place in range(stretches):
        stretch = words[place * len(words) // stretches : (place + 1) * len(words) // stretches]
        amounts[_latin_language(stretch, expected)] += len(stretch)
    return +amounts


def _latin_language(words: Sequence[str], expected: str) -> str:
    distinct = set(words)
    if expected not in LISTED or not distinct:
        return expected
    if (score := _score(distinct, expected)) >= COMMON_ZIPF * len(distinct):
        return expected
    best = max(LISTED, key=lambda language: _score(distinct, language))
    return best if _score(distinct, best) - score >= LEAST_LEAD else expected


def _score(words: set[str], language: str) -> float:
    shares = _shares(language)
    return sum(math.log10(shares[word]) + 9 if word in shares else RAREST_ZIPF for word in words)


@cache
def _shares(language: str) -> Mapping[str, float]:
    """The short lists load in a few milliseconds each."""
    import wordfreq

    return wordfreq.get_frequency_dict(language, "small")
