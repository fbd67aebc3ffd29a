"""What `mci review` shows of any recording of sound: who speaks when, and the words."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from mci_assets.audio.editing import EditedLine, edit_lines, marked_words, unchanged
from mci_assets.audio.formats.export import exports
from mci_assets.audio.formats.files import read_document, read_turns, turns_of_recording
from mci_assets.audio.roles import choose_participant
from mci_assets.audio.spans import Span, intersect, merge, total_s
from mci_assets.audio.supplied import Wanted
from mci_assets.audio.transcript import SAID, Voices, utterances
from mci_assets.audio.transcription import Transcribed, Transcriber
from mci_assets.core.errors import Unusable
from mci_assets.core.recording import Recording
from mci_assets.core.review_view import CellField, Lane, Spans, Speaker, View, WordRow, Words

MOST_SPEAKERS = 8
QUOTED_LETTERS = 90
SOURCES = {
    "recognised": "The computer heard these words, and may be wrong.",
    "supplied": "These words come from the supplied transcript.",
    "none": "No words were heard.",
}


def sound_view(transcriber: Transcriber, in_full: bool) -> View:
    """Show a transcriber's one recording. A word list's rows are left to its task."""
    (recording,), (transcribed,) = transcriber.recordings, transcriber.transcribe_unedited()
    offset_s, (found,) = recording.start_s or 0.0, transcriber.found_voices()
    voices = transcribed.voices if isinstance(transcribed, Transcribed) else None
    view = View(
        speakers=_found_speakers(found, voices, offset_s) or _named_speakers(recording, transcriber),
        fields=[
            CellField("language", "Language", "automatic"),
            *([CellField("track", "Sound track", "automatic")] if recording.file else []),
        ],
    )
    if not isinstance(transcribed, Transcribed):
        return view
    if not transcriber.word_list_prompts:
        view = replace(view, words=_words(transcribed, recording))
    if not (voices and transcribed.clip):
        return view
    transcript = transcriber.edited(transcribed, recording).transcript
    is_exported = bool(voices.participant) and transcribed.transcript.origin != "supplied"
    return replace(
        view,
        lanes=[
            Lane("Participant", "own", _moved(voices.participant, offset_s)),
            Lane("Someone else", "other", _moved(voices.others, offset_s)),
        ],
        has_turns=True,
        track=transcribed.clip.track,
        channel=transcribed.clip.channel,
        extras="Export the transcript, for Praat or a text editor" if is_exported else None,
        downloads=exports(transcript, voices, offset_s) if is_exported and in_full else {},
    )


def _found_speakers(found: Mapping[str, list[Span]], voices: Voices | None, offset_s: float) -> list[Speaker]:
    own = voices.participant if voices else []
    return [
        Speaker(
            f"Voice {number}",
            value if len(found) > 1 else "only",
            _moved(merge(spans, 0.5), offset_s),
            chosen=2 * total_s(intersect(spans, own)) > total_s(spans),
        )
        for number, (value, spans) in enumerate(found.items(), 1)
    ]


def _named_speakers(recording: Recording, transcriber: Transcriber) -> list[Speaker]:
    """List those whom the turns or the transcript name, even where nothing says who the participant is."""
    code_page, chosen = Wanted.of(recording, transcriber.settings).code_page, None
    try:
        if recording.turns and recording.file:
            turns = read_turns(recording.turns, code_page, recording.speaker)
            lines, aliases = turns_of_recording(turns, recording.file), None
        elif recording.transcript:
            document = read_document(recording.transcript, code_page, recording.speaker)
            lines, aliases = document.lines, document.aliases
        else:
            return []
    except Unusable:
        return []
    with suppress(Unusable):
        chosen, _ = choose_participant(lines, recording.speaker, aliases)
    labels = list(dict.fromkeys(line.speaker for line in lines if line.speaker))
    speakers = []
    for label in labels if 1 < len(labels) <= MOST_SPEAKERS else ():
        own = [line for line in lines if line.speaker == label]
        spans = merge((one.start_s, one.end_s) for one in own if one.start_s is not None and one.end_s)
        says = " ".join(line.text for line in own[:5])[:QUOTED_LETTERS]
        speakers.append(Speaker(label, label, spans, label == chosen, says))
    return speakers


def _words(transcribed: Transcribed, recording: Recording) -> Words:
    transcript, voices, offset_s = transcribed.transcript, transcribed.voices, recording.start_s or 0.0
    edited, _ = edit_lines(transcript, recording, voices)
    rows = [
        WordRow(edit=one.edit, index=one.index, pieces=list(_pieces(one, transcript.segmented, offset_s)))
        for one in edited
    ]
    if voices and transcript.origin != "supplied":
        worded = merge((one.line.start_s or 0, one.line.end_s or 0) for one in edited)
        rows += [
            WordRow(edit=unchanged("", 0, span, offset_s), doubt="a voice, but no words were heard")
            for span in utterances(voices.participant, voices.others)
            if not intersect([span], worded)
        ]
        rows.sort(key=lambda row: row.edit.start_s or 0)
    return Words(
        title="What the participant said",
        help=SOURCES[transcript.origin],
        rows=rows,
        language=transcript.language,
    )


def _pieces(
    one: EditedLine, segmented: bool, offset_s: float
) -> Iterator[tuple[str, float | None, float | None]]:
    marked, words = list(marked_words(one.line, segmented)), iter(one.words)
    edges = [0, *(match.start() for match, _ in marked[1:]), len(one.line.text)]
    for (start, end), kind in zip(pairwise(edges), [kind for _, kind in marked] or ["note"], strict=True):
        word = next(words, None) if kind in SAID else None
        when = unchanged("", 0, (word.start_s, word.end_s) if word else (None, None), offset_s)
        yield one.line.text[start:end], when.start_s, when.end_s


def _moved(spans: Iterable[Span], offset_s: float) -> Spans:
    return [(round(start_s + offset_s, 3), round(end_s + offset_s, 3)) for start_s, end_s in spans]
