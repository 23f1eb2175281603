"""What every recognizer offers."""

import math
from dataclasses import dataclass
from typing import Protocol

from numbra.frontend.arrays import Array, Crops


@dataclass(frozen=True)
class Scores:
    """`classes` (N, 12) shares belief among 0–9, blank and other. `sureness` (N,) is on the recognizer's own scale."""

    classes: Array
    sureness: Array


@dataclass(frozen=True)
class Calibration:
    """A recognizer's thresholds, and how a ball's margin of evidence becomes a confidence."""

    ball_slope: float = 1.0
    ball_intercept: float = 3.0
    ball_threshold: float = 0.998  # the least confidence at which a ball is called
    sure_cell: float = 0.99  # the sureness from which the rules of Sudoku may not change a cell

    def ball_confidence(self, margin: float) -> float:
        return (1 + math.tanh((self.ball_slope * margin + self.ball_intercept) / 2)) / 2


class Recognizer(Protocol):
    """Scores digit crops. It knows nothing of balls or grids."""

    name: str
    sha256: str  # of what it was loaded from
    calibration: Calibration

    def score(self, crops: Crops) -> Scores: ...
