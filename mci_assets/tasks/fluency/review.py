"""What `mci review` shows of a word list: each answer with its ruling."""

import re
from collections.abc import Sequence
from itertools import islice

from mci_assets.audio.review import SOURCES
from mci_assets.audio.transcript import Transcript, Voices
from mci_assets.core.errors import Unusable
from mci_assets.core.review_view import CellField, WordRow, Words
from mci_assets.tasks.fluency.measures.rulings import NEW, RuledWord, rule_on, rulings_for
from mci_assets.tasks.fluency.measures.trial import (
    DRAFT_NOTE,
    Setup,
    Trial,
    is_thai_draft,
    read_edited_answers,
)
from mci_assets.tasks.fluency.measures.word_table import Cell

HEADLINE = {
    "word_count": "Words",
    "repeat_count": "Repeats",
    "intrusion_count": "Intrusions",
    "moca_word_count": "Words for MoCA",
}
DOUBT_WORDING = {
    "mended": "spelling mended",
    "not in the scheme": "not on the list of known answers",
    "parted": "may be one answer with the word before",
}
PROMPT_FIELD = CellField("prompt", "Letter or category", "found from the words")
# Such as "No silence features: there is no audio", which no checking can mend.
# Audio of the wrong length is no such thing: the words are then not those of the time allowed.
_ROUTINE = re.compile(r"No [^:]*: (?!the audio is over)|The \w+ was inferred")


def trial_warnings(trial: Trial) -> list[str]:
    return [note for note in trial.notes if note == DRAFT_NOTE or not _ROUTINE.match(note)]


def list_rows(
    transcript: Transcript,
    voices: Voices | None,
    setup: Setup,
    cells: Sequence[Cell] | None,
    trial: Trial | None,
) -> Words:
    """A list that could not be scored still shows its answers, so that they can be mended."""
    rows = []
    rulings: Sequence[str] = ["counted"]
    try:
        question, edited, _ = read_edited_answers(transcript, voices, cells, setup)
    except Unusable:
        pass
    else:
        rulings = rulings_for(question)
        ruled = iter(trial.words if trial else rule_on([a for one in edited for a in one.answers], question))
        for one in edited:
            words = list(islice(ruled, len(one.answers)))
            rows.append(
                WordRow(
                    edit=one.edit,
                    index=one.index,
                    ruling=", ".join(word.ruling for word in words) or None,
                    counts=any(word.ruling in NEW for word in words),
                    remark="; ".join(filter(None, (_remark(word, one.edit.text) for word in words))),
                    doubt="; ".join(filter(None, map(_doubt, words))),
                )
            )
    start = "the start" if setup.starts_at_zero else "the end of the instructions, unless you move the start"
    timed = f" {setup.length_s:g} s are counted from {start}." if voices else ""
    return Words(
        title="Answers",
        help=SOURCES[transcript.origin] + timed,
        rows=rows,
        rulings=rulings,
        language=transcript.language,
        is_draft=is_thai_draft(transcript),
    )


def _remark(word: RuledWord, shown: str) -> str:
    other = f"heard as {word.raw}" if shown == word.word else f"read as {word.word}"
    read_as = other if word.word != word.raw.lower() else None
    cluster = None if word.cluster is None else f"cluster {word.cluster}"
    return ", ".join(filter(None, [read_as, cluster, word.subcategories]))


def _doubt(word: RuledWord) -> str:
    return "may be a name" if word.possible_name else DOUBT_WORDING.get(doubt := word.doubt or "", doubt)
