"""Uniting the ways in which one speaker's name is typed."""

import re
from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import OSA

from mci_assets.audio.formats.labels import without_remark
from mci_assets.audio.roles import role_of
from mci_assets.core.errors import Unusable

SHORTEST_MISSPELT_NAME = 7
GOES_ON = re.compile(
    r"(.+) (?:cont(?:inu(?:es|ed|ing)|\.|'d)?|again|repl(?:ies|ied)|responds|adds|asks|prompts|interrupts"
    r"|laugh(?:s|ing))|(Q|Question|Answer|Response) ?\d+"
)


def unite_names(labels: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Give each label's speaker, and each speaker's short name.

    One speaker may be typed in another case, with a remark, with a slip, or by initials after the first turn.
    """
    first: dict[str, str] = {}
    if "Q1" in labels:  # A1 and A2 are then answers, and not two people.
        first = {label.casefold(): "A" for label in labels if re.fullmatch(r"A\d+", label)}
    names = {
        label: first.setdefault(_bare(label).casefold().replace(".", ""), _bare(label)) for label in labels
    }
    order = [names[label] for label in labels]
    counts = Counter(order)
    aliases: dict[str, str] = {}
    last_use = {name: place for place, name in enumerate(order)}
    for name in counts if len(counts) < 50 else ():
        # Whoever answers "Psychologist" as "P" is somebody else.
        done = [other for other in counts if last_use[other] < order.index(name) - 1]
        longer = [other for other in counts if f"({name})" in other]
        longer = longer or [other for other in done if _is_short_for(name, other)]
        if len(longer) > 1:
            raise Unusable("a short label in the transcript could stand for two speakers; write it in full")
        meant = [other for other in counts if _is_slip_for(name, other)]
        if len(same := longer or meant) == 1:
            names = {label: same[0] if known == name else known for label, known in names.items()}
            aliases |= {same[0]: name} if longer else {}
    return names, aliases


def _bare(label: str) -> str:
    """Drop a remark such as "(laughing)" or "continues", but not one that tells two people apart."""
    if doing := GOES_ON.fullmatch(label):
        return doing[1] or doing[2]
    remark = re.search(r"[(（](.*)[)）]$", label)
    if not remark or role_of(remark[1]) or re.fullmatch(r"(?i:(?:fe)?male|(?:wo)?man)|\D*\d+", remark[1]):
        return label
    is_manner = remark[1][:1].islower() or re.match("(?i)cont|[0-9]|[^\0-\u024f]", remark[1])
    return without_remark(label) if is_manner else label


def _is_short_for(short: str, long: str) -> bool:
    if short.casefold() == without_remark(long).casefold():
        return True
    initials = "".join(word[0] for word in without_remark(long).split())
    is_start = len(short) <= 4 < len(long) and long.casefold().startswith(short.casefold())
    return short == initials or is_start or short == long.split()[0]


def _is_slip_for(slip: str, name: str) -> bool:
    is_word = slip.isalpha() and len(name) >= SHORTEST_MISSPELT_NAME and not role_of(slip)
    return is_word and bool(role_of(name)) and OSA.distance(slip.lower(), name.lower()) <= 2
