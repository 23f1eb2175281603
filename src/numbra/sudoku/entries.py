"""Read what the player has filled in. Each value is the ink's likeliest digit: the solution never chooses one."""

from collections.abc import Sequence

import numpy as np

from numbra.sudoku.cells import Cells

# The least chances at which an entry is reported. Most entries are right, so a mistake takes more proof.
FITTING, MISTAKEN = 0.5, 0.99


def read_entries(cells: Cells, givens: Sequence[int], solution: Sequence[int]) -> list[int]:
    """Return the givens and the entries as one board, with 0 where a cell is empty or unsure."""
    digits = cells.as_entry.argmax(1) + 1
    chance = cells.as_entry.max(1) * cells.inked
    entries = digits * (chance > np.where(digits == solution, FITTING, MISTAKEN))
    return [given or entry for given, entry in zip(givens, entries.tolist(), strict=True)]
