"""A BERT sentence model applied to single words."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from threadpoolctl import threadpool_limits

from mci_assets.core.bert import Bert, States, is_plain_bert
from mci_assets.core.errors import InputError
from mci_assets.core.hub import fetch_model
from mci_assets.tasks.fluency.measures.word_pieces import WordPieces

FILES = ["config.json", "tokenizer.json", "model.safetensors"]
WORDS_PER_BATCH = 256


class SentenceModel:
    """Gives the mean of a word's last hidden states, and remembers it."""

    def __init__(self, folder: Path) -> None:
        if not is_plain_bert(folder):
            raise InputError(
                "fluency.words.sentence_model must be a sentence-transformers model built on BERT."
            )
        self._bert, self._pieces = Bert(folder), WordPieces(folder)
        self._vectors: dict[str, States] = {}

    def embed(self, words: Iterable[str]) -> Mapping[str, States]:
        """Give a table that holds these words, among others."""
        new = [word for word in dict.fromkeys(words) if word not in self._vectors]
        for start in range(0, len(new), WORDS_PER_BATCH):
            batch = new[start : start + WORDS_PER_BATCH]
            with threadpool_limits(1, "blas"):  # Threads that share a few words only wait for each other.
                states = self._bert.encode(self._pieces.encode(batch))
            self._vectors.update(zip(batch, (word.mean(axis=0) for word in states), strict=True))
        return self._vectors


@cache
def load_sentence_model(name: str) -> SentenceModel:
    return SentenceModel(fetch_model(name, FILES))
