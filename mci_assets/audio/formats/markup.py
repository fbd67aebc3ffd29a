"""What a transcriber adds to the words: notes, timed pauses and time stamps."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from mci_assets.audio.transcript import Line, Piece
from mci_assets.audio.words import NOTE

_NOTE = re.compile(
    "|".join(
        [
            r"\(\([^()]{0,200}\)\)|[(（](?:[^()（）]|\([^()]{0,50}\)){0,200}[)）]",
            r"\[\[[^\[\]]{0,200}\]\]|[【〔［][^【】〔〕［］]{0,200}[】〕］]",
            r"(?<![\w*])\*[^\W\d][^*]{0,40}(?<=\w)\*(?![\w*])",
            r"(?<!\S)&=\S+|(?<!:)//[^/]{1,40}//|\bXX+\b|\bxx+\b|__+",
            r"(?:^\s*|(?<=[.?!] ))\d\d?:\d\d(?=: |\s*[A-Z][a-z]|\s*$)|#?\b\d\d?:\d\d:\d\d(?:[.,-]\d+)?\b#?",
            r"\b0\d?:\d\d\b|(?i:\b(?:inaudible|unintelligible)\b)|\b(?:LAUGH(?:S|TER)|PAUSE|SIGHS|COUGHS)\b",
            r"\b\d+[ -]?(?:s|secs?|seconds?) (?:pause|silence)\b",
            r"(?:\.\.\.|…) ?(?:long |short )?pause ?(?:\.\.\.|…)",
            NOTE,
        ]
    )
)
# (be)cause and fall(ing) are single words, and so is a drawn-out bo::y.
_IN_A_WORD = re.compile(r"(?<=[A-Za-z])\(([a-z]{1,3})\)|\(([a-z]{1,3})\)(?=[a-z])|(?<=[^\W\d])::+(?=[^\W\d])")
_WRAPPED_NOTE = re.compile(r"([(\[][^()\[\]\n:]{1,100})\n(?=(?!\s*\w\w?\))[^()\[\]\n:]{1,100}[)\]])")


def with_notes(line: Line) -> Line:
    """Mark the notes in a line that its format has not divided already. Speech has no brackets."""
    if line.pieces:
        return line
    text = _IN_A_WORD.sub(lambda match: match[1] or match[2] or "", line.text)
    pieces, place = [], 0
    for note in _NOTE.finditer(text):
        pieces += [Piece(text[place : note.start()]), Piece(note[0], "note")]
        place = note.end()
    return with_pieces(line, [*pieces, Piece(text[place:])])


def with_pieces(line: Line, pieces: Sequence[Piece]) -> Line:
    """Give a line these pieces and their text. Neighbours of one kind are joined, unless they have times."""
    groups = groupby((p for p in pieces if p.text), lambda piece: (piece.kind, piece.start_s, piece.end_s))
    joined = tuple(Piece("".join(piece.text for piece in group), *key) for key, group in groups)
    text = "".join(piece.text for piece in joined)
    return replace(line, text=text, pieces=() if joined == (Piece(text),) else joined)


def has_open_bracket(line: Line) -> bool:
    """Without its pair, nothing shows where a note ends."""
    return bool(re.search(r"[(\[（【]", line.speech))


def unwrap_notes(text: str) -> str:
    """Put a note that runs over the end of a line on one line."""
    return _WRAPPED_NOTE.sub(r"\1 ", text)
