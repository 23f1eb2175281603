"""Read a Sudoku: every stage in order, with what each one made."""

from dataclasses import dataclass, field, replace

import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.image import Photo, Source
from numbra.frontend.stopwatch import Stopwatch
from numbra.frontend.sudoku.content import CONTENT, Content, Role
from numbra.frontend.sudoku.grid import GridOutline
from numbra.frontend.sudoku.scene import SudokuScene
from numbra.frontend.sudoku.sheet import Sheet
from numbra.frontend.sudoku.variants import boxes_are_broken, measure_sides, other_size, unruled_cells
from numbra.model.recognizer import Recognizer
from numbra.results import Code, SudokuReading
from numbra.sudoku.by_hand import ByHand, settle_by_hand
from numbra.sudoku.cells import Cells, judge_cells
from numbra.sudoku.decision import UNFITTED, decide
from numbra.sudoku.method import PageMethod
from numbra.sudoku.orientation import Turn, find_upright

FEWEST_DIGITS = 10  # with fewer it is a crossword or a table, not a puzzle that was read badly
EQUAL = 0.02  # grids whose areas differ by less than this share are of one size
FEWEST_CAGED = 12  # cells of a killer
FEWEST_UNRULED = 4  # cells under a dialog
JIGSAW = SudokuReading(code=Code.JIGSAW, reason="this is a jigsaw Sudoku; only puzzles with 3×3 boxes are read")
KILLER = SudokuReading(code=Code.KILLER, reason="this is a killer Sudoku; its cages and their sums are not read")
NO_GRID = SudokuReading(code=Code.NO_GRID, reason="no whole 9×9 grid is in view")
NO_PUZZLE = SudokuReading(code=Code.NO_PUZZLE, reason="a grid is in view, but too few printed digits show in it")
SOLUTION_ONLY = SudokuReading(
    code=Code.NO_PUZZLE, reason="the grid is full of one kind of digit, so it is a solution and not a puzzle"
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
    cells: Cells | None = None
    features: dict[str, float] = field(default_factory=dict)


def trace_sudoku(source: Source, method: PageMethod, by_hand: ByHand | None = None) -> SudokuTrace:
    """Read the largest grid that holds digits. If that one is refused, no smaller one stands in for it."""
    scene, traces = SudokuScene(source), list[SudokuTrace]()
    for grid in scene.grids:
        traces.append(trace := _read_grid(scene, grid, method, by_hand))
        if trace.reading.code != Code.NO_PUZZLE:
            equals = [other for other in scene.grids if other is not grid and abs(other.area / grid.area - 1) < EQUAL]
            others = (_read_grid(scene, other, method, by_hand) for other in equals)
            return _main_first([trace, *(other for other in others if other.reading.code != Code.NO_PUZZLE)])[0]
        if trace.turn and trace.sheet and not trace.sheet.chequered:
            break  # it may be the puzzle, too blurred to read
    if traces:
        return traces[0]
    return SudokuTrace(scene.photo, scene.watch, method.recognizer, _other_size(scene, None) or NO_GRID)


def trace_sudokus(source: Source, method: PageMethod) -> list[SudokuTrace]:
    """Read every grid that holds a puzzle, the largest first. Crosswords and printed solutions are left out."""
    scene = SudokuScene(source, every=True)
    traces = (_read_grid(scene, grid, method) for grid in scene.grids)
    return _main_first([trace for trace in traces if trace.reading.code != Code.NO_PUZZLE])


def _main_first(traces: list[SudokuTrace]) -> list[SudokuTrace]:
    """Put those that are as large as the first, as on a scanned page, in reading order by the way up that it has."""
    if len(traces) < 2:
        return traces
    grids = [GridOutline(trace.crossings, 1) for trace in traces if trace.crossings is not None]

    def place(at: int) -> tuple[int, float, float]:
        first, second = grids[0].corners[:2] @ (1, 1j)
        offset = ((grids[at].crossings[5, 5] - grids[0].crossings[5, 5]) @ (1, 1j)) / (second - first)
        return (0, round(2 * offset.imag), offset.real) if grids[at].area > (1 - EQUAL) * grids[0].area else (1, at, 0)

    return [traces[at] for at in sorted(range(len(traces)), key=place)]


def _read_grid(scene: SudokuScene, grid: GridOutline, method: PageMethod, by_hand: ByHand | None = None) -> SudokuTrace:
    sheet = scene.square(grid)
    trace = SudokuTrace(scene.photo, scene.watch, method.recognizer, NO_PUZZLE, grid.crossings, sheet)
    if len(sheet.glyphs) >= FEWEST_DIGITS:
        trace.turn = find_upright(sheet.glyphs, method.recognizer)
        scene.watch.lap("scores")
        trace.cells = judge_cells(sheet, trace.turn, method)
        if by_hand:
            trace.cells = settle_by_hand(trace.cells, by_hand)
        scene.watch.lap("cells")
        if np.count_nonzero(trace.cells.roles.argmax(1) == Role.GIVEN) >= FEWEST_DIGITS:
            verdict = decide(trace.cells, method.page_weights or UNFITTED)
            trace.reading, trace.features = (
                replace(verdict.reading, by_hand=tuple(sorted(by_hand or ()))),
                verdict.features,
            )
        trace.crossings = np.rot90(grid.crossings, trace.turn.quarters)
    reading = trace.reading
    if reading.guess and np.all(reading.guess):
        reading = SOLUTION_ONLY
    elif reading.guess and trace.cells and _is_caged(trace.cells.contents):
        reading = KILLER
    elif not reading.accepted and not trace.features and not sheet.chequered:
        reading = _other_size(scene, grid) or _other_rules(sheet, trace.turn, method) or reading
    scene.watch.lap("decision")
    if trace.turn and trace.crossings is not None:
        corners = (GridOutline(trace.crossings, grid.ruled).corners + 0.5) * scene.photo.shrunk_by - 0.5
        reading = replace(reading, corners=tuple(map(tuple, corners.round(1).tolist())))
    return replace(trace, reading=reading)


def _other_size(scene: SudokuScene, grid: GridOutline | None) -> SudokuReading | None:
    side = other_size(scene.photo.grey, grid)
    return (
        SudokuReading(code=Code.OTHER_SIZE, reason=f"the grid is {side}×{side}, and only 9×9 is read") if side else None
    )


def _other_rules(sheet: Sheet, turn: Turn | None, method: PageMethod) -> SudokuReading | None:
    sides = measure_sides(np.ascontiguousarray(np.rot90(sheet.grey, turn.quarters if turn else 0)))
    if boxes_are_broken(sides):
        if len(hidden := unruled_cells(sides)) < FEWEST_UNRULED:
            return JIGSAW
        faults = tuple(divmod(at, 9) for at in hidden)
        return SudokuReading(
            code=Code.COVERED, reason="something covers a part of the grid and its lines", faults=faults
        )
    turns = (sheet.patches.turned(quarters).pictures for quarters in range(4) if len(sheet.patches.cells))
    return KILLER if any(_is_caged(method.networks.cells(pictures)[:, CONTENT]) for pictures in turns) else None


def _is_caged(contents: Array) -> bool:
    return bool(np.count_nonzero(contents.argmax(1) == Content.CAGE) >= FEWEST_CAGED)
