"""Draw the trace of either kind of reading."""

from pathlib import Path
from typing import Any

from numbra.arguments import PathName
from numbra.ball.pipeline import BallTrace
from numbra.drawing.ball import explain_balls, overlay_balls
from numbra.drawing.sudoku import explain_sudoku, overlay_sudoku
from numbra.errors import UsageError
from numbra.frontend.arrays import Picture
from numbra.frontend.image import save_picture
from numbra.sudoku.pipeline import SudokuTrace

Traced = BallTrace | list[BallTrace] | SudokuTrace


def explain(trace: Traced, out: PathName | None = None) -> Picture:
    """Return one BGR sheet of every stage of a reading, with its time, and write it to `out` if that is given.

    Example:
        >>> sheet = numbra.drawing.explain(numbra.Reader().trace_ball("a.png", "b.png"), "why.png")
    """
    return _saved(explain_sudoku(trace) if isinstance(trace, SudokuTrace) else explain_balls(_balls(trace)), out)


def overlay(trace: Traced, out: PathName | None = None) -> Picture:
    """Return the BGR picture with the reading drawn on it, and write it to `out` if that is given.

    Example:
        >>> picture = numbra.drawing.overlay(numbra.Reader().trace_sudoku("page.jpg"), "solved.png")
    """
    return _saved(overlay_sudoku(trace) if isinstance(trace, SudokuTrace) else overlay_balls(_balls(trace)), out)


def _balls(trace: object) -> list[BallTrace]:
    traces: list[Any] = trace if isinstance(trace, list) else [trace]
    if not traces:
        raise UsageError("there is no ball to draw; the trace from Reader.trace_ball shows why")
    if not all(isinstance(each, BallTrace) for each in traces):
        raise UsageError(f"expected what Reader.trace_ball or trace_sudoku returns, not {type(trace).__name__}")
    return traces


def _saved(picture: Picture, out: PathName | None) -> Picture:
    if out is not None:
        save_picture(Path(out), picture)
    return picture
