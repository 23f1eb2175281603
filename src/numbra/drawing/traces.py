"""Draw the trace of either kind of reading."""

from pathlib import Path

from numbra.arguments import PathName
from numbra.ball.pipeline import BallTrace
from numbra.drawing.ball import explain_ball, overlay_ball
from numbra.drawing.sudoku import explain_sudoku, overlay_sudoku
from numbra.errors import UsageError
from numbra.frontend.arrays import Picture
from numbra.frontend.image import save_picture
from numbra.sudoku.pipeline import SudokuTrace


def explain(trace: BallTrace | SudokuTrace, out: PathName | None = None) -> Picture:
    """Return one BGR sheet of every stage of a reading, with its time, and write it to `out` if that is given.

    Example:
        >>> sheet = numbra.drawing.explain(numbra.Reader().trace_ball("a.png", "b.png"), "why.png")
    """
    _check(trace)
    if isinstance(trace, BallTrace):
        return _saved(explain_ball(trace, trace.recognizer), out)
    return _saved(explain_sudoku(trace), out)


def overlay(trace: BallTrace | SudokuTrace, out: PathName | None = None) -> Picture:
    """Return the BGR picture with the reading drawn on it, and write it to `out` if that is given.

    Example:
        >>> picture = numbra.drawing.overlay(numbra.Reader().trace_sudoku("page.jpg"), "solved.png")
    """
    _check(trace)
    return _saved(overlay_ball(trace) if isinstance(trace, BallTrace) else overlay_sudoku(trace), out)


def _check(trace: object) -> None:
    if not isinstance(trace, BallTrace | SudokuTrace):
        raise UsageError(f"expected what Reader.trace_ball or trace_sudoku returns, not {type(trace).__name__}")


def _saved(picture: Picture, out: PathName | None) -> Picture:
    if out is not None:
        save_picture(Path(out), picture)
    return picture
