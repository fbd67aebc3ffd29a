"""Plain text: a typed list, a typed interview, a table, or our own export."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mci_assets.audio.formats.dialogue import read_dialogue
from mci_assets.audio.formats.document import MOST_LINES, TOO_MANY_LINES, Document
from mci_assets.audio.formats.front_matter import header_rows, is_footer
from mci_assets.audio.formats.labels import COLON, looks_like_name, match_label
from mci_assets.audio.formats.markup import unwrap_notes
from mci_assets.audio.formats.stamps import STAMP, read_stamp
from mci_assets.audio.formats.tables import is_grid, read_table, single_column
from mci_assets.audio.roles import is_called
from mci_assets.audio.transcript import Line
from mci_assets.core.errors import Unusable

MARK = "mci-assets"
MOST_CHARACTERS = 2_000_000
BIN_S = 15
LEADING_STAMP = re.compile(
    rf"\s*+(?:\d{{1,4}}[.)]?\s++(?=.*[^\W\d]))??(?P<stamp>{STAMP})(?![\w%])(?! ?[AaPp][Mm]\b)[\s:|,–-]*"
)
_INVISIBLE = str.maketrans("\u00a0\u202f\u2028\f\v", "  \n\n\n", "\ufeff\u200e\u200f\u202a\u202c")


def read_plain(text: str, speaker: str | None, is_table: bool = False) -> Document:
    """Keep each line as typed, but for the time and the speaker at its start."""
    if len(text) > MOST_CHARACTERS:
        raise Unusable(f"the transcript has over {MOST_CHARACTERS:,} characters")
    if text.count("\n") > MOST_LINES:
        raise Unusable(TOO_MANY_LINES)
    text = text.translate(_INVISIBLE).strip("\n")
    if about := re.search(rf"^\s*# {MARK}.*", text, re.MULTILINE):
        return marked(_read_export(text[about.end() :], speaker), about[0])
    if table := read_table(text, speaker):
        return table
    texts = unwrap_notes(single_column(text) if is_table else text).split("\n")
    header = header_rows(texts)
    said = [text for row, text in enumerate(texts) if row not in header and not is_footer(text)]
    document = read_dialogue(_with_times(said), speaker)
    is_prose = not any(line.speaker or line.start_s is not None for line in document.lines)
    return replace(document, is_unknown_table=is_prose and is_grid(text, is_table))


def write_plain(lines: Sequence[Line], about: str) -> str:
    rows = [f"[{line.start_s:.3f}-{line.end_s:.3f}] {line.speaker}: {line.text}" for line in lines]
    return "\n".join([f"# {MARK} {about}", *rows, ""])


def describe(language: str | None, verbatim: bool) -> str:
    """Write the header that lets an export be read back with the same measures."""
    return f"language={language or ''} verbatim={'yes' if verbatim else 'no'}"


def marked(document: Document, about: str) -> Document:
    """Read what `describe` wrote, if anything."""
    facts = dict(re.findall(r"(\w+)=(\S+)", about))
    verbatim = {"yes": True, "no": False}.get(facts.get("verbatim", ""))
    return replace(document, language=facts.get("language"), verbatim=verbatim, is_export=bool(about))


def _read_export(text: str, speaker: str | None) -> Document:
    """A line that a person added without times or a speaker has those of the line above."""
    lines: list[Line] = []
    last = Line("")
    for row in filter(str.strip, text.split("\n")):
        if stamp := re.match(rf"\s*(?=\[)({STAMP})\s*", row):
            last, row = Line("", *read_stamp(stamp[1]), last.speaker), row[stamp.end() :]
        name, colon, said = row.replace("：", ":", 1).partition(":")
        label = match_label(COLON, f"{name}{colon}")
        if label and (looks_like_name(label.name) or is_called(label.name, speaker)):
            last, row = replace(last, speaker=label.name), row[len(row) - len(said) :]
        lines.append(replace(last, text=row.strip()))
    return Document(lines)


def _with_times(texts: Sequence[str]) -> list[Line]:
    """Take the time off the start of each row. One that stands alone is that of the next."""
    stamps = [LEADING_STAMP.match(text) for text in texts]
    times = [read_stamp(stamp["stamp"]) for stamp in stamps if stamp]
    # "10:30 it was" may open one line of prose.
    if len(times) == 1 and any(
        s and s["stamp"][0].isdigit() and s.string[s.end() :][:1].islower() for s in stamps
    ):
        return [Line(text) for text in texts]
    # A score sheet's quarters of a minute are not on the recording's clock.
    are_bins = all(end_s and start_s % BIN_S < 2 and end_s % BIN_S == 0 for start_s, end_s in times)
    rows, time = [], Line("")
    for text, stamp in zip(texts, stamps, strict=True):
        if stamp:
            time, text = time if are_bins else Line("", *read_stamp(stamp["stamp"])), text[stamp.end() :]
        if text.strip() or not times:
            rows.append(replace(time, text=text))
            time = time if time.end_s is not None else Line("")
    return rows
