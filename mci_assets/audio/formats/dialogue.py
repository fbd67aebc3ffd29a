"""From typed rows to lines with speakers and times."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from rapidfuzz.distance import OSA

from mci_assets.audio.formats.document import Document
from mci_assets.audio.formats.front_matter import is_comment, opens_appendix, task_heading
from mci_assets.audio.formats.labels import (
    COLON,
    is_generic,
    is_talk,
    looks_like_name,
    match_label,
    without_remark,
)
from mci_assets.audio.formats.layouts import Labels, find_labels
from mci_assets.audio.formats.leftovers import refuse_missed_labels, refuse_unread_labels
from mci_assets.audio.formats.markup import with_notes
from mci_assets.audio.formats.speech_form import refuse_unexplained
from mci_assets.audio.formats.stamps import read_stamp
from mci_assets.audio.formats.unspoken import is_heading, unspoken_rows
from mci_assets.audio.roles import role_of
from mci_assets.audio.transcript import Line, Piece
from mci_assets.audio.words import find_words
from mci_assets.core.errors import Unusable

SHORTEST_MISSPELT_NAME = 7
GOES_ON = re.compile(
    r"(.+) (?:cont(?:inu(?:es|ed|ing)|\.|'d)?|again|repl(?:ies|ied)|responds|adds|asks|prompts|interrupts"
    r"|laugh(?:s|ing))"
)
INNER_LABEL = (
    r"(?:(?<=[.?!…)\]]) +|(?<=[。？！）]) *|(?<=[\u0e00-\u0e7f]) +)"
    r"(\[?(?:[A-Z][\w'’-]{0,20}(?: [A-Z\d]\w{0,20}){0,2}"
    r"|[\u0e00-\u0e7f\u3400-\u9fff]{1,20} ?\d?)\]?) ?(?::(?!\d)|：)"
)


def read_dialogue(rows: Sequence[Line], speaker: str | None) -> Document:
    return read_speakers(rows, speaker) or read_prose(rows)


def read_prose(rows: Sequence[Line], is_speech: bool = False) -> Document:
    refuse_unread_labels([row.text for row in rows if not is_comment(row.text)])
    rows = [_as_note(row) if is_comment(row.text) else row for row in rows]
    is_typed = is_speech and all(row.start_s is None for row in rows)
    unspoken = unspoken_rows([row.text for row in rows], {}) if is_typed else set()
    said = [row for n, row in enumerate(rows) if n not in unspoken]
    if is_speech:
        refuse_unexplained(said, {n for n in range(len(said)) if _has_own_time(n, said)}, _set_apart(rows))
    return Document(list(accumulate(said, _under_last_stamp)), warnings=_left_out(rows, unspoken))


def read_speakers(rows: Sequence[Line], speaker: str | None, is_speech: bool = False) -> Document | None:
    """Move names such as "Interviewer:" from the text to the speaker, who lasts until the next name."""
    filled = list(_one_turn_a_row([row for row in rows if row.text.strip() and not is_comment(row.text)]))
    if not (labels := find_labels(filled, speaker)):
        return None
    names, aliases = unite_names([label.name for _, label in sorted(labels.items())])
    unowned = sum(is_talk(row.text) for row in filled[: min(labels)] if row.start_s is None)
    if unowned and len(set(names.values())) == 1 and not any(map(role_of, names)):
        raise Unusable("only some lines of the transcript name their speaker; put a name before each turn")
    warnings = [f"{unowned} line(s) above the transcript's first speaker were left out"] if unowned else []
    unspoken = set[int]()
    if is_speech:
        texts = [row.text for row in filled]
        unspoken = {
            n for n in unspoken_rows(texts, labels) if n > min(labels) and not _has_own_time(n, filled)
        }
        refuse_missed_labels(texts, labels, unspoken)
    warnings += _left_out(filled, unspoken)
    turns = dict(_turns(filled, labels, names, unspoken))
    if is_speech:
        _check_turns(turns, labels, filled, _set_apart(rows))
    return Document(list(turns.values()), aliases=aliases, warnings=warnings)


def unite_names(labels: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Give each label's speaker, and each speaker's short name.

    One speaker may be typed in another case, with a remark, with a slip, or by initials after the first turn.
    """
    first: dict[str, str] = {}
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
        return doing[1]
    remark = re.search(r"[(（](.*)[)）]$", label)
    if not remark or role_of(remark[1]) or re.fullmatch(r"(?i:(?:fe)?male|(?:wo)?man)|.*\d.*", remark[1]):
        return label
    is_manner = remark[1][:1].islower() or re.match("(?i)cont|[^\0-\u024f]", remark[1])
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


