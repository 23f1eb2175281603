"""What every recognizer offers."""

from dataclasses import dataclass, field
from typing import Protocol

from numbra.frontend.arrays import Array, Crops


@dataclass(frozen=True)
class Scores:
    """`classes` (N, 12) shares belief among 0–9, blank and other. `sureness` (N,) is on the recognizer's own scale."""

    classes: Array
    sureness: Array


@dataclass(frozen=True)
class Calibration:
    """A recognizer's thresholds, and the weights by which named features of a ball add up to its confidence.

    With no weights, the clearest print's own chance counts in full, and other prints add to it or take from it.
    """

    ball_threshold: float = 0.98  # the least confidence at which a ball is called
    sure_cell: float = 0.99  # the sureness from which the rules of Sudoku may not change a cell
    ball_weights: dict[str, float] = field(default_factory=dict)
    page_weights: dict[str, float] = field(default_factory=dict)  # the same for a Sudoku


class Recognizer(Protocol):
    """Scores digit crops. It knows nothing of balls or grids."""

    name: str
    sha256: str  # of what it was loaded from
    calibration: Calibration

    def score(self, crops: Crops) -> Scores: ...
