"""The words of a transcript, each with its time where that is known."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from mci_assets.audio.spans import Span
from mci_assets.audio.transcript import Line, Word
from mci_assets.tasks.fluency.measures.tokens import Token, is_unspaced, split_list, without_outer_brackets
from mci_assets.tasks.fluency.measures.word_table import Cell

LONGEST_GAP_IN_A_PHRASE_S = 0.3
FARTHEST_SKIP = 60
"""In letters."""


def tokens_of_cells(cells: Sequence[Cell]) -> list[Token]:
    return [
        token
        for cell in cells
        for token in split_list(cell.text, None if cell.start_s is None else Span(cell.start_s, cell.start_s))
    ]


def tokens_of_lines(lines: Sequence[Line]) -> list[Token]:
    """An aligner gives each word a line, so there only a pause ends a phrase."""
    if len(lines) == 1:
        whole = without_outer_brackets(lines[0].text)
        return _tokens_of_line(
            lines[0] if whole == lines[0].text else replace(lines[0], text=whole, pieces=())
        )
    by_line = [tokens for line in lines if (tokens := _tokens_of_line(line))]
    tokens = [token for line in by_line for token in line]
    if any(len(line) > 1 for line in by_line):
        return tokens
    return tokens[:1] + [
        replace(token, opens_cell=not _follows_at_once(before, token)) for before, token in pairwise(tokens)
    ]


def _tokens_of_line(line: Line) -> list[Token]:
    """Keep what the transcriber marked. Marks do not part answers as commas do."""
    tokens: list[Token] = []
    before = ""
    for kind, parts in groupby(line.parts, lambda part: part.kind):
        text = "".join(part.text for part in parts)
        if kind == "note":
            found = [Token(text.lower(), text, is_remark=True, time=_time(line))]
        else:
            found = [
                replace(t, marked=None if kind == "speech" else kind) for t in split_list(text, _time(line))
            ]
        if found and tokens and not is_unspaced(found[0].word):
            is_parted = re.search(r"[^\w\s]\s*$", before) or (
                kind != "note" and re.match(r"\s*[^\w\s]", text)
            )
            found[0] = replace(found[0], opens_cell=bool(is_parted))
        tokens += found
        before = "" if kind == "note" else text
    return tokens


def with_word_times(answers: Sequence[Token], words: Sequence[Word]) -> Iterator[Token]:
    """Find each piece of a recognised text among its timed words, which in Chinese are characters."""
    letters = [(letter, word) for word in words for letter in _letters(word.text)]
    text, cursor = "".join(letter for letter, _ in letters), 0
    for answer in answers:
        wanted = "" if answer.is_remark else _letters(answer.raw)
        start = text.find(wanted, cursor, cursor + len(wanted) + FARTHEST_SKIP) if wanted else -1
        if start < 0:
            yield answer
            continue
        cursor = start + len(wanted)
        first, last = _time(letters[start][1]), _time(letters[cursor - 1][1])
        yield replace(answer, time=Span(first.start_s, last.end_s)) if first and last else answer


def _follows_at_once(before: Token, token: Token) -> bool:
    if not (before.time and token.time) or before.is_remark or is_unspaced(token.word):
        return False
    return token.time.start_s - before.time.end_s < LONGEST_GAP_IN_A_PHRASE_S


def _time(piece: Line | Word) -> Span | None:
    return None if piece.start_s is None or piece.end_s is None else Span(piece.start_s, piece.end_s)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))
