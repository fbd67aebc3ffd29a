"""The part of a review page that shows the transcription: sound, speakers, pauses and words."""

import math
import shutil
from dataclasses import dataclass
from pathlib import Path

from mci_assets.audio.formats.export import exports
from mci_assets.audio.spans import Span, gaps, intersect, merge, total_s
from mci_assets.audio.transcript import Transcript, Voices, utterances
from mci_assets.core.pages import FRAGMENT, render

TEMPLATES = Path(__file__).with_name("templates")
STRIP_S = 60
SHORTEST_SHOWN_PAUSE_S = 0.5


@dataclass(frozen=True)
class Row:
    """`kind` is participant, other or pause."""

    kind: str
    text: str
    start_s: float | None


def write_review(
    folder: Path, audio: Path | None, voices: Voices | None, transcript: Transcript, offset_s: float
) -> None:
    """Write fragment.html, and beside it the audio and any recognised words to correct."""
    if audio:
        shutil.copyfile(audio, folder / audio.name)
    editable = voices and voices.participant and transcript.origin != "supplied"
    exported = exports(transcript, voices, offset_s) if voices and editable else {}
    fragment = render(
        TEMPLATES / "review.html",
        audio=audio.name if audio else None,
        voices=voices,
        talk_s=[total_s(voices.participant), total_s(voices.others)] if voices else None,
        strips=_strips(voices) if voices else [],
        strip_s=min(STRIP_S, voices.duration_s) if voices else None,
        transcript=transcript,
        rows=_rows(transcript, voices),
        warnings=[*(voices.warnings if voices else []), *transcript.warnings],
        exports=list(exported),
        offset_s=offset_s,
        clock=_clock,
    )
    for name, text in {FRAGMENT: fragment, **exported}.items():
        (folder / name).write_bytes(text.encode())


def _rows(transcript: Transcript, voices: Voices | None) -> list[Row]:
    """List the lines, and among them, if they all have times, the pauses and other people's turns."""
    rows = [Row("participant", line.text, line.start_s) for line in transcript.lines if line.text.strip()]
    if not voices or any(row.start_s is None for row in rows):
        return rows
    if transcript.origin != "supplied":
        worded = {row.start_s for row in rows}
        stretches = utterances(voices.participant, voices.others)
        rows += [Row("participant", "", span.start_s) for span in stretches if span.start_s not in worded]
    rows += [Row("other", f"another speaker, {span.length_s:.1f} s", span.start_s) for span in voices.others]
    silences = gaps(merge([*voices.participant, *voices.others]), Span(0, voices.duration_s))
    pauses = (span for span in silences if span.length_s >= SHORTEST_SHOWN_PAUSE_S)
    rows += [Row("pause", f"silence, {span.length_s:.1f} s", span.start_s) for span in pauses]
    return sorted(rows, key=lambda row: row.start_s or 0)


def _strips(voices: Voices) -> list[tuple[float, list[tuple[str, Span]]]]:
    """Cut the timeline into minutes."""
    strips = []
    for minute in range(math.ceil(voices.duration_s / STRIP_S)):
        strip = [Span(minute * STRIP_S, min(voices.duration_s, (minute + 1) * STRIP_S))]
        layers = {"pause": strip, "participant": voices.participant, "other": voices.others}
        bars = [(kind, span) for kind, spans in layers.items() for span in intersect(spans, strip)]
        strips.append((strip[0].start_s, bars))
    return strips


def _clock(time_s: float) -> str:
    minutes, tenths = divmod(round(time_s * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
