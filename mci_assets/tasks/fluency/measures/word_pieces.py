"""Cutting words into a sentence model's tokens."""

import json
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer
from tokenizers.models import Unigram


class WordPieces:
    """A multilingual vocabulary takes a second to index, so only the pieces that the words hold are."""

    def __init__(self, folder: Path) -> None:
        recipe = json.loads((folder / "tokenizer.json").read_bytes())
        model = recipe["model"]
        self._pieces: Sequence[str] = ()
        if model.get("type") == "Unigram" and model["unk_id"] is not None and not model.get("byte_fallback"):
            self._pieces = [piece for piece, _ in model["vocab"]]
            self._scores, self._unknown = [score for _, score in model["vocab"]], model["unk_id"]
            self._ids = {piece: number for number, piece in enumerate(self._pieces)}
            self._longest = max(map(len, self._pieces))
            self._rarest = self._scores.index(min(self._scores))  # It sets the score of an unknown letter.
            model |= {"vocab": [model["vocab"][self._unknown]], "unk_id": 0}
        self._tokenizer = Tokenizer.from_str(json.dumps(recipe | {"padding": None}))

    def encode(self, words: Sequence[str]) -> list[list[int]]:
        if not self._pieces:
            return [self._tokenizer.encode(word).ids for word in words]
        # With no pieces, each token is a whole run of letters, spelt as the vocabulary would spell it.
        runs = {run for tokens in self._cut(words, []) for run in tokens}
        lengths = range(1, self._longest + 1)
        parts = {run[start : start + n] for run in runs for start in range(len(run)) for n in lengths}
        held = {self._rarest, *(self._ids[part] for part in parts if part in self._ids)} - {self._unknown}
        cut = self._cut(words, sorted(held))
        return [[self._ids.get(token, self._unknown) for token in tokens] for tokens in cut]

    def _cut(self, words: Sequence[str], pieces: Sequence[int]) -> list[list[str]]:
        scored = [(self._pieces[n], self._scores[n]) for n in (self._unknown, *pieces)]
        self._tokenizer.model = Unigram(scored, 0, False)
        return [self._tokenizer.encode(word).tokens for word in words]
