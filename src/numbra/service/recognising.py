"""Read a picture without being told whether it shows balls or Sudokus."""

from dataclasses import replace

from numbra.ball.pipeline import BallTrace
from numbra.frontend.image import Source
from numbra.reader import NOTHING_THERE, Reader
from numbra.results import Code
from numbra.service.wording import reason_for_a_page
from numbra.sudoku.pipeline import SudokuTrace

Traces = list[BallTrace] | list[SudokuTrace]


def trace_either(reader: Reader, page: Source) -> Traces:
    """Return a page's puzzles, or else its main ball, or every ball if none stands out and most of them read.

    A picture that reads as neither gets one refusal with both reasons, or none if nothing is in view.
    """
    puzzle = reader.trace_sudoku(page)
    if puzzle.reading.code not in (*NOTHING_THERE, Code.OTHER_SIZE):
        puzzles = reader.trace_sudokus(page)
        return puzzles if len(puzzles) > 1 else [puzzle]
    ball = reader.trace_ball(page)
    balls = reader.trace_balls(page) if ball.reading.code is Code.SEVERAL_BALLS else [ball]
    # An app's round keys are taken for balls too, but few of them read.
    if 2 * sum(each.reading.accepted for each in balls) > len(balls):
        return balls
    if puzzle.reading.code is not Code.NO_GRID:
        return [puzzle]
    if ball.reading.code is Code.NO_BALL:
        return []
    reason = f"as a ball, {reason_for_a_page(ball.reading)}. As a Sudoku, {puzzle.reading.reason}"
    return [replace(ball, reading=replace(ball.reading, reason=reason))]