def _one_turn_a_row(rows: Sequence[Line]) -> Iterator[Line]:
    """Part turns that were run together in a paragraph."""
    names = Counter(label.name for row in rows if (label := match_label(COLON, row.text)))
    known = [re.escape(name) for name in names if looks_like_name(name) and name[0].isupper()][:20]
    pattern = re.compile(INNER_LABEL + "".join(rf"|(?<=[a-z,]) +(?={name}: )({name})" for name in known))
    inner = [list(pattern.finditer(row.text)) for row in rows]
    names.update(match[match.lastindex or 1].strip("[]") for matches in inner for match in matches)
    for row, matches in zip(rows, inner, strict=True):
        place = 0
        for match in matches:
            name, before = match[match.lastindex or 1].strip("[]"), row.text[place : match.start()]
            is_name = role_of(name) or is_generic(name) or (names[name] > 1 and looks_like_name(name))
            in_note = sum(map(before.count, "([（")) > sum(map(before.count, ")]）"))
            opens_note = "[" in match[0] and "]" not in match[0]
            if (
                is_name
                and not (in_note or opens_note)
                and re.search(r"[:：.?!。？！…)\]）\u0e00-\u0e7f]", before)
                and not re.fullmatch(r"\W*(?:\d+|Dra?|Mr?s?|Sra?|Prof)\.", before)
            ):
                yield replace(row, text=before)
                place = match.start(match.lastindex or 1)
        yield replace(row, text=row.text[place:])


def _set_apart(rows: Sequence[Line]) -> set[str]:
    return {row.text for above, row in pairwise(rows) if not above.text.strip()}


def _check_turns(turns: dict[int, Line], labels: Labels, rows: Sequence[Line], apart: set[str]) -> None:
    """A row without a name goes to the speaker above only where it is typed as their speech is."""
    opening = [n in labels or _awaits_text(n - 1, labels) or _has_own_time(n, rows) for n in turns]
    refuse_unexplained(list(turns.values()), {place for place, opens in enumerate(opening) if opens}, apart)
    # Where no empty row parts even two speakers, one below the last turn ends the interview.
    is_close_set = len(labels) > 2 and not any(rows[n].text in apart for n in sorted(labels)[1:])
    below = [n for n in turns if n > max(labels) and n - 1 in turns and rows[n].text in apart]
    if is_close_set and any(find_words(with_notes(rows[n]).speech) for n in below):
        raise Unusable(
            "the transcript ends with a paragraph that names no speaker; name one, or put it in brackets"
        )


def _turns(
    rows: Sequence[Line], labels: Labels, names: dict[str, str], unspoken: set[int]
) -> Iterator[tuple[int, Line]]:
    turn = Line("")
    for n, row in enumerate(rows):
        turn = replace(turn, sections=row.sections or turn.sections)
        if label := labels.get(n):
            start_s, end_s = read_stamp(label.stamp) if label.stamp else (row.start_s, row.end_s)
            turn = Line("", start_s, end_s, names[label.name], sections=turn.sections)
            if label.text.strip():
                yield n, replace(turn, text=label.text)
        elif n + 1 in labels and not _awaits_text(n - 1, labels) and (task := task_heading(row.text)):
            turn = replace(turn, sections=(task,))
        elif opens_appendix(row.text) and not _awaits_text(n - 1, labels):
            turn = Line("", sections=turn.sections)
        elif n in unspoken:
            if turn.sections and n + 1 in labels and is_heading(row.text):  # The file has a heading per task.
                turn = replace(turn, sections=(row.text.strip(),))
        elif turn.speaker or row.start_s is not None:
            if row.start_s is not None:
                turn = replace(turn, start_s=row.start_s, end_s=row.end_s)
            yield n, replace(turn, text=row.text)


def _left_out(rows: Sequence[Line], unspoken: set[int]) -> list[str]:
    count = sum(not task_heading(rows[n].text) and any(map(str.isalpha, rows[n].text)) for n in unspoken)
    return [f"{count} line(s) of the transcript were left out as titles or notes"] if count else []


def _under_last_stamp(last: Line, row: Line) -> Line:
    return replace(row, start_s=last.start_s) if row.start_s is None and last.end_s is None else row


def _has_own_time(n: int, rows: Sequence[Line]) -> bool:
    return rows[n].start_s not in (None, rows[n - 1].start_s if n else None)


def _awaits_text(n: int, labels: Labels) -> bool:
    return n in labels and not labels[n].text.strip()


def _as_note(row: Line) -> Line:
    return replace(row, pieces=(Piece(row.text, "note"),))
