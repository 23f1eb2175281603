"""Read a Sudoku: every stage in order, with what each one made."""

from dataclasses import dataclass, replace

import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.image import Photo, Source, load_photo
from numbra.frontend.stopwatch import Stopwatch
from numbra.frontend.sudoku.grid import PROMINENT, GridOutline, find_grids
from numbra.frontend.sudoku.sheet import Sheet, read_sheet
from numbra.model.recognizer import Recognizer
from numbra.results import Code, SudokuReading
from numbra.sudoku.decision import decide
from numbra.sudoku.givens import FEWEST_DIGITS, compare_glyphs, look_again
from numbra.sudoku.orientation import Turn, find_upright

ENOUGH_PX = 1500  # a grid a tenth as long as the picture then has cells of 16 pixels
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
    reading: SudokuReading = NO_GRID
    crossings: Array | None = None
    sheet: Sheet | None = None
    turn: Turn | None = None


def trace_sudoku(source: Source, recognizer: Recognizer) -> SudokuTrace:
    """Read the largest grid that holds digits. If that one is refused, no smaller one stands in for it."""
    watch = Stopwatch()
    photo = load_photo(source, ENOUGH_PX)
    watch.lap("picture")
    grids = find_grids(photo.grey)
    watch.lap("grid")
    traces = []
    for grid in grids:
        traces.append(_read_grid(photo, grid, recognizer, watch))
        if traces[-1].reading.code != Code.NO_PUZZLE:
            return traces[-1]
        if traces[-1].turn and traces[-1].sheet and not traces[-1].sheet.chequered:
            break  # it may be the puzzle, too blurred to read
    return traces[0] if traces else SudokuTrace(photo, watch)


def _read_grid(photo: Photo, grid: GridOutline, recognizer: Recognizer, watch: Stopwatch) -> SudokuTrace:
    sheet = read_sheet(photo, grid)
    watch.lap("ink")
    if len(sheet.glyphs) < FEWEST_DIGITS:
        return SudokuTrace(photo, watch, NO_PUZZLE, grid.crossings, sheet)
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
        photo, watch, replace(reading, corners=tuple(map(tuple, corners))), upright.crossings, sheet, turn
    )
