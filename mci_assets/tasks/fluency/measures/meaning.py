"""Word vectors for semantic similarity, from a word2vec file or a sentence model."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mci_assets.core.errors import InputError
from mci_assets.tasks.fluency.settings import WordSettings

Vector = NDArray[np.float32]


def semantic_similarities(words: Sequence[str], settings: WordSettings) -> list[float]:
    """Give the cosine of each adjacent pair of words, leaving out pairs with a word that has no vector."""
    if len(words) < 2:
        return []
    if file := settings.word_vectors:
        vectors = _read_word2vec(file, file.stat().st_mtime_ns)
    else:
        from mci_assets.tasks.fluency.measures.sentence_model import load_sentence_model

        vectors = load_sentence_model(settings.sentence_model).embed(words)
    pairs = ((vectors[a], vectors[b]) for a, b in pairwise(words) if a in vectors and b in vectors)
    return [float(a @ b / norms) for a, b in pairs if (norms := np.linalg.norm(a) * np.linalg.norm(b)) > 0]


@cache
def _read_word2vec(file: Path, modified_ns: int) -> Mapping[str, Vector]:
    try:
        return _read_binary(file) if file.suffix.lower() == ".bin" else _read_text(file)
    except (ValueError, IsADirectoryError) as error:
        raise InputError(
            f"fluency.words.word_vectors: {file.name} is not a whole word2vec file (text, or binary if .bin)."
        ) from error


def _read_binary(file: Path) -> dict[str, Vector]:
    header, _, body = file.read_bytes().partition(b"\n")
    count, width = map(int, header.split())
    vectors, place = {}, 0
    for _ in range(count):
        space = body.index(b" ", place)
        vectors[body[place:space].decode(errors="replace").strip()] = np.frombuffer(
            body, "<f4", width, space + 1
        )
        place = space + 1 + 4 * width
    return vectors


def _read_text(file: Path) -> dict[str, Vector]:
    with file.open(encoding="utf-8-sig") as lines:
        count, width = map(int, next(lines, "").split())
        rows = (line.rstrip().rsplit(" ", width) for line in lines if line.strip())
        vectors = [(word, np.array(numbers, np.float32).reshape(width)) for word, *numbers in rows]
    if len(vectors) != count:
        raise ValueError("The header gives another number of words")
    return dict(vectors)
