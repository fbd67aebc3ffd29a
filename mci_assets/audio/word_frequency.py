"""How common a word is: by wordfreq's lists, or in Thai by the Thai National Corpus."""

import math
from collections.abc import Mapping
from functools import cache


def zipf(word: str, language: str | None) -> float | None:
    """Give log10 of the uses per billion words: 7.7 for "the", 0 if unlisted, None for an unlisted language.

    The word is in lower case, and Chinese is in simplified script.
    """
    if not (shares := word_shares(language)):
        return None
    return round(math.log10(shares.get(word.casefold(), 1e-9)) + 9, 2)


@cache
def word_shares(language: str | None) -> Mapping[str, float]:
    """Give each word's share of running text. It also serves as the language's vocabulary."""
    if language == "th":
        from pythainlp.corpus.tnc import word_freqs

        counts = dict(word_freqs())
        total = sum(counts.values())
        return {word: count / total for word, count in counts.items() if count}
    import wordfreq

    # Its own look-up would cut the word again, and for Chinese needs a further package to do so.
    return wordfreq.get_frequency_dict(language) if language in wordfreq.available_languages() else {}
