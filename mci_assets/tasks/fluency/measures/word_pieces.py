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
        self._scored: list[tuple[str, float]] = []
        if model.get("type") == "Unigram" and model["unk_id"] is not None and not model.get("byte_fallback"):
            self._scored, self._unknown = model["vocab"], model["unk_id"]
            self._ids = {piece: number for number, (piece, _) in enumerate(self._scored)}
            self._longest = max(map(len, self._ids))
            # An unknown letter's score is set by the lowest of all.
            self._rarest = self._ids[min(self._scored, key=lambda scored: scored[1])[0]]
            model |= {"vocab": [self._scored[self._unknown]], "unk_id": 0}
        self._tokenizer = Tokenizer.from_str(json.dumps(recipe | {"padding": None}))

    def encode(self, words: Sequence[str]) -> list[list[int]]:
        if not self._scored:
            return [self._tokenizer.encode(word).ids for word in words]
        # With no pieces, each token is a whole run of letters, spelt as the vocabulary would spell it.
        runs = {run for tokens in self._cut(words, []) for run in tokens}
        lengths = range(1, self._longest + 1)
        parts = {run[start : start + n] for run in runs for start in range(len(run)) for n in lengths}
        held = {self._rarest, *(self._ids[part] for part in parts if part in self._ids)} - {self._unknown}
        cut = self._cut(words, sorted(held))
        return [[self._ids.get(token, self._unknown) for token in tokens] for tokens in cut]

    def _cut(self, words: Sequence[str], pieces: Sequence[int]) -> list[list[str]]:
        scored = (self._scored[number] for number in (self._unknown, *pieces))
        self._tokenizer.model = Unigram([(piece, score) for piece, score in scored], 0, False)
        return [self._tokenizer.encode(word).tokens for word in words]
