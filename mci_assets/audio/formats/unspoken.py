"""Titles, page headers and notes among typed speech, known by their form.

This is not for word lists, where "Polar Bear" on a line of its own is an answer.
"""

import re
from collections.abc import Sequence

from mci_assets.audio.formats.labels import COLON, match_label, may_be_name
from mci_assets.audio.formats.layouts import Labels
from mci_assets.audio.instructions import is_acknowledgement

LONGEST_TITLE = 10
"""In words."""
CLOSED = re.compile(r"[.?!…。？！)\]）][\"”’']?\s*$")
_SMALL_WORDS = {"a", "an", "and", "at", "by", "for", "in", "of", "on", "the", "to", "da", "de", "do", "e"}
_OF_THE_RECORD = re.compile(
    r"\b(?:patient|participant|examiner|description|duration|transcript\w*|verbatim|baseline|confidential"
    r"|pause|(?:visit|subject) \d+|session|scoring|score|speech sample|audio file|descrição)\b"
    r"|\w\.(?:wav|mp[34]|m4a)\b|描述|บรรยาย",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"(?:Patient|Participant|Pt|Subject|Examiner|Interviewer) (?:was|is|did|had|[a-z]+ed)\b"
    r"|(?:Transcribed|Typed|Recorded|Checked) (?:\w+ )?(?:by|on) |This transcript\b|= "
)
# A ruled line, a page's number, or a tally such as "Prompts given 1".
_RULE_OR_FIGURE = re.compile(r"[\W_]{3,}|(?:- )?\d{1,2}(?: -)?|- \d+:\d\d|[A-Z][a-z]+(?: [a-z]+){1,2} \d+")
SPOKEN = re.compile(
    r"\b(?:i|we|you|s?he|they|it|there|that|is|are|was|were|well|so|eu|ela|ele|era|é|está|tem|tinha)\b"
    r"|[我你他她这那在了有是]|ที่|กำลัง|ครับ|ค่ะ|มี",
    re.IGNORECASE,
)


def unspoken_rows(texts: Sequence[str], labels: Labels) -> set[int]:
    """Find the rows that nobody said. One that carries on an unfinished sentence is speech."""
    filled = {row: text.strip() for row, text in enumerate(texts) if text.strip()}
    has_lower_case = any(text != text.upper() for text in filled.values())
    rows, is_closed = set[int](), True
    for row, text in filled.items():
        if row in labels:
            is_closed = bool(CLOSED.search(labels[row].text))
        elif is_closed and (_is_written(text) or (has_lower_case and is_heading(text))):
            rows.add(row)
        else:
            is_closed = bool(CLOSED.search(text))
    said = [row for row in filled if row not in rows]
    if not labels and said[1:] and _is_title(filled[said[0]], [filled[row] for row in said[1:]]):
        rows.add(said[0])
    return rows if said else set()


def is_heading(text: str) -> bool:
    """Know a few words in capitals that are no sentence: "Boston Naming Test"."""
    words = re.findall(r"[^\W\d_][\w'’]*", text)
    return (
        1 < len(words) <= LONGEST_TITLE
        and all(word[0].isupper() or word in _SMALL_WORDS for word in words)
        and words[0][0].isupper()
        and not (CLOSED.search(text) or SPOKEN.search(text) or is_acknowledgement(text))
    )


def _is_written(text: str) -> bool:
    if _NOTE.match(text):
        return True
    bare = re.sub(r"\s*\([^()]*\)$", "", text)
    if not bare or CLOSED.search(bare) or SPOKEN.search(bare) or len(bare.split()) > LONGEST_TITLE:
        return False
    fact = match_label(COLON, bare)
    return bool(
        _RULE_OR_FIGURE.fullmatch(bare)
        or _OF_THE_RECORD.search(bare)
        or (fact and may_be_name(fact.name) and len(fact.text.split()) <= 3)
    )


def _is_title(first: str, below: Sequence[str]) -> bool:
    """A typist who ends every sentence with a stop has left it off the title."""
    opens_anew = not (first[0].islower() or below[0][0].islower() or first.endswith((",", "，", "-")))
    is_short = len(first.split()) <= LONGEST_TITLE / 2 and len(first) <= (40 if first.isascii() else 15)
    is_phrase = not (CLOSED.search(first) or SPOKEN.search(first) or is_acknowledgement(first))
    return opens_anew and is_short and is_phrase and all(map(CLOSED.search, below))
