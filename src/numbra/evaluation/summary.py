"""One run in figures."""

from collections import Counter
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

import numpy as np
from scipy.stats import binomtest

from numbra.evaluation.scoring import Outcome, Run
from numbra.frontend.classes import CLASSES
from numbra.results import BallReading


@dataclass(frozen=True)
class Tally:
    """Counts, with the exact (Clopper–Pearson) 95% interval of each share."""

    total: int
    right: int
    refused: int
    wrong: int
    intervals: dict[str, tuple[float, float]]

    @classmethod
    def of(cls, outcomes: list[Outcome]) -> "Tally":
        counts = Counter(outcomes)
        bounds = {outcome.value: binomtest(counts[outcome], len(outcomes)).proportion_ci() for outcome in Outcome}
        intervals = {name: (float(low), float(high)) for name, (low, high) in bounds.items()}
        return cls(len(outcomes), counts[Outcome.RIGHT], counts[Outcome.REFUSED], counts[Outcome.WRONG], intervals)

    def cells(self) -> list[str]:
        """Return right, refused and wrong, each as `150 (97.6-100.0%)`."""
        return [f"{getattr(self, name)} ({100 * low:.1f}-{high:.1%})" for name, (low, high) in self.intervals.items()]


@dataclass(frozen=True)
class Summary:
    """`threshold` is that at which the balls were read, if all are balls. `by_threshold` has it among others."""

    recognizer: str
    overall: Tally
    groups: dict[str, Tally]
    digits: int
    digits_right: int
    confusions: list[list[int]]
    median_ms: float
    threshold: float | None
    by_threshold: dict[float, Tally]

    @classmethod
    def of(cls, run: Run) -> "Summary":
        names = dict.fromkeys(result.case.group for result in run.judged)
        thresholds = sorted(set.intersection(*(set(result.by_threshold) for result in run.judged)))
        all_balls = all(isinstance(result.reading, BallReading) for result in run.judged)
        return cls(
            run.reader.name,
            Tally.of([result.outcome for result in run.judged]),
            {name: Tally.of([each.outcome for each in run.judged if each.case.group == name]) for name in names},
            int(run.confusions.sum()),
            int(np.trace(run.confusions)),
            run.confusions.tolist(),
            round(1e3 * median(result.seconds for result in run.judged), 2),
            run.reader.threshold if all_balls else None,
            {at: Tally.of([result.by_threshold[at] for result in run.judged]) for at in thresholds},
        )

    def threshold_rows(self) -> list[list[str]]:
        """Return each threshold with its right, refused and wrong."""
        return [
            [f"{at:.6g} (in use)" if at == self.threshold else f"{at:g}", *tally.cells()]
            for at, tally in self.by_threshold.items()
        ]

    @property
    def digit_accuracy(self) -> str:
        return f"{self.digits_right / self.digits:.1%} of {self.digits}" if self.digits else "no digits found"

    def worst_confusions(self, count: int) -> list[str]:
        cells = [(times, digit, read) for digit, row in enumerate(self.confusions) for read, times in enumerate(row)]
        worst = sorted((cell for cell in cells if cell[0] and cell[1] != cell[2]), reverse=True)[:count]
        return [f"{digit} as {CLASSES[read]} ({times})" for times, digit, read in worst]

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        return {"recognizer": fields.pop("recognizer"), **fields.pop("overall"), **fields}
