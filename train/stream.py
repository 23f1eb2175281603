"""Draw each batch from what has been rendered so far, while the rendering goes on."""

import torch
from torch import Tensor

from numbra.frontend.arrays import Array

RENDERING_SHARE = 0.85  # of the steps, so that the last samples are seen a few times too


class Pool:
    """The latest samples, up to a number of bytes, on the device that trains."""

    def __init__(self, most_bytes: int, device: torch.device) -> None:
        self._most_bytes, self._device = most_bytes, device
        self._tables, self._added = list[Tensor](), 0

    def __len__(self) -> int:
        return min(self._added, len(self._tables[0])) if self._tables else 0

    def add(self, *columns: Array) -> None:
        if not self._tables:  # the system gives a table its pages only as they fill
            rows = max(self._most_bytes // sum(column[0].nbytes for column in columns), len(columns[0]))
            firsts = (torch.from_numpy(column[:1]) for column in columns)
            self._tables = [first.new_empty((rows, *first.shape[1:]), device=self._device) for first in firsts]
        places = (self._added + torch.arange(len(columns[0]), device=self._device)) % len(self._tables[0])
        for table, column in zip(self._tables, columns, strict=True):
            table[places] = torch.from_numpy(column).to(self._device)
        self._added += len(places)

    def draw(self, count: int) -> list[Tensor]:
        """Return samples chosen by torch's own generator."""
        chosen = torch.randint(len(self), (count,), device=self._device)
        return [table[chosen] for table in self._tables]


def due(step: int, steps: int, chunks: int) -> int:
    """Return how many chunks a step draws from. As the clock has no say, a run is the same on any number of cores."""
    return min(1 + int(chunks * (0.02 + step / (RENDERING_SHARE * steps))), chunks)
