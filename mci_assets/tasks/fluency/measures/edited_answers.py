"""A list's answers, with those that a person has changed, added, removed or ruled on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mci_assets.audio.editing import in_use, on_clip, unchanged
from mci_assets.audio.spans import Span
from mci_assets.audio.transcript import Transcript, Voices
from mci_assets.audio.words import one_script
from mci_assets.core.edits import WordEdit, place_edits
from mci_assets.tasks.fluency.measures.answers import find_answers
from mci_assets.tasks.fluency.measures.question import Question
from mci_assets.tasks.fluency.measures.tokens import Token, split_list


@dataclass(frozen=True)
class EditedAnswer:
    answers: list[Token]
    """None if it was removed, and several if the new text is."""
    edit: WordEdit
    index: int | None


@dataclass(frozen=True)
class ListEdits:
    """The edits of a list, and the part of the file in which it lies."""

    words: Sequence[WordEdit] = ()
    start_s: float | None = None
    end_s: float | None = None

    @property
    def typed(self) -> list[Token]:
        return [token for edit in self.words for token in split_list(edit.text)]

    def lay_over(
        self,
        answers: Sequence[Token],
        question: Question,
        transcript: Transcript,
        voices: Voices | None,
        on_file: bool,
    ) -> tuple[list[EditedAnswer], list[str]]:
        """`on_file` says whether the answers' times are those of the sound, as a table's are not."""
        offset_s = self.start_s or 0.0
        # What a person confirms of a Thai draft must be the dictionary's word, which is the one scored.
        is_draft = transcript.origin == "recognised" and transcript.language == "th"
        items = [
            unchanged(
                answer.word if is_draft else answer.raw,
                number,
                answer.time if answer.time and on_file else (None, None),
                offset_s,
            )
            for number, answer in enumerate(answers, 1)
        ]
        is_in_use = in_use((self.start_s, self.end_s), voices)
        slots, warnings = place_edits(items, self.words, is_in_use, transcript.origin != "supplied")
        edited = []
        for row, index in slots:
            if index is None:
                assert row is not None
                edited.append(EditedAnswer([answers[row]], items[row], None))
                continue
            edit = self.words[index]
            start_s, end_s = on_clip(edit, offset_s)
            time = None if start_s is None or end_s is None else Span(start_s, end_s)
            if row is not None:
                edit, time = replace(items[row], text=edit.text, ruling=edit.ruling), answers[row].time
            if row is not None and edit.text == edit.was and edit.ruling:
                new = [answers[row]]
            else:
                new = find_answers(split_list(one_script(edit.text, question.language), time), question)
            edited.append(EditedAnswer([replace(one, ruled=edit.ruling) for one in new], edit, index))
        return edited, warnings
