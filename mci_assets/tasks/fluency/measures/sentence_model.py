"""A BERT sentence model applied to single words.

It runs in NumPy, because importing torch and transformers takes longer than embedding a cohort's words.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from scipy.special import ndtr, softmax
from tokenizers import Tokenizer

from mci_assets.core.errors import InputError
from mci_assets.core.hub import fetch_model

States = NDArray[np.float32]

FILES = ["config.json", "tokenizer.json", "model.safetensors"]
TOKEN_TABLE = "embeddings.word_embeddings.weight"
WORDS_PER_BATCH = 256


class SentenceModel:
    """Gives the mean of a word's last hidden states, and remembers it."""

    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        file = safe_open(folder / "model.safetensors", "numpy")
        names = set(file.keys())
        if (self._config.get("model_type"), self._config.get("hidden_act")) != ("bert", "gelu") or (
            TOKEN_TABLE not in names
        ):
            raise InputError(
                "fluency.words.sentence_model must be a sentence-transformers model built on BERT."
            )
        self._token_table = file.get_slice(TOKEN_TABLE)  # Most of the file; only the rows in use are read.
        self._weights = {name: file.get_tensor(name) for name in names - {TOKEN_TABLE}}
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._vectors: dict[str, States] = {}

    def embed(self, words: Iterable[str]) -> Mapping[str, States]:
        """Give a table that holds these words, among others."""
        new = [word for word in dict.fromkeys(words) if word not in self._vectors]
        for start in range(0, len(new), WORDS_PER_BATCH):
            batch = new[start : start + WORDS_PER_BATCH]
            vectors = self._encode([self._tokenizer.encode(word).ids for word in batch])
            self._vectors.update(zip(batch, vectors, strict=True))
        return self._vectors

    def _encode(self, words: list[list[int]]) -> list[States]:
        """Run all the words' tokens as the rows of one matrix, with no padding."""
        ends = np.cumsum([len(tokens) for tokens in words])
        rows_by_length = defaultdict(list)
        for tokens, end in zip(words, ends, strict=True):
            rows_by_length[len(tokens)].append(range(end - len(tokens), end))
        groups = [np.array(rows) for rows in rows_by_length.values()]

        places = [place for tokens in words for place in range(len(tokens))]
        states = np.concatenate([self._token_table[t : t + 1] for tokens in words for t in tokens]).astype(
            "f4"
        )
        states += self._weights["embeddings.position_embeddings.weight"][places]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        states = self._normalise(states, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attend(states, groups, f"{layer}.attention.self")
            states = self._add(states, attended, f"{layer}.attention.output")
            widened = self._dense(states, f"{layer}.intermediate.dense")
            states = self._add(states, widened * ndtr(widened), f"{layer}.output")
        return [word.mean(axis=0) for word in np.split(states, ends[:-1])]

    def _attend(self, states: States, groups: list[NDArray[np.int64]], name: str) -> States:
        projections = [self._dense(states, f"{name}.{part}") for part in ("query", "key", "value")]
        attended = np.empty_like(states)
        for rows in groups:
            by_head = (*rows.shape, self._config["num_attention_heads"], -1)
            query, key, value = (part[rows].reshape(by_head).swapaxes(1, 2) for part in projections)
            attention = softmax(query @ key.swapaxes(2, 3) / key.shape[-1] ** 0.5, axis=-1)
            attended[rows] = (attention @ value).swapaxes(1, 2).reshape(*rows.shape, -1)
        return attended

    def _add(self, states: States, update: States, name: str) -> States:
        return self._normalise(states + self._dense(update, f"{name}.dense"), name)

    def _dense(self, states: States, name: str) -> States:
        result: States = states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return result

    def _normalise(self, states: States, name: str) -> States:
        spread = np.sqrt(states.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        standard = (states - states.mean(axis=1, keepdims=True)) / spread
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        result: States = standard * gain + bias
        return result


@cache
def load_sentence_model(name: str) -> SentenceModel:
    return SentenceModel(fetch_model(name, FILES))
