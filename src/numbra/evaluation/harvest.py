"""Cut the digits of a labelled picture, each with the digit that the label says it is."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from numbra.ball.method import shipped_method
from numbra.ball.pipeline import trace_ball
from numbra.datasets.labels import Case, load_folder
from numbra.errors import ImageError, LabelError
from numbra.frontend.arrays import Array, Crops, Grey
from numbra.frontend.ball.judgement import Kind
from numbra.frontend.crop import stack_crops
from numbra.frontend.sudoku.scene import SudokuScene
from numbra.model.cnn import OnnxRecognizer
from numbra.model.recognizer import Recognizer
from numbra.progress import Progress

MAX_TILT_DEG = 55
CLEAR_MARK = 3.0  # log odds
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
    found, label = Harvest(), int(case.label)
    view = trace_ball(list(case.paths), replace(shipped_method(), exhaustive=True)).view
    for seen in view.prints if view else ():
        judged = seen.judged
        if judged.pose.tilt_deg > MAX_TILT_DEG or not judged.is_print:
            continue
        # A way up is offered if its crops are as many as the label's digits, with or without a leading zero.
        offers = [
            (way, crops, f"{label:0{len(crops)}}")
            for way, crops in enumerate(seen.crops)
            if len(crops) >= len(str(label))
        ]
        offers = [
            offer for offer in offers if len(offer[1]) == len(str(label)) or seen.by_judge[offer[0], :10].sum() > 0.5
        ]
        if not offers or judged.classes[:, Kind.NUMBER].max() < 0.5:
            found.skipped += 1
            continue
        marked = [offer for offer in offers if judged.mark_odds * (-1) ** offer[0] > CLEAR_MARK]
        _, crops, text = max(
            marked or offers,
            key=lambda offer: _fit(stack_crops(offer[1]), np.array(list(offer[2]), int), judges).prod(),
        )
        found.crops += crops
        found.digits += map(int, text)
    return found


def _from_grid(case: Case, judges: Sequence[Recognizer]) -> Harvest:
    label = np.array(list(case.label), int).reshape(9, 9)
    best, best_fit = Harvest(), -1.0
    scene = SudokuScene(case.paths[0])
    for sheet in map(scene.square, scene.grids[:1]):
        for quarters in range(4):
            turned = (glyph.turned(quarters) for glyph in sheet.glyphs)
            givens = [glyph for glyph in turned if label[glyph.row, glyph.column]]
            if givens and len(givens) >= MIN_OCCUPIED * np.count_nonzero(label):
                turn = Harvest([glyph.crop() for glyph in givens], [int(label[g.row, g.column]) for g in givens])
                if (fit := float(_fit(stack_crops(turn.crops), np.array(turn.digits), judges).sum())) > best_fit:
                    best, best_fit = turn, fit
    return best
