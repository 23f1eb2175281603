"""Read a Sudoku: every stage in order, with what each one made."""

from dataclasses import dataclass, replace

import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.image import Photo, Source
from numbra.frontend.stopwatch import Stopwatch
from numbra.frontend.sudoku.grid import PROMINENT, GridOutline
from numbra.frontend.sudoku.scene import SudokuScene
from numbra.frontend.sudoku.sheet import Sheet
from numbra.model.recognizer import Recognizer
from numbra.results import Code, SudokuReading
from numbra.sudoku.decision import decide
from numbra.sudoku.givens import FEWEST_DIGITS, compare_glyphs, look_again
from numbra.sudoku.orientation import Turn, find_upright

NO_GRID = SudokuReading(code=Code.NO_GRID, reason="no whole 9×9 grid is in view")
NO_PUZZLE = SudokuReading(code=Code.NO_PUZZLE, reason="a grid is in view, but too few printed digits show in it")
SOLUTION_ONLY = SudokuReading(
    code=Code.NO_PUZZLE, reason="the only grid found is small and full, like the printed solution of another puzzle"
)


@dataclass
class SudokuTrace:
    """A reading with its stages. `crossings` (10, 10, 2) are upright, in the pixels of `photo`."""

    photo: Photo
    watch: Stopwatch
    recognizer: Recognizer
    reading: SudokuReading = NO_GRID
    crossings: Array | None = None
    sheet: Sheet | None = None
    turn: Turn | None = None


def trace_sudoku(source: Source, recognizer: Recognizer) -> SudokuTrace:
    """Read the largest grid that holds digits. If that one is refused, no smaller one stands in for it."""
    scene, traces = SudokuScene(source), []
    for grid, sheet in scene.sheets():
        traces.append(_read_grid(scene, grid, sheet, recognizer))
        if traces[-1].reading.code != Code.NO_PUZZLE:
            return traces[-1]
        if traces[-1].turn and traces[-1].sheet and not traces[-1].sheet.chequered:
            break  # it may be the puzzle, too blurred to read
    return traces[0] if traces else SudokuTrace(scene.photo, scene.watch, recognizer)


def _read_grid(scene: SudokuScene, grid: GridOutline, sheet: Sheet, recognizer: Recognizer) -> SudokuTrace:
    photo, watch = scene.photo, scene.watch
    if len(sheet.glyphs) < FEWEST_DIGITS:
        return SudokuTrace(photo, watch, recognizer, NO_PUZZLE, grid.crossings, sheet)
    turn = find_upright(sheet.glyphs, recognizer)
    watch.lap("scores")
    likeness = compare_glyphs(turn, sheet.flat)
    if likeness and likeness.unexplained.any():
        turn = look_again(turn, likeness, recognizer)
        likeness = compare_glyphs(turn, sheet.flat)
    reading = decide(sheet, turn, likeness, recognizer.calibration) if likeness else NO_PUZZLE
    watch.lap("decision")
    if reading.guess and np.all(reading.guess) and grid.area < PROMINENT * np.prod(photo.pixels.shape[:2]):
        reading = SOLUTION_ONLY
    upright = GridOutline(np.rot90(grid.crossings, turn.quarters), grid.ruled)
    corners = ((upright.corners + 0.5) * photo.shrunk_by - 0.5).round(1).tolist()
    return SudokuTrace(
        photo, watch, recognizer, replace(reading, corners=tuple(map(tuple, corners))), upright.crossings, sheet, turn
    )
