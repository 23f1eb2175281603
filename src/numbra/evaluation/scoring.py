"""Read every case of a labelled folder with one or more readers, and judge each reading."""

from collections.abc import Iterable
from dataclasses import dataclass, field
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
from numbra.results import BallReading, SudokuReading


class Outcome(StrEnum):
    RIGHT = "right"  # accepted and correct, or refused where there is nothing to read
    REFUSED = "refused"
    WRONG = "wrong"


@dataclass(frozen=True)
class Judged:
    case: Case
    reading: BallReading | SudokuReading
    seconds: float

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


def read_cases(cases: Iterable[Case], sudoku: bool, readers: list[Reader]) -> tuple[list[Run], list[str]]:
    """Return a run for each reader, all of the same cases, and the error of each picture that was left out."""
    runs, errors = [Run(reader) for reader in readers], []
    for case in cases:
        try:
            digits = harvest(case, sudoku, [reader.recognizer for reader in readers])
            judged = [_judge(case, sudoku, reader) for reader in readers]
        except ImageError as error:
            errors.append(str(error))
            continue
        for run, result in zip(runs, judged, strict=True):
            run.judged.append(result)
            read = run.reader.recognizer.score(stack_crops(digits.crops)).classes.argmax(1)
            np.add.at(run.confusions, (np.array(digits.digits, int), read), 1)
    return runs, errors


def _judge(case: Case, sudoku: bool, reader: Reader) -> Judged:
    start = perf_counter()
    reading = reader.read_sudoku(case.paths[0]) if sudoku else reader.read_ball(*case.paths)
    return Judged(case, reading, perf_counter() - start)
