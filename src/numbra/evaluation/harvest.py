"""Cut the digits of a labelled picture, each with the digit that the label says it is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from numbra.ball.evidence import BRIDGE, CLEAR_MARK
from numbra.datasets.labels import Case, load_folder
from numbra.errors import ImageError, LabelError
from numbra.frontend.arrays import Array, Crops, Grey
from numbra.frontend.ball.candidates import SWEEP_DEG, Candidate, find_candidates, marked_angles
from numbra.frontend.ball.flat_print import FlatPrint
from numbra.frontend.ball.mark import score_marks
from numbra.frontend.ball.scene import BallScene
from numbra.frontend.crop import stack_crops
from numbra.frontend.sudoku.scene import SudokuScene
from numbra.model.cnn import OnnxRecognizer
from numbra.model.recognizer import Recognizer
from numbra.progress import Progress

MAX_TILT_DEG = 55
MIN_OCCUPIED = 0.9  # of the label's givens must have ink, or this is not the labelled grid


@dataclass
class Harvest:
    """`skipped` counts the prints whose digit count disagrees with the label."""

    crops: list[Grey] = field(default_factory=list)
    digits: list[int] = field(default_factory=list)
    skipped: int = 0

    def __iadd__(self, more: "Harvest") -> "Harvest":
        self.crops += more.crops
        self.digits += more.digits
        self.skipped += more.skipped
        return self


def harvest(case: Case, sudoku: bool, judges: Sequence[Recognizer]) -> Harvest:
    """Return a case's labelled crops. Where the front end offers several turns, the judges together pick one."""
    if not case.label:
        return Harvest()
    return _from_grid(case, judges) if sudoku else _from_ball(case, judges)


def harvest_folder(folder: Path, progress: Progress) -> dict[Case, Harvest]:
    """Return the cases of a labelled folder that yield digits. An unreadable picture is left out."""
    labelled, judge, found = load_folder(folder), OnnxRecognizer(), {}
    for case in progress.track(labelled.cases, "Cutting digits", len(labelled.cases)):
        try:
            found[case] = harvest(case, labelled.sudoku, [judge])
        except ImageError as error:
            progress.warn(f"{error}; left out")
    digits, skipped = sum(len(each.crops) for each in found.values()), sum(each.skipped for each in found.values())
    if not digits:
        raise LabelError(f"{folder}: no labelled digit was found in it")
    progress.note(f"Cut {digits} digits; skipped {skipped} prints whose digit count is not the label's.")
    return {case: each for case, each in found.items() if each.crops}


def _fit(crops: Crops, digits: Array, judges: Sequence[Recognizer]) -> Array:
    return np.asarray(sum(judge.score(crops).classes[np.arange(len(crops)), digits] for judge in judges))


def _from_ball(case: Case, judges: Sequence[Recognizer]) -> Harvest:
    found, digits = Harvest(), [int(digit) for digit in case.label]
    view = BallScene(case.paths).full_search()
    for flat in view.faces if view else ():
        if flat.place.tilt_deg > MAX_TILT_DEG:
            continue
        fitting = [candidate for candidate in _offers(flat) if len(candidate.crops) == len(digits)]
        if not fitting:
            found.skipped += 1
            continue
        crops = stack_crops([crop for candidate in fitting for crop in candidate.crops])
        fits = _fit(crops, np.tile(digits, len(fitting)), judges).reshape(len(fitting), -1)
        found.crops += fitting[int(fits.prod(1).argmax())].crops
        found.digits += digits
    return found


def _offers(flat: FlatPrint) -> list[Candidate]:
    """Return the cleanly split candidates that a clear mark vouches for, or else those at every angle."""
    marks = score_marks(flat)
    marked = [offer for offer in find_candidates(flat, marks, marked_angles(marks)) if offer.bridge < BRIDGE[1]]
    if clear := [offer for offer in marked if offer.upright >= CLEAR_MARK and not offer.bridge]:
        return clear
    return marked + [offer for offer in find_candidates(flat, marks, list(SWEEP_DEG)) if offer.bridge < BRIDGE[1]]


def _from_grid(case: Case, judges: Sequence[Recognizer]) -> Harvest:
    label = np.array(list(case.label), int).reshape(9, 9)
    best, best_fit = Harvest(), -1.0
    for _, sheet in islice(SudokuScene(case.paths[0]).sheets(), 1):
        for quarters in range(4):
            turned = (glyph.turned(quarters) for glyph in sheet.glyphs)
            givens = [glyph for glyph in turned if label[glyph.row, glyph.column]]
            if givens and len(givens) >= MIN_OCCUPIED * np.count_nonzero(label):
                turn = Harvest([glyph.crop() for glyph in givens], [int(label[g.row, g.column]) for g in givens])
                if (fit := float(_fit(stack_crops(turn.crops), np.array(turn.digits), judges).sum())) > best_fit:
                    best, best_fit = turn, fit
    return best
