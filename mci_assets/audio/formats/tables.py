"""Transcripts kept as tables: a row for each turn, as from Excel, NVivo, ELAN or Whisper."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from mci_assets.audio.formats.dialogue import read_dialogue, unite_names
from mci_assets.audio.formats.document import Document
from mci_assets.audio.formats.front_matter import is_footer
from mci_assets.audio.formats.labels import is_generic, is_talk, looks_like_name, may_be_name
from mci_assets.audio.formats.stamps import STAMP, read_stamp, read_time
from mci_assets.audio.roles import OTHER, PARTICIPANT, is_called, role_of
from mci_assets.audio.transcript import Line
from mci_assets.core.errors import Unusable

SEPARATORS = "\t,;|"
MOST_TITLE_ROWS = 30
MOST_SPEAKERS = 8
SLOWEST_S_PER_CHARACTER = 5
HEADINGS = {
    "text": r"(?:\w+ )?(?:text|dialog(?:ue)?|utterances?|content|transcript(?:ion)?|speech|sentence"
    r"|annotation)|what was said|said|fala|texto|transcrição|conteúdo"
    r"|.{0,2}[内內]容|文本|文字|ข้อความ|บทสนทนา|คำพูด|เนื้อหา",
    "speaker": r"(?:speaker|spk|talker)(?: ?(?:id|name|label|role))?|who|role|tier|falante|locutor|orador"
    r"|[说說讲講][话話][人者]|[发發]言[人者]|角色|ผู้พูด",
    "start": r"(?:start|begin|onset|from|tmin|time ?(?:stamp|span|code)?|início|inicio|tempo)"
    r"(?: ?time)?(?: .*)?"
    r"|time (?:start|begin).*|(?:[开開起]始)?[时時][间間]|[开開]始|เวลา(?:เริ่ม.*)?|เริ่ม.*",
    "end": r"(?:time )?(?:end|stop|offset|to|tmax|finish|fim)(?: ?time)?(?: .*)?"
    r"|[结結]束.*|(?:เวลา)?(?:สิ้นสุด|จบ)",
    "section": r"task|section|gem|prompt|category|tarefa|任[务務]",
    "person": r"(?:participant|subject|patient|file|recording|interview)(?: ?(?:id|name|code))?|id",
}

Rows = list[list[str]]


@dataclass(frozen=True)
class Columns:
    text: int
    speaker: int | None = None
    start: int | None = None
    end: int | None = None
    section: int | None = None
    person: int | None = None


def read_table(text: str, speaker: str | None) -> Document | None:
    """Give None for anything else, a table of single words without speakers included."""
    split = {separator: _rows(text, separator) for separator in SEPARATORS if separator in text}
    for separator, rows in split.items():
        for place, header in enumerate(rows[:MOST_TITLE_ROWS]):
            body = [row for row in rows[place + 1 :] if row != header]
            if columns := _by_headings(header, body):
                _check_quotes(text, separator)
                return _document([_fitted(row, header, columns, separator) for row in body], columns, header)
            if by_role := _a_column_each(header, body):
                return by_role
    for rows in split.values():
        width = max(map(len, rows), default=0)
        body = [row for row in rows if len(row) == width]
        first = rows.index(body[0]) if body else 0
        rest = [row for row in rows[first:] if len(row) < width and not is_footer(" ".join(row))]
        if not rest and (columns := _by_content(body, speaker)):
            return _document(body, columns, [""] * width)
    return None


def is_grid(text: str, is_table: bool) -> bool:
    """Tell rows of cells from prose with commas."""
    for separator in SEPARATORS if is_table else "\t":
        rows = _rows(text, separator)[-10:]
        is_prose = separator != "\t" and text.count(f"{separator} ") > text.count(separator) / 2
        widths = [sum(map(bool, row)) for row in rows]
        if not is_prose and sum(width > 1 for width in widths) >= max(2, len(rows) / 2):
            return True
    return False


def single_column(text: str) -> str:
    """Undo the quoting, and drop the heading, of a transcript that was pasted into one column."""
    rows = _rows(text, ";" if re.search(r";$", text, re.MULTILINE) else ",")
    cells = [row[0] for row in rows]
    if any(any(row[1:]) for row in rows) or not any(map(is_talk, cells)):
        return text
    return "\n".join(cells[1:] if re.fullmatch(HEADINGS["text"], _folded(cells[0])) else cells)


def _rows(text: str, separator: str) -> Rows:
    """Software that writes tabs often does not quote, so that a quotation mark is only text."""
    quote = '"' if _is_well_quoted(text, separator) else "\0"
    try:
        rows = list(
            csv.reader(io.StringIO(text), delimiter=separator, quotechar=quote, skipinitialspace=True)
        )
    except csv.Error:  # A line too long for a cell.
        return []
    return [[" ".join(cell.split()) for cell in row] for row in rows if re.search(r"\w", "".join(row))]


def _is_well_quoted(text: str, separator: str) -> bool:
    try:
        list(csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=True))
    except csv.Error:
        return False
    return True


def _check_quotes(text: str, separator: str) -> None:
    if (
        separator != "\t"
        and not _is_well_quoted(text, separator)
        and re.search(f'(?m)"[{separator}]|"$', text)
    ):
        raise Unusable("a quotation mark in the transcript's table is not closed, or not doubled")


def _folded(cell: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell)
    return " ".join(re.sub(r"[_().:#\[\]-]", " ", spaced).casefold().split())


def _by_headings(header: list[str], body: Rows) -> Columns | None:
    found: dict[str, int] = {}
    for place, cell in enumerate(map(_folded, header)):
        if kind := next((k for k in reversed(HEADINGS) if re.fullmatch(HEADINGS[k], cell)), None):
            found.setdefault(kind, place)
    filled = {kind: place for kind, place in found.items() if any(_column(body, place))}
    others = [place for place in range(len(header)) if place not in found.values()]
    if "text" not in found:
        longest = max(others, key=lambda place: _letters(body, place), default=None)
        talks = sum(map(is_talk, _column(body, longest))) >= len(body) / 3
        if (
            longest is None
            or any(map(is_talk, header))
            or not ("speaker" in found or (talks and "start" in found))
        ):
            return None
        filled["text"] = found["text"] = longest
    if len(found) < 2 or len(body) == 0:
        return None
    if "speaker" not in filled:
        named = (p for p in (*others, found.get("person")) if p not in (None, found["text"]))
        filled |= next(
            ({"speaker": p} for p in named if p is not None and _holds_speakers(_column(body, p), None)), {}
        )
    # A column of ids that are all different only numbers the rows.
    people = _column(body, filled.get("person"))
    if filled.get("person") == filled.get("speaker") or (
        _folded(header[filled.get("person", 0)]) == "id"
        and len(set(people)) == len(people)
        and len(filled) > 2
    ):
        filled.pop("person", None)
    return Columns(**(filled | {"text": found["text"]}))


def _by_content(rows: Rows, speaker: str | None) -> Columns | None:
    """Read a table without headings, as ELAN and Audacity export them."""
    places = range(len(rows[0]) if rows else 0)
    times = [
        p
        for p in places
        if all(re.search(r"[.,:]|\d{3}|^0$", c) and read_time(c) is not None for c in _column(rows, p))
    ]
    named = [p for p in places if p not in times and _holds_speakers(_column(rows, p), speaker)]
    rest = [p for p in places if p not in (*times, *named) and _letters(rows, p)]
    if len(rest) != 1 or not any(map(is_talk, _column(rows, rest[0]))) or not (named or len(times) > 1):
        return None
    # ELAN can give each time in several forms.
    starts = [read_time(cell) for cell in _column(rows, times[0])] if times else []
    ends = [
        p
        for p in times[1:]
        if all(
            (read_time(c) or 0) > (s or 0) and (":" in c) == (":" in rows[0][times[0]])
            for c, s in zip(_column(rows, p), starts, strict=True)
        )
    ]
    return Columns(rest[0], next(iter(named), None), next(iter(times), None), next(iter(ends), None))


def _a_column_each(header: list[str], body: Rows) -> Document | None:
    """Read a table with the examiner's words in one column and the participant's in another."""
    roles = {place: role_of(cell) for place, cell in enumerate(header) if role_of(cell)}
    if set(roles.values()) != {PARTICIPANT, OTHER} or not all(
        any(map(is_talk, _column(body, p))) for p in roles if roles[p] == OTHER
    ):
        return None
    return Document(
        [Line(row[p], speaker=header[p]) for row in body for p in roles if "".join(row[p : p + 1])]
    )


def _holds_speakers(cells: Sequence[str], speaker: str | None) -> bool:
    names = {cell.rstrip(":： ") for cell in cells if cell}
    if not 0 < len(names) <= MOST_SPEAKERS or not all(map(may_be_name, names)):
        return False
    if any(role_of(name) or is_generic(name) or is_called(name, speaker) for name in names):
        return True
    return 1 < len(names) < len(cells) - 1 and all(map(looks_like_name, names))


def _column(rows: Rows, place: int | None) -> list[str]:
    return [] if place is None else ["".join(row[place : place + 1]) for row in rows]


def _letters(rows: Rows, place: int) -> int:
    return sum(map(str.isalpha, "".join(_column(rows, place))))


def _fitted(row: list[str], header: list[str], columns: Columns, separator: str) -> list[str]:
    """Mend a last cell whose separators were not quoted. Any other uneven row would lose words."""
    if any(row[len(header) :]) and columns.text == len(header) - 1:
        return [*row[: columns.text], f"{separator.strip()} ".join(row[columns.text :])]
    is_cut_short = len(row) <= columns.text and any(map(is_talk, row)) and not is_footer(" ".join(row))
    if any(row[len(header) :]) or is_cut_short:
        raise Unusable("a row of the transcript's table has more or fewer cells than its header")
    return row + [""] * (len(header) - len(row))


def _document(rows: Rows, columns: Columns, header: list[str]) -> Document:
    rows = [
        row
        for row in rows
        if row[columns.text] or all(_column([row], c) != [""] for c in (columns.speaker, columns.end))
    ]
    if len(set(_column(rows, columns.person)) - {""}) > 1:
        raise Unusable("the transcript's table holds several people's interviews; give each its own file")
    names, aliases = unite_names([name.rstrip(":： ") for name in _column(rows, columns.speaker) if name])
    lines, last = [], Line("")
    for row, times in zip(rows, _times(rows, columns, header), strict=True):
        name, section = ("" if c is None else row[c] for c in (columns.speaker, columns.section))
        speaker = names.get(name.rstrip(":： "), last.speaker)
        last = Line(row[columns.text], *times, speaker, sections=(section,) if section else last.sections)
        lines.append(last)
    return Document(lines, aliases=aliases) if names else read_dialogue(lines, None)


def _times(rows: Rows, columns: Columns, header: list[str]) -> list[tuple[float | None, float | None]]:
    if columns.start is None:
        return [(None, None)] * len(rows)
    times: list[tuple[float | None, float | None]] = []
    for row in rows:
        start, end = row[columns.start], "" if columns.end is None else row[columns.end]
        start_s, end_s = read_time(start), read_time(end)
        if start_s is None and re.fullmatch(STAMP, start):
            start_s, end_s = read_stamp(start)
        is_bad = (start and start_s is None) or (end and end_s is None)
        if is_bad or (end_s is not None and (start_s is None or end_s < start_s)):
            raise Unusable(
                f"the times of turn {len(times) + 1} in the transcript's table cannot be read; write seconds"
            )
        times.append((start_s, end_s))
    # Whisper's and ELAN's tables are in milliseconds, and Whisper's does not say so.
    known = [time for pair in times for time in pair if time is not None]
    is_slow = max(known, default=0) - min(known, default=0) > SLOWEST_S_PER_CHARACTER * _letters(
        rows, columns.text
    )
    are_whole = all(re.fullmatch(r"\d*", cell) for cell in _column(rows, columns.start))
    if re.search(r"\b(?:ms|msec|millis\w*)\b", _folded(header[columns.start])) or (are_whole and is_slow):
        return [(start and start / 1000, end and end / 1000) for start, end in times]
    return times
