"""Read every case of a labelled folder with one or more readers, and judge each reading."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from time import perf_counter

import numpy as np

from numbra.datasets.labels import Case
from numbra.errors import ImageError
from numbra.evaluation.harvest import harvest
from numbra.frontend.arrays import Array
from numbra.frontend.classes import CLASSES
from numbra.frontend.crop import stack_crops
from numbra.model.cnn import OnnxRecognizer
from numbra.reader import Reader
from numbra.results import BallReading, Code, SudokuReading

THRESHOLDS = (0.5, 0.8, 0.9, 0.95, 0.99, 0.999, 0.9999)  # at which each case is judged, besides the reader's own
BELOW_THRESHOLD = (None, Code.UNSURE, Code.DISAGREEMENT)  # a lower threshold would accept these guesses


class Outcome(StrEnum):
    RIGHT = "right"  # accepted and correct, or refused where there is nothing to read
    REFUSED = "refused"
    WRONG = "wrong"


@dataclass(frozen=True)
class Judged:
    """`by_threshold` has the outcome that other thresholds would give."""

    case: Case
    reading: BallReading | SudokuReading
    seconds: float
    by_threshold: dict[float, Outcome] = field(default_factory=dict)

    @property
    def guess_is_right(self) -> bool:
        """A typed entry that the label lists as visible may be left out, or read as it stands."""
        guess, label = self.reading.guess, self.case.label
        if not isinstance(guess, tuple):
            return str(guess) == label
        allowed = zip(label, self.case.visible or label, strict=True)
        return bool(label) and all(str(digit) in pair for digit, pair in zip(np.ravel(guess), allowed, strict=True))

    @property
    def outcome(self) -> Outcome:
        if self.reading.accepted:
            return Outcome.RIGHT if self.guess_is_right else Outcome.WRONG
        return Outcome.REFUSED if self.case.label else Outcome.RIGHT


@dataclass
class Run:
    """One reader's results. `confusions` counts single crops by true digit and best class, before any voting."""

    reader: Reader
    judged: list[Judged] = field(default_factory=list)
    confusions: Array = field(default_factory=lambda: np.zeros((10, len(CLASSES)), int))


def unseen(cases: list[Case], readers: list[Reader]) -> list[Case]:
    """Return the cases whose pictures none of the readers' models was trained on."""
    models = [reader.recognizer for reader in readers if isinstance(reader.recognizer, OnnxRecognizer)]
    seen = {picture for model in models for picture in model.description.recipe.get("real_pictures", ())}
    return [case for case in cases if not (seen and seen & case.fingerprints())]


def read_cases(cases: Iterable[Case], sudoku: bool, runs: list[Run]) -> list[str]:
    """Add the same cases to each run, and return the error of each picture that was left out."""
    errors = []
    judge = _judge_sudoku if sudoku else _judge_ball
    for case in cases:
        try:
            digits = harvest(case, sudoku, [run.reader.recognizer for run in runs])
            judged = [judge(case, run.reader) for run in runs]
        except ImageError as error:
            errors.append(str(error))
            continue
        for run, result in zip(runs, judged, strict=True):
            run.judged.append(result)
            read = run.reader.recognizer.score(stack_crops(digits.crops)).classes.argmax(1)
            np.add.at(run.confusions, (np.array(digits.digits, int), read), 1)
    return errors


def _judge_ball(case: Case, reader: Reader) -> Judged:
    start = perf_counter()
    trace = reader.trace_ball(*case.paths)
    judged = Judged(case, trace.reading, perf_counter() - start)
    for threshold in THRESHOLDS:
        judged.by_threshold[threshold] = replace(judged, reading=trace.at_threshold(threshold)).outcome
    judged.by_threshold[reader.threshold] = judged.outcome
    return judged


def _judge_sudoku(case: Case, reader: Reader) -> Judged:
    """A puzzle's threshold cannot be set, so each threshold here takes the guesses that have that confidence."""
    start = perf_counter()
    reading = reader.read_sudoku(case.paths[0])
    judged = Judged(case, reading, perf_counter() - start)
    is_guessed = reading.guess is not None and reading.code in BELOW_THRESHOLD
    for threshold in THRESHOLDS:
        code = None if is_guessed and reading.confidence >= threshold else Code.UNSURE
        judged.by_threshold[threshold] = replace(judged, reading=replace(reading, code=code)).outcome
    return judged
