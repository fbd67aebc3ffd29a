"""The last check of typed speech: whatever the layout left over must have the form of something said.

The other modules know titles and labels by their wording, which no list can exhaust. This one asks the
opposite question, so that a layout or a language that nobody foresaw is refused rather than counted.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from mci_assets.audio.formats.labels import looks_like_name
from mci_assets.audio.formats.markup import with_notes
from mci_assets.audio.formats.unspoken import CLOSED, LONGEST_TITLE, SPOKEN, is_heading
from mci_assets.audio.instructions import is_acknowledgement
from mci_assets.audio.roles import OTHER, role_of
from mci_assets.audio.transcript import Line
from mci_assets.audio.words import find_words
from mci_assets.core.errors import Unusable

LONGEST_ANSWER = 3
"""In words."""
# Signs of a layout, and codes such as P012 or 4/3/24, which cannot be said as they are written.
_UNSAYABLE = re.compile(r"[|\\@]|\w\t+ *\w|\b[A-Z]+[_-]?\d{2,}|\w_\d|\d[/.-]\d+[/.-]\d|://|[A-Z]\w* ?[=>]+ ")
_BEFORE_COLON = re.compile(r"(?:^|[.?!…/。？！])\W*(\w[^.?!…/。？！:：]{0,40})(?::(?![\d:])|：)")
_OPENING = re.compile(r"\W*([^\W\d_][^\W_]*|\d+)(?: ?\d+)?(?:[^\w,'’.?!…]+|(?<=\b\w)\.\W*)(\w+)")


def refuse_unexplained(rows: Sequence[Line], labelled: Collection[int], apart: Collection[str]) -> None:
    """Check the rows that would count as speech.

    The `labelled` rows had a name or a time of their own. `apart` has the texts with an empty row above them.
    """
    said = {n: text for n, row in enumerate(rows) if find_words(text := with_notes(row).speech.strip())}
    bare = [n for n in said if n not in labelled]
    # An examiner may well read out the id and the date.
    if any(
        _holds_markup(said[n]) for n in said if n not in labelled or role_of(rows[n].speaker or "") != OTHER
    ):
        _refuse("holds a code, a sign or a name with a colon among its words")
    if _open_with_labels([said[n] for n in bare]):
        _refuse("has lines that open with the same mark, in a layout that is not known")
    # Where the typist does not end most lines with a stop, the lack of one shows nothing.
    if sum(bool(CLOSED.search(text)) for text in said.values()) < len(said) / 2:
        return
    for n in bare:
        runs_on = n - 1 in said and rows[n].text not in apart and not CLOSED.search(rows[n - 1].text)
        is_wrapped = n + 1 in said and n + 1 not in labelled and rows[n + 1].text not in apart
        is_wrapped = is_wrapped and said[n + 1][0].islower()
        # A timed file may be a whole visit, whose word lists have an answer on each row.
        is_answer = rows[n].start_s is not None and len(said[n].split()) <= LONGEST_ANSWER
        if not (runs_on or is_wrapped or is_answer or _is_sentence(said[n])):
            _refuse("has a line that is neither a sentence nor part of one, such as a title")


def _refuse(cause: str) -> None:
    raise Unusable(
        f"the transcript {cause}; put what nobody said in brackets, end each sentence with a stop, "
        "and begin each turn with a name and a colon"
    )


def _holds_markup(text: str) -> bool:
    return bool(_UNSAYABLE.search(text)) or any(map(looks_like_name, _BEFORE_COLON.findall(text)))


def _open_with_labels(texts: Sequence[str]) -> bool:
    """Know a label, whatever it is, by what follows it: each time, a sentence starts afresh."""
    in_lower_case = {word for text in texts for word in re.findall(r"\w+", text) if word.islower()}
    following = defaultdict(list)
    for text in texts:
        if match := _OPENING.match(text):
            following[re.sub(r"\d+", "0", match[1])].append(match[2])
    # "Then Cinderella" is no fresh start, since that word always has its capital.
    return any(
        len(words) > 1
        and all(word[0].isupper() for word in words)
        and any(len(word) > 1 and word.istitle() and word.lower() in in_lower_case for word in words)
        for words in following.values()
    )


def _is_sentence(text: str) -> bool:
    if text[0].islower() or SPOKEN.search(text) or is_acknowledgement(text):
        return True
    if CLOSED.search(text):
        return text.isupper() or not is_heading(text.removesuffix("."))
    return text.endswith(tuple(",，-–—")) or len(find_words(text)) > LONGEST_TITLE
