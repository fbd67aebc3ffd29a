"""Snowball stems, for the tasks that count words."""

import re
from functools import lru_cache

STEMMERS = dict(
    pair.split(":")
    for pair in re.findall(
        r"\S+",
        "ar:arabic ca:catalan cs:czech da:danish de:german el:greek en:english es:spanish et:estonian "
        "eu:basque fa:persian fi:finnish fr:french ga:irish hi:hindi hu:hungarian hy:armenian id:indonesian "
        "it:italian lt:lithuanian nb:norwegian ne:nepali nl:dutch no:norwegian pl:polish pt:portuguese "
        "ro:romanian ru:russian sr:serbian sv:swedish ta:tamil tr:turkish uk:ukrainian yi:yiddish",
    )
)


@lru_cache(maxsize=100_000)
def stem(word: str, language: str | None) -> str:
    """Give a word's Snowball stem, or the word itself in a language without a stemmer."""
    from snowballstemmer import stemmer

    return str(stemmer(STEMMERS[language]).stemWord(word)) or word if language in STEMMERS else word
