"""Plain text: a typed list, a typed interview, or our own export."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mci_assets.audio.formats.document import Document
from mci_assets.audio.roles import is_role
from mci_assets.audio.transcript import Line
from mci_assets.audio.words import without_notes

MARK = "mci-assets"
TIMES = re.compile(r"\s*\[(\d+(?:\.\d+)?) ?- ?(\d+(?:\.\d+)?)\]\s*")
LABEL = re.compile(r"\s*+\*?([^:：\n]{1,60}?)\s*+(?::(?!\d)|：)\s*")


def read_plain(text: str, speaker: str | None) -> Document:
    """Keep each line as typed, but for times in brackets and the name of a speaker at its start."""
    rows = text.strip("\n").split("\n")
    about = rows.pop(0) if rows[0].startswith(f"# {MARK}") else ""
    lines: list[Line] = []
    for row in rows:
        if times := TIMES.match(row):
            lines.append(Line(row[times.end() :], float(times[1]), float(times[2])))
        elif lines and lines[-1].start_s is not None:
            if row.strip():
                lines.append(replace(lines[-1], text=row))
        else:
            lines.append(Line(row))
    lines = with_speakers(lines, speaker, any_name=False)
    return marked([replace(line, text=without_notes(line.text)) for line in lines] if about else lines, about)


def write_plain(lines: Sequence[Line], about: str) -> str:
    rows = [f"[{line.start_s:.3f}-{line.end_s:.3f}] {line.speaker}: {line.text}" for line in lines]
    return "\n".join([f"# {MARK} {about}", *rows, ""])


def describe(language: str | None, verbatim: bool) -> str:
    """Write the header that lets an export be read back with the same measures."""
    return f"language={language or ''} verbatim={'yes' if verbatim else 'no'}"


def marked(lines: list[Line], about: str) -> Document:
    """Read what `describe` wrote, if anything."""
    facts = dict(re.findall(r"(\w+)=(\S+)", about))
    return Document(lines, facts.get("language"), {"yes": True, "no": False}.get(facts.get("verbatim", "")))


def with_speakers(lines: list[Line], speaker: str | None, any_name: bool) -> list[Line]:
    """Move names such as "Interviewer:" from the text to the speaker, who lasts until the next name.

    A colon is also punctuation, so it takes a role or the `speaker` to show that the lines have names.
    With `any_name`, so does a name on most lines.
    """
    labels = [LABEL.match(line.text) for line in lines]
    counts = Counter(label[1] for label in labels if label)
    known = {name for name in counts if is_role(name) or name.casefold() == (speaker or "").casefold()}
    mostly = counts.total() > len(lines) / 2
    if not known and not (any_name and mostly):
        return lines
    named, current = [], None
    for line, label in zip(lines, labels, strict=True):
        text = line.text
        if label and (
            label[1] in known or counts[label[1]] > 1 or (mostly and label[1].istitle()) or any_name
        ):
            current, text = label[1], text[label.end() :]
        named.append(replace(line, text=text, speaker=current))
    return named
