"""WebVTT and SRT captions, as Zoom and Teams save them."""

import html
import io
import re
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from typing import Any, Literal

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from mci_assets.audio.formats.dialogue import read_dialogue
from mci_assets.audio.formats.document import Document
from mci_assets.audio.formats.markup import unwrap_notes
from mci_assets.audio.transcript import Line
from mci_assets.core.errors import Unusable

# webvtt-py drops an SRT cue that has no number, so such cues are given one.
UNNUMBERED = re.compile(r"(\A|\n\n)(?=[ \d:,.]+-->)")
VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
TAG = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")


def read_captions(text: str, kind: Literal["vtt", "srt"], speaker: str | None) -> Document:
    """Take speakers from voice tags, or else from the names that open the captions."""
    text = "\n".join(map(str.rstrip, text.strip().split("\n")))
    text = UNNUMBERED.sub(r"\g<1>0\n", text) if kind == "srt" else text
    try:
        captions = webvtt.from_buffer(io.StringIO(text), format=kind).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        start = "WEBVTT" if kind == "vtt" else "a caption's number and times"
        raise Unusable(f"the transcript is not valid {kind.upper()}: it must start with {start}") from error
    with_text = len(re.findall(r"^[ \d:,.]*\d.{0,5}-->.*\n[ \t]*\S", text, re.MULTILINE))
    if len(captions) < with_text:
        raise Unusable(
            f"the times of {with_text - len(captions)} caption(s) in the transcript cannot be read"
        )
    lines = [
        Line(said, _seconds(caption.start_time), _seconds(caption.end_time), voice or _named(caption))
        for caption in captions
        for voice, said in _voices(caption.raw_text)
    ]
    # Captioning services remove most fillers, so one that slipped through proves nothing.
    if voices := [line.speaker for line in lines if line.speaker]:
        if len(voices) > 1 and all(a != b for a, b in pairwise(voices)):  # Tags mark only the changes.
            lines = list(
                accumulate(lines, lambda last, line: replace(line, speaker=line.speaker or last.speaker))
            )
        return Document([replace(line, text=" ".join(line.text.split())) for line in lines], verbatim=False)
    rows = [replace(line, text=row) for line in lines for row in unwrap_notes(line.text).split("\n")]
    dialogue = read_dialogue(rows, speaker)
    by_caption = groupby(dialogue.lines, lambda line: (line.start_s, line.end_s, line.speaker))
    joined = [Line(" ".join(row.text.strip() for row in group), *caption) for caption, group in by_caption]
    return replace(dialogue, lines=joined, verbatim=False)


def _voices(raw: str) -> list[tuple[str | None, str]]:
    """Part a caption at its voice tags. Two people may share one."""
    before, *rest = (html.unescape(TAG.sub("", part)).strip() for part in VOICE.split(raw))
    voices: list[tuple[str | None, str]] = list(zip(rest[::2], rest[1::2], strict=True))
    return [(None, before), *voices] if before or not voices else voices


def _named(caption: Any) -> str | None:
    """Webex puts the speaker, in quotes, after the caption's number."""
    name = re.match(r'\d+ "([^"]+)"', caption.identifier or "")
    return name[1] if name else None


def _seconds(time: Any) -> float:
    hours, minutes, seconds, milliseconds = time.to_tuple()
    return float(hours * 3600 + minutes * 60 + seconds + milliseconds / 1000)
