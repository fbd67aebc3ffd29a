"""A recognised transcript as files that a person can correct, and that read back as the same thing."""

from mci_assets.audio.formats.plain import describe, write_plain
from mci_assets.audio.formats.textgrid import write_textgrid
from mci_assets.audio.roles import OTHER, PARTICIPANT
from mci_assets.audio.spans import Span, intersect, merge
from mci_assets.audio.transcript import Line, Transcript, Voices, utterances

UNINTELLIGIBLE = "xxx"


def exports(transcript: Transcript, voices: Voices, offset_s: float = 0.0) -> dict[str, str]:
    """Give each export's text by file name. `offset_s` puts the times on the clock of the whole file."""
    said = [(Span(line.start_s or 0, line.end_s or 0), line.text) for line in transcript.lines]
    worded = merge(span for span, _ in said)
    turns: list[tuple[Span, str | None, str]] = [(span, text, PARTICIPANT) for span, text in said]
    stretches = utterances(voices.participant, voices.others)
    turns += [(span, None, PARTICIPANT) for span in stretches if not intersect([span], worded)]
    turns += [(span, None, OTHER) for span in voices.others]
    lines = [
        Line(text or UNINTELLIGIBLE, round(start + offset_s, 3), round(end + offset_s, 3), speaker)
        for (start, end), text, speaker in sorted(turns, key=lambda turn: turn[0])
    ]
    about = describe(transcript.language, transcript.verbatim)
    return {
        "transcript.txt": write_plain(lines, about),
        "transcript.TextGrid": write_textgrid(lines, round(voices.duration_s + offset_s, 3), about),
    }
