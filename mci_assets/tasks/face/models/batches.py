"""An epoch's batches, drawn afresh and read from disk a chunk at a time, so memory does not grow."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mci_assets.core.arrays import Ints

BATCHES_PER_CHUNK = 64

Arrays = tuple[NDArray[Any], ...]


def shuffled_batches(
    counts: Sequence[int],
    per_video: int | None,
    batch_size: int,
    read: Callable[[int, Ints], Arrays],
    generator: np.random.Generator,
) -> Iterator[Arrays]:
    """Yield batches of nearly equal size. `read` gives arrays for some of one video's `counts` items."""
    drawn = [generator.permutation(count)[:per_video] for count in counts]
    videos = np.repeat(np.arange(len(counts)), [len(items) for items in drawn])
    items = np.concatenate(drawn)
    for chunk in _split(generator.permutation(len(items)), batch_size * BATCHES_PER_CHUNK):
        chunk = np.sort(chunk)
        parts = [
            read(video, items[chunk[videos[chunk] == video]]) for video in np.unique(videos[chunk]).tolist()
        ]
        columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        for batch in _split(generator.permutation(len(chunk)), batch_size):
            yield tuple(column[batch] for column in columns)


def _split(order: Ints, size: int) -> list[Ints]:
    return np.array_split(order, -(-len(order) // size))
