"""Draw each batch from what has been rendered so far, while the rendering goes on. Only batches go to the device."""

from collections.abc import Iterator, Sequence

import numpy as np

from numbra.frontend.arrays import Array
from numbra.train.sources import Chunk

RENDERING_SHARE = 0.85  # of the steps, so that the last samples are seen a few times too
POOL_BYTES = 2**31


class Pool:
    """The latest inputs of one kind with their labels, up to a number of bytes, from `count` chunks."""

    def __init__(self, kind: str, chunks: Iterator[Chunk], count: int) -> None:
        self._keys = kind, f"{kind}_labels"
        self._chunks, self._count = chunks, count
        self._tables: list[Array] = []
        self._taken = self._added = 0

    def __len__(self) -> int:
        return min(self._added, len(self._tables[0])) if self._tables else 0

    def fill(self, done: float) -> None:
        """Take the chunks that are due once a share of the steps is done. The clock has no say in this."""
        due = 1 + int(self._count * (0.02 + done / RENDERING_SHARE))
        while self._taken < self._count and (self._taken < due or not len(self)):
            chunk = next(self._chunks)
            self._taken += 1
            if self._keys[0] in chunk:
                self._add([chunk[key] for key in self._keys])

    def _add(self, columns: list[Array]) -> None:
        if not self._tables:
            fitting = POOL_BYTES // sum(column[0].nbytes for column in columns)
            rows = min(fitting, 4 * self._count * max(len(columns[0]), 200))  # far more than the chunks will give
            self._tables = [np.empty((rows, *column.shape[1:]), column.dtype) for column in columns]
        places = (self._added + np.arange(len(columns[0]))) % len(self._tables[0])
        for table, column in zip(self._tables, columns, strict=True):
            table[places] = column
        self._added += len(places)

    def draw(self, count: int, rng: np.random.Generator) -> list[Array]:
        chosen = rng.integers(len(self), size=count)
        return [table[chosen] for table in self._tables]


def draw_batch(pools: Sequence[Pool], shares: Sequence[float], size: int, rng: np.random.Generator) -> list[Array]:
    """Return inputs and labels in random order, from each pool by its share."""
    weights = np.array([share if len(pool) else 0 for pool, share in zip(pools, shares, strict=True)])
    counts = rng.multinomial(size, weights / weights.sum()).tolist()
    parts = [pool.draw(count, rng) for pool, count in zip(pools, counts, strict=True) if count]
    order = rng.permutation(size)
    return [np.concatenate(column)[order] for column in zip(*parts, strict=True)]
