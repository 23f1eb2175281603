"""One run in figures."""

from collections import Counter
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

import numpy as np
from scipy.stats import binomtest

from numbra.evaluation.scoring import Judged, Outcome, Run
from numbra.frontend.classes import CLASSES
from numbra.results import Code

BELOW_THRESHOLD = (None, Code.UNSURE, Code.DISAGREEMENT)  # a lower threshold would accept these guesses


@dataclass(frozen=True)
class Tally:
    """Counts, with the exact (Clopper–Pearson) 95% interval of each share."""

    total: int
    right: int
    refused: int
    wrong: int
    intervals: dict[str, tuple[float, float]]

    @classmethod
    def of(cls, judged: list[Judged]) -> "Tally":
        counts = Counter(result.outcome for result in judged)
        bounds = {outcome.value: binomtest(counts[outcome], len(judged)).proportion_ci() for outcome in Outcome}
        intervals = {name: (float(low), float(high)) for name, (low, high) in bounds.items()}
        return cls(len(judged), counts[Outcome.RIGHT], counts[Outcome.REFUSED], counts[Outcome.WRONG], intervals)

    def cells(self) -> list[str]:
        """Return right, refused and wrong, each as `150 (97.6-100.0%)`."""
        return [f"{getattr(self, name)} ({100 * low:.1f}-{high:.1%})" for name, (low, high) in self.intervals.items()]


@dataclass(frozen=True)
class Summary:
    recognizer: str
    overall: Tally
    groups: dict[str, Tally]
    digits: int
    digits_right: int
    confusions: list[list[int]]
    median_ms: float

    @classmethod
    def of(cls, run: Run) -> "Summary":
        names = dict.fromkeys(result.case.group for result in run.judged)
        return cls(
            run.reader.name,
            Tally.of(run.judged),
            {name: Tally.of([result for result in run.judged if result.case.group == name]) for name in names},
            int(run.confusions.sum()),
            int(np.trace(run.confusions)),
            run.confusions.tolist(),
            round(1e3 * median(result.seconds for result in run.judged), 2),
        )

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


def error_against_refusals(run: Run) -> tuple[list[float], list[float]]:
    """Return the shares of all cases that are refused, and that are wrong, as the threshold falls."""
    callable_ = [r for r in run.judged if r.reading.guess is not None and r.reading.code in BELOW_THRESHOLD]
    refused, wrong = sum(bool(result.case.label) for result in run.judged), 0
    points = {np.inf: (refused, wrong)}
    for result in sorted(callable_, key=lambda result: -result.reading.confidence):
        refused, wrong = refused - bool(result.case.label), wrong + (not result.guess_is_right)
        points[result.reading.confidence] = refused, wrong
    shares = np.array(list(points.values())) / len(run.judged)
    return shares[:, 0].tolist(), shares[:, 1].tolist()
