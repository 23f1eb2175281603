"""Read a picture without being told whether it shows balls or Sudokus."""

from numbra.ball.pipeline import BallTrace
from numbra.frontend.image import Source
from numbra.reader import NOTHING_THERE, Reader
from numbra.results import Code
from numbra.sudoku.pipeline import SudokuTrace

Traces = list[BallTrace] | list[SudokuTrace]


def trace_either(reader: Reader, page: Source) -> Traces:
    """Return a page's puzzles, or else its main ball, or every ball if none stands out. With neither, return none."""
    puzzle = reader.trace_sudoku(page)
    if puzzle.reading.code not in (*NOTHING_THERE, Code.OTHER_SIZE):
        puzzles = reader.trace_sudokus(page)
        return puzzles if len(puzzles) > 1 else [puzzle]
    ball = reader.trace_ball(page)
    balls = reader.trace_balls(page) if ball.reading.code is Code.SEVERAL_BALLS else [ball]
    # A tray of balls can look like a grid of another size, and an empty grid like a blank ball.
    if puzzle.reading.code is not Code.NO_GRID and not any(each.reading.accepted for each in balls):
        return [puzzle]
    return [each for each in balls if each.reading.code is not Code.NO_BALL]
