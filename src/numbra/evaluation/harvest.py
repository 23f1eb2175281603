"""Cut the digits of a labelled picture, each with the digit that the label says it is."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from numbra.ball.evidence import BRIDGE, CLEAR_MARK
from numbra.ball.pipeline import load_exposures
from numbra.datasets.labels import Case
from numbra.frontend.arrays import Array, Crops, Grey
from numbra.frontend.ball.candidates import SWEEP_DEG, Candidate, find_candidates, marked_angles
from numbra.frontend.ball.exposures import merge
from numbra.frontend.ball.face import Face
from numbra.frontend.ball.mark import score_marks
from numbra.frontend.ball.view import Viewer
from numbra.frontend.crop import stack_crops
from numbra.frontend.image import load_photo
from numbra.frontend.stopwatch import Stopwatch
from numbra.frontend.sudoku.grid import find_grids
from numbra.frontend.sudoku.sheet import read_sheet
from numbra.model.recognizer import Recognizer
from numbra.sudoku.pipeline import ENOUGH_PX as SUDOKU_PX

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


def _fit(crops: Crops, digits: Array, judges: Sequence[Recognizer]) -> Array:
    return np.asarray(sum(judge.score(crops).classes[np.arange(len(crops)), digits] for judge in judges))


def _from_ball(case: Case, judges: Sequence[Recognizer]) -> Harvest:
    found, digits = Harvest(), [int(digit) for digit in case.label]
    view = Viewer(merge(load_exposures(list(case.paths))), Stopwatch()).survey()
    for face in view.faces if view else ():
        if face.place.tilt_deg > MAX_TILT_DEG:
            continue
        fitting = [candidate for candidate in _offers(face) if len(candidate.crops) == len(digits)]
        if not fitting:
            found.skipped += 1
            continue
        crops = stack_crops([crop for candidate in fitting for crop in candidate.crops])
        fits = _fit(crops, np.tile(digits, len(fitting)), judges).reshape(len(fitting), -1)
        found.crops += fitting[int(fits.prod(1).argmax())].crops
        found.digits += digits
    return found


def _offers(face: Face) -> list[Candidate]:
    """Return the cleanly split candidates that a clear mark vouches for, or else those at every angle."""
    marks = score_marks(face)
    marked = [offer for offer in find_candidates(face, marks, marked_angles(marks)) if offer.bridge < BRIDGE[1]]
    if clear := [offer for offer in marked if offer.upright >= CLEAR_MARK and not offer.bridge]:
        return clear
    return marked + [offer for offer in find_candidates(face, marks, list(SWEEP_DEG)) if offer.bridge < BRIDGE[1]]


def _from_grid(case: Case, judges: Sequence[Recognizer]) -> Harvest:
    photo, label = load_photo(case.paths[0], SUDOKU_PX), np.array(list(case.label), int).reshape(9, 9)
    best, best_fit = Harvest(), -1.0
    for grid in find_grids(photo.grey)[:1]:
        glyphs = read_sheet(photo, grid).glyphs
        for quarters in range(4):
            givens = [glyph for glyph in (glyph.turned(quarters) for glyph in glyphs) if label[glyph.row, glyph.column]]
            if givens and len(givens) >= MIN_OCCUPIED * np.count_nonzero(label):
                turn = Harvest([glyph.crop() for glyph in givens], [int(label[g.row, g.column]) for g in givens])
                if (fit := float(_fit(stack_crops(turn.crops), np.array(turn.digits), judges).sum())) > best_fit:
                    best, best_fit = turn, fit
    return best
