"""One person's attempt at the task: from a transcript and voice activity to all its measures."""

from collections.abc import Sequence
from dataclasses import dataclass

from mci_assets.audio.spans import Span
from mci_assets.audio.transcript import Line, Transcript, Voices, Word
from mci_assets.core.errors import Unusable
from mci_assets.tasks.fluency.dictionary import FEATURES, MOCA_LENGTH_S
from mci_assets.tasks.fluency.letters import begins_with, letter_of
from mci_assets.tasks.fluency.measures import silence
from mci_assets.tasks.fluency.measures.rulings import RuledWord, rule_on
from mci_assets.tasks.fluency.measures.scoring import (
    Features,
    choose_letter,
    score_tokens,
)
from mci_assets.tasks.fluency.measures.tokens import Token, cut_if_unseparated, draft_thai, split_list
from mci_assets.tasks.fluency.measures.word_table import word_column
from mci_assets.tasks.fluency.settings import WordSettings

DRAFT_NOTE = "No word features: recognised Thai is only a draft. Confirm it from the recording's review page."


@dataclass(frozen=True, kw_only=True)
class Setup:
    """How the task was set."""

    prompt: str = ""
    length_s: float = 60.0
    starts_at_zero: bool = False
    """Whether somebody said that the task begins where the clip does."""
    trust_thai_draft: bool = False


@dataclass(frozen=True)
class Trial:
    language: str | None
    words: list[RuledWord]
    features: Features
    notes: list[str]


def score_trial(transcript: Transcript, voices: Voices | None, setup: Setup, settings: WordSettings) -> Trial:
    """Give every feature that the words and the sound allow, and the reason for each that they do not."""
    is_draft = transcript.origin == "recognised" and transcript.language == "th"
    if transcript.origin == "none":
        raise Unusable("no speech was found")
    tokens = _tokens(transcript, letter_of(setup.prompt), is_draft)
    window, no_silence_because = _window(tokens, voices, setup)
    features: Features = dict.fromkeys(FEATURES)
    notes = []
    if voices and window and not no_silence_because:
        features |= silence.measure_silence(voices.participant, window)
        if (missing_s := window.end_s - voices.duration_s) >= 1:
            notes.append(
                f"The audio ends {missing_s:.0f} s before the task does; that time counts as silence."
            )
    else:
        notes.append(f"No silence features: {no_silence_because}.")

    if is_draft and not setup.trust_thai_draft:
        letter = choose_letter(tokens, setup.prompt)
        return Trial("th", rule_on(tokens, letter, "th", window), features, [*notes, DRAFT_NOTE])

    no_moca_because = _why_no_moca_point(tokens, transcript, window, setup)
    scored = score_tokens(tokens, setup.prompt, transcript.language, settings, window, no_moca_because)
    if is_draft:
        notes.append("The word features rest on a Thai draft that nobody has confirmed.")
    return Trial(scored.language, scored.words, features | scored.features, notes + scored.notes)


def _tokens(transcript: Transcript, letter: str, is_draft: bool) -> list[Token]:
    by_word = transcript.origin == "recognised" and not is_draft
    pieces: Sequence[Word | Line] = transcript.words if by_word else transcript.lines
    cells = word_column([line.text for line in transcript.lines]) if transcript.origin == "supplied" else None
    if cells is not None:
        pieces = [Line(cell) for cell in cells]
    tokens = [
        token
        for piece in pieces
        for token in split_list(
            piece.text,
            None if piece.start_s is None or piece.end_s is None else Span(piece.start_s, piece.end_s),
        )
    ]
    return draft_thai(tokens, letter) if is_draft else cut_if_unseparated(tokens)


def _window(tokens: Sequence[Token], voices: Voices | None, setup: Setup) -> tuple[Span | None, str | None]:
    """Give the task's window if it is known, and why its silence cannot be measured if it cannot."""
    length_s, start_s = setup.length_s, 0.0 if setup.starts_at_zero else None
    if voices is None:
        return None if start_s is None else Span(0, length_s), "there is no audio"
    if start_s is None:
        letter = letter_of(setup.prompt)
        answers_s = [t.time.end_s for t in tokens if t.time and letter and begins_with(t.word, letter)]
        spoken_s = answers_s or [span.start_s for span in voices.participant]
        start_s = silence.end_of_instructions(voices.others, spoken_s, voices.duration_s, length_s)
    window = Span(start_s or 0.0, (start_s or 0.0) + length_s)
    if problem := silence.window_problem(voices.duration_s - window.start_s, length_s, start_s is not None):
        return None, problem
    if not any(span.end_s > window.start_s and span.start_s < window.end_s for span in voices.participant):
        return window, "no speech was found in the audio"
    return window, None


def _why_no_moca_point(
    tokens: Sequence[Token], transcript: Transcript, window: Span | None, setup: Setup
) -> str | None:
    if setup.length_s != MOCA_LENGTH_S:
        return f"it is defined for a task of {MOCA_LENGTH_S} s"
    starts_s = [token.time.start_s for token in tokens if token.time]
    overruns = bool(starts_s) and max(starts_s) - min(starts_s) > MOCA_LENGTH_S + silence.SLACK_S
    if window is None and (overruns or transcript.origin == "recognised"):
        return f"the words are not known to be those of {MOCA_LENGTH_S} s"
    return None
