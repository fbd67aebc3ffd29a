"""From a file's rows to lines with speakers, alike for text, Word, captions, tables, tiers and JSON."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mci_assets.audio.formats.document import Document, Row, as_rows
from mci_assets.audio.formats.guard import refuse_doubtful
from mci_assets.audio.formats.labels import COLON, INITIALS, is_generic, is_talk, looks_like_name, match_label
from mci_assets.audio.formats.layouts import Labels, find_labels
from mci_assets.audio.formats.names import unite_names
from mci_assets.audio.formats.stamps import read_stamp
from mci_assets.audio.formats.unspoken import (
    CLOSED,
    OF_THE_RECORD,
    is_comment,
    is_footer,
    is_heading,
    opens_appendix,
    task_heading,
    unspoken_rows,
)
from mci_assets.audio.instructions import gives_instruction
from mci_assets.audio.roles import role_of
from mci_assets.audio.transcript import Piece
from mci_assets.core.errors import Unusable

INNER_LABEL = (
    r"(?:(?<=[.?!…)\]]) +|(?<=[。？！）]) *|(?<=[\u0e00-\u0e7f]) +)"
    r"(\[?(?:[A-Z][\w'’-]{0,20}(?: [A-Z\d]\w{0,20}){0,2}"
    r"|[\u0e00-\u0e7f\u3400-\u9fff]{1,20} ?\d?)\]?) ?(?::(?!\d)|：)"
)


def read_dialogue(document: Document, speaker: str | None, is_speech: bool) -> Document:
    """Move names such as "Interviewer:" from the text to the speaker, and leave out what nobody said."""
    typed = as_rows(document.lines)
    is_list = not (is_speech or any(is_talk(row.text) or re.search("[:：]", row.text) for row in typed))
    typed = [row for row in typed if is_list or not is_footer(row.text)]
    rows = list(_without_comments(typed))
    # One tier or one microphone may hold everyone, with names in the text.
    given = {row.speaker for row in rows} - {None}
    parted = list(_one_turn_a_row(rows)) if len(given) < 2 else []
    labels = find_labels(parted, speaker)
    labels = _without_header(parted, labels) if is_speech else labels
    if len({label.name for label in labels.values()}) > len(given):
        rows = [replace(row, speaker=None, has_own_name=False) for row in parted]
    else:
        labels = {}
    if document.is_unknown_table and not labels:
        return replace(document, lines=[*typed])
    names, aliases = unite_names([label.name for _, label in sorted(labels.items())])
    first = min(labels, default=0)
    unspoken = unspoken_rows(rows, labels) if is_speech else set()
    unspoken |= _above_first_speaker(rows, labels) if labels else set()
    lines = list(_turns(rows, labels, names, unspoken, is_speech))
    refuse_doubtful(lines, is_speech)
    if not (labels or is_speech or any(line.sections or line.start_s is not None for line in lines)):
        # A word list's own reader needs its empty rows and its notes.
        lines = [replace(x, pieces=(Piece(x.text, "note"),)) if is_comment(x.text) else x for x in typed]
    texts = [rows[n].text for n in unspoken if n >= first or is_talk(rows[n].text)]
    count = sum(not task_heading(text) and any(map(str.isalpha, text)) for text in texts)
    warnings = [f"{count} line(s) of the transcript were left out as titles or notes"] if count else []
    aliases = aliases or dict(document.aliases)
    return replace(document, lines=[*lines], aliases=aliases, warnings=warnings, is_unknown_table=False)


def _without_comments(rows: Sequence[Row]) -> Iterator[Row]:
    above = ""
    for row in rows:
        if row.text.strip() and not is_comment(row.text):
            yield replace(row, follows_note=is_comment(above) and bool(re.search("[:：]", above)))
        above = row.text.strip() or above


def _one_turn_a_row(rows: Sequence[Row]) -> Iterator[Row]:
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
            is_name = is_name or bool(known and INITIALS.fullmatch(name))
            in_note = sum(map(before.count, "([（")) > sum(map(before.count, ")]）"))
            opens_note = "[" in match[0] and "]" not in match[0]
            if (
                is_name
                and not (in_note or opens_note)
                and re.search(r"[:：.?!。？！…)\]）\u0e00-\u0e7f]", before)
                and not re.search(r"(?:^\W*\d+|\b(?:Dra?|Mr?s?|Sra?|Prof))\.$", before)
            ):
                yield replace(row, text=before, pieces=())
                place, row = match.start(match.lastindex or 1), replace(row, has_own_time=False)
        yield replace(row, text=row.text[place:], pieces=()) if place else row


def _without_header(rows: Sequence[Row], labels: Labels) -> Labels:
    """Drop "Present: Ann, Tom" and the like: no sentence, above a dialogue in which its label has no part."""
    said = {n: labels[n].text or "".join(row.text for row in rows[n + 1 : n + 2]) for n in sorted(labels)}
    start = next((n for n, text in said.items() if CLOSED.search(text) or is_talk(text)), 0)
    if start and rows[start].is_apart and gives_instruction(said[start]):
        return {n: label for n, label in labels.items() if n >= start}
    later = {label.name.casefold() for n, label in labels.items() if n >= start}
    return {n: x for n, x in labels.items() if len(later) < 2 or x.name.casefold() in later}


def _above_first_speaker(rows: Sequence[Row], labels: Labels) -> set[int]:
    """What stands there is a header, unless it is timed, or may be the participant's first answer."""
    first = min(labels)
    above = {n for n in range(first) if rows[n].start_s is None}
    has_begun = not gives_instruction(labels[first].text or "".join(x.text for x in rows[first + 1 :][:1]))
    is_alone = len({label.name for label in labels.values()}) == 1
    for row in (rows[n] for n in sorted(above) if is_talk(rows[n].text)):
        is_said = (is_alone or CLOSED.search(row.text)) and not OF_THE_RECORD.search(row.text)
        if has_begun and is_said and not row.text.lstrip().startswith(("(", "[")):
            raise Unusable(
                f"only some lines of the transcript name their speaker; put a name before {row.place}, "
                "or put it in brackets"
            )
    return above


