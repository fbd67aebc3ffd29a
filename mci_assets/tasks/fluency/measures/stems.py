"""MoCA's rule on stems: "love, lover, loving" is one word. Snowball alone takes it for two."""

import re

from mci_assets.audio.stemming import stem
from mci_assets.tasks.fluency.measures.asides import word_set

_SHORT_SYLLABLE = re.compile("[^aeiou]*[aeiou][^aeiouwxy]")
# Words that only look as if made from a shorter one. Model-labelled.
_OWN_STEMS = word_set(
    "after anger antler apply archer army badger banner barber barley belly bitter bully butter carry copy "
    "corner cower digest dinner early earnest easter fairy family fetish finger finish flatter flower folly "
    "forest forty former fury hammer holly honest hunger ladder lady letter lily liver manner master matter "
    "modest mother number offer panther party pansy patter penny pepper petty pity plaster ponder pony poppy "
    "porter poster puny punish rubbish rubber ruby shoulder shower silly slipper soldier solder "
    "spanner steer story study summer supper supply sweater tally tender tiny tower trailer wander witness"
)


def english_stems(word: str) -> set[str]:
    """Give the stems that a word may have. Two forms of one word share one."""
    stems = {stem(word, "en")}
    if _OWN_STEMS.isdisjoint({word, word.removesuffix("s")}):
        for base in _bases(word):
            stems |= {stem(base, "en"), *(english_stems(base) if base.endswith("y") else ())}
    return stems


def _bases(word: str) -> list[str]:
    """Undo a suffix and what it did to the spelling: lover, funny, happiest, freer."""
    bases = []
    for suffix in ("er", "ers", "est", "y", "ish", "ly", "less", "ness", "ful"):
        base = word.removesuffix(suffix)
        if base == word or len(base) < 3 or not re.search("[aeiouy]", base):
            continue
        if base.endswith("i"):
            bases.append(f"{base[:-1]}y")
        elif suffix[0] not in "eiy":
            bases.append(base)
        elif base[-1] == base[-2] and base[-1] not in "lsfz":
            bases.append(base[:-1])
        else:
            bases += [f"{base}e"] if _SHORT_SYLLABLE.fullmatch(base) else [base, f"{base}e"]
    return bases
