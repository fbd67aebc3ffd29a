"""Signs that a text has speakers in a layout that was not read. Such a text is never taken for prose."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from mci_assets.audio.formats.labels import is_generic, is_talk, looks_like_name, may_be_name
from mci_assets.audio.formats.layouts import Labels
from mci_assets.audio.instructions import gives_instruction, is_acknowledgement
from mci_assets.audio.roles import OTHER, is_relative, role_of
from mci_assets.core.errors import Unusable

MOST_ROWS = 400
OPENING = 40
"""In characters."""
TIME = re.compile(r"\d:\d\d|\d ?(?:m|min|minutes?) ?\d\d? ?(?:s|sec|seconds?)\b")
NAME = re.compile(r"[^\W\d_][^\s\d,.:;!?()\[\]/|>=\"…，。：（）【】]*(?:[ _]?\d+)?")
INITIAL = re.compile(r"[B-DF-HJ-NP-TV-XZ] ")
ASKER = re.compile(r"[A-Z]{1,3}\d?: .*\?$")
ROLE_FIRST = re.compile(r"\s*(?:([A-Z]{3,})\s+[A-Z][a-z ]|([A-Z][\w' ]{2,20}?)\s*(?:[–—]|- ))")
TRAILING_NAME = re.compile(r"[(\[]([A-Z][\w ]{0,20})[)\]]\s*$")


def refuse_unread_labels(texts: Sequence[str]) -> None:
    """Look at rows in which no speaker was found."""
    texts = [text.strip() for text in texts if text.strip()][:MOST_ROWS]
    if len(texts) < 2 or sum(map(is_talk, texts)) < len(texts) / 4:
        return
    has_initials = sum(bool(INITIAL.match(text)) for text in texts) > 1
    prefixes = Counter(text[:-1] for text in texts if text.endswith((":", "：")) and len(text) < 60)
    if (
        has_initials
        or any(map(ASKER.match, texts))
        or sum(count > 1 for count in prefixes.values()) > 1
        or _name_roles(texts)
        or _take_turns(texts)
        or _open_with_times(texts)
        or _end_with_names(texts)
    ):
        raise Unusable(
            "the transcript's lines seem to have speakers or times, in a layout that is not known; "
            "begin each turn with a name and a colon"
        )


def refuse_missed_labels(texts: Sequence[str], labels: Labels, unspoken: set[int]) -> None:
    """Look at the rows of an interview that would go to the speaker above them."""
    names_stand_alone = sum(not label.text.strip() for label in labels.values()) > len(labels) / 2
    for row, text in enumerate(texts):
        if row in labels or row < min(labels):
            continue
        # Somebody who speaks once has a name that does not recur.
        is_name = (
            names_stand_alone
            and row + 1 < len(texts)
            and row + 1 not in {*labels, *unspoken}
            and (
                (row in unspoken and looks_like_name(text.strip())) or (text[-1].isalpha() and role_of(text))
            )
        )
        if row in unspoken and not is_name:
            continue
        opening, above = ROLE_FIRST.match(text), labels.get(row - 1)
        # An examiner asks, this row replies, and the examiner goes on.
        is_reply = (
            above is not None
            and role_of(above.name) == OTHER
            and "?" in above.text
            and above.text.rstrip().endswith(("?", "."))
            and (row + 1 == len(texts) or (row + 1 in labels and labels[row + 1].name == above.name))
            and is_talk(text)
            and not (gives_instruction(text) or re.search(r"\?|\byou\b", text, re.IGNORECASE))
        )
        if is_name or is_reply or (opening and role_of(opening[1] or opening[2])):
            raise Unusable(
                "a line of the transcript seems to be another speaker's than the one above it; "
                "begin each turn with a name and a colon"
            )


def marks_changes_of_speaker(texts: Sequence[str], is_list: bool) -> bool:
    """Know the >> of captions, dashes before whole sentences, and capitals kept for one speaker."""
    dashed = [text for text in texts if re.match(r"\s*[-–—]", text) and re.search(r"\w", text)]
    stops = ("?",) if is_list else tuple(".?!。？！")  # A list's dashes are bullets, even before an aside.
    replies = any(text.rstrip().endswith(stops) or is_acknowledgement(text) for text in dashed)
    is_dialogue = len(dashed) > 1 and replies and sum(map(is_talk, dashed)) >= len(dashed) / 4
    cases = {text.isupper() for text in texts if is_talk(text) and not is_list}
    return is_dialogue or len(cases) > 1 or sum(text.count(">>") for text in texts) > 1


def _name_roles(texts: Sequence[str]) -> bool:
    roles: Counter[str | None] = Counter()
    for text in texts:
        names = [name for name in NAME.findall(text[:OPENING])[:2] if not name.islower()]
        roles.update(name if is_generic(name) else role_of(name) for name in names if not is_relative(name))
    return len(roles.keys() - {None}) > 1


def _take_turns(texts: Sequence[str]) -> bool:
    """Two or three words open every row, by turns, and what follows them is a sentence of its own."""
    openers = []
    for text in texts:
        name = NAME.search(text[:OPENING])
        rest = text[name.end() :] if name else ""
        if not (name and looks_like_name(name[0]) and re.match(r"\s*[^\w\s,'’]|\s+[A-Z\d]|\s\w+:", rest)):
            openers.append("")
        else:
            openers.append(name[0])
    names = list(filter(None, openers))
    changes = sum(a != b for a, b in pairwise(names))
    return 2 <= len(set(names)) <= 3 <= changes and len(names) >= len(texts) / 2 and changes >= len(names) / 2


def _open_with_times(texts: Sequence[str]) -> bool:
    before = [text[: time.start()] for text in texts if (time := TIME.search(text[:OPENING]))]
    labels = [re.sub(r"[\W\d]+", " ", text).strip() for text in before]
    return sum(not label or may_be_name(label) for label in labels) >= max(2, len(texts) / 3)


def _end_with_names(texts: Sequence[str]) -> bool:
    names = Counter(match[1] for text in texts if (match := TRAILING_NAME.search(text)))
    return 2 <= len(names) <= 3 and names.total() >= max(3, 0.8 * len(texts))