def _turns(
    rows: Sequence[Row], labels: Labels, names: dict[str, str], unspoken: set[int], is_speech: bool
) -> Iterator[Row]:
    """A speaker lasts until the next name, a stamp until the next turn, and a task until the next heading."""
    turn, sections, in_appendix = Row(""), tuple[str, ...](), False
    has_tasks = is_speech or sum(is_talk(row.text) for row in rows) > len(rows) / 10
    top = min(set(range(len(rows))) - unspoken, default=0)
    stand_alone = sum(not label.text.strip() for label in labels.values()) > len(labels) / 2
    for n, row in enumerate(rows):
        sections = row.sections or sections
        awaited = n - 1 in labels and not labels[n - 1].text.strip()
        is_free = not (awaited or row.has_own_name or (row.has_own_time and not labels))
        is_set_off = (
            has_tasks
            and (n <= top or (row.is_apart and bool(sections)))
            and not row.text.rstrip().endswith(".")
        )
        if label := labels.get(n):
            start_s, end_s = read_stamp(label.stamp) if label.stamp else (row.start_s, row.end_s)
            turn, in_appendix = Row("", start_s, end_s, names[label.name], is_apart=row.is_apart), False
            row, awaited = replace(row, text=label.text, pieces=(), has_own_time=False), True
        elif is_free and (n + 1 in labels if labels else is_set_off) and (task := task_heading(row.text)):
            sections = (task,)
            continue
        elif is_free and (labels or (is_speech and n)) and opens_appendix(row.text):
            in_appendix = True
        elif n in unspoken and sections and n + 1 in labels and is_heading(row.text):
            sections = (row.text.strip(),)  # The file has a heading for each task.
        if n > min(labels, default=n) and stand_alone and not awaited and _is_lone_name(rows, n, labels):
            raise Unusable(
                f"{row.place} of the transcript seems to be another speaker's name; put a colon after it"
            )
        if in_appendix or n in unspoken or not row.text.strip():
            continue
        if row.has_own_time or (row.end_s is not None and not awaited):
            turn = replace(turn, start_s=row.start_s, end_s=row.end_s)
        elif not labels and turn.end_s is not None:
            turn = Row("")
        row = replace(row, has_own_name=True, is_apart=turn.is_apart) if awaited else row
        name = turn.speaker or row.speaker
        yield replace(row, start_s=turn.start_s, end_s=turn.end_s, speaker=name, sections=sections)


def _is_lone_name(rows: Sequence[Row], n: int, labels: Labels) -> bool:
    """Somebody who speaks once has a name that does not recur."""
    text = rows[n].text.strip()
    is_name = text[-1].isalpha() and looks_like_name(text) and (bool(role_of(text)) or text.istitle())
    is_after_stop = rows[n].is_apart or bool(CLOSED.search(rows[n - 1].text))
    return (
        is_name and is_after_stop and n + 1 < len(rows) and n + 1 not in labels and is_talk(rows[n + 1].text)
    )
