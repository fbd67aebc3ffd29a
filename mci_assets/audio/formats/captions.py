"""WebVTT and SRT captions, as Zoom and Teams save them."""

import html
import io
import re
from dataclasses import replace
from itertools import accumulate, groupby, pairwise

import webvtt

from mci_assets.audio.formats.document import Document
from mci_assets.audio.formats.markup import unwrap_notes
from mci_assets.audio.formats.stamps import read_stamp
from mci_assets.audio.transcript import Line
from mci_assets.core.errors import Unusable

TIMES = re.compile(
    r"^[ \t]*(\d+(?::\d\d?){1,2}(?:[.,]\d{1,3})?) *--> *(\d+(?::\d\d?){1,2}(?:[.,]\d{1,3})?).*", re.M
)
VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
TAG = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
# YouTube's captions roll, and Whisper can show a caption again for each word that it underlines.
REPEATING = re.compile(r"<\d\d:[\d:.]+><c>|<u>")


def read_captions(text: str) -> Document:
    """Give a line for each row of a caption, since a name may open any. SRT is read as WebVTT."""
    text = re.sub(r"\n(?=\d+\n[\d:.,]+ -->)", "\n\n", text)
    blocks = re.split(r"\n\s*\n", re.sub(r"(-->.*\n)[ \t]+\n(?=.*[^\W\d])", r"\1", text.strip()))
    cues = [block for block in blocks if not re.match(r"WEBVTT(?!(?s:.*)-->)|NOTE\b|STYLE|REGION", block)]
    for number, cue in enumerate(cues, 1):  # webvtt-py would pass over such a block without a sign.
        if cue.count("-->") != 1 or not any(map(TIMES.match, cue.split("\n")[:2])):
            raise Unusable(
                f"caption {number} of the transcript has no times that can be read, or no empty line after it"
            )
    regular = TIMES.sub(lambda m: " --> ".join(map(_clock, m.groups())), "\n\n".join(["WEBVTT", *cues]))
    lines: list[Line] = []
    shown: list[tuple[str | None, str]] = []
    repeats = len(REPEATING.findall(text)) > max(1, len(cues) / 3)
    for caption in webvtt.from_buffer(io.StringIO(regular)).captions:
        times = read_stamp(f"{caption.start} --> {caption.end}")
        # Webex puts the speaker, in quotes, after the caption's number.
        name = re.match(r'\d+ "([^"]+)"', caption.identifier or "")
        rows = _rows(caption.raw_text, name[1] if name else None)
        new = [row for row in rows if not (repeats and row in shown)]
        if lines and rows and not new:
            lines = [replace(x, end_s=times[1]) if x.end_s == lines[-1].end_s else x for x in lines]
        lines += [Line(said, *times, voice) for voice, said in new]
        shown = rows
    voices = [voice for (_, _, voice), _ in groupby(lines, _caption) if voice]
    if len(voices) > 1 and all(a != b for a, b in pairwise(voices)):  # Tags mark only the changes.
        lines = list(accumulate(lines, lambda last, x: replace(x, speaker=x.speaker or last.speaker)))
    # Captioning services remove most fillers, so one that slipped through proves nothing.
    return Document(lines, verbatim=False)


def by_caption(document: Document) -> Document:
    """Join the rows that one person has in one caption."""
    groups = groupby(document.lines, _caption)
    lines = [Line(" ".join(row.text.strip() for row in group), *caption) for caption, group in groups]
    return replace(document, lines=lines)


def _caption(line: Line) -> tuple[float | None, float | None, str | None]:
    return line.start_s, line.end_s, line.speaker


def _rows(raw: str, name: str | None) -> list[tuple[str | None, str]]:
    """Part a caption at its voice tags and line ends. Two people may share one."""
    before, *rest = (
        html.unescape(TAG.sub("", part)).replace("\xa0", " ").strip() for part in VOICE.split(raw)
    )
    voices = [(name, before), *zip(rest[::2], rest[1::2], strict=True)]
    return [(voice or name, row) for voice, said in voices for row in unwrap_notes(said).split("\n") if row]


def _clock(time: str) -> str:
    """Write a time in full: older Teams leaves out its zeros."""
    seconds, milliseconds = divmod(round(read_stamp(time)[0] * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}"
