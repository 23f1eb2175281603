"""Draw the trace of either kind of reading."""

from pathlib import Path
from typing import Any

from numbra.arguments import PathName
from numbra.ball.pipeline import BallTrace
from numbra.drawing.ball import explain_balls, overlay_balls
from numbra.drawing.sudoku import explain_sudokus, overlay_sudokus
from numbra.errors import UsageError
from numbra.frontend.arrays import Picture
from numbra.frontend.image import save_picture
from numbra.sudoku.pipeline import SudokuTrace

Traced = BallTrace | list[BallTrace] | SudokuTrace | list[SudokuTrace]


def explain(trace: Traced, out: PathName | None = None) -> Picture:
    """Return one BGR sheet of every stage of a reading, with its time, and write it to `out` if that is given.

    Example:
        >>> sheet = numbra.drawing.explain(numbra.Reader().trace_ball("a.png", "b.png"), "why.png")
    """
    traces = _listed(trace)
    return _saved(explain_sudokus(traces) if isinstance(traces[0], SudokuTrace) else explain_balls(traces), out)


def overlay(trace: Traced, out: PathName | None = None, *, solve: bool = False) -> Picture:
    """Return the BGR picture with the reading drawn on it, and write it to `out` if that is given.

    With `solve`, a Sudoku's solution is drawn in the cells that are empty.

    Example:
        >>> picture = numbra.drawing.overlay(numbra.Reader().trace_sudoku("page.jpg"), "solved.png", solve=True)
    """
    traces = _listed(trace)
    return _saved(overlay_sudokus(traces, solve) if isinstance(traces[0], SudokuTrace) else overlay_balls(traces), out)


def _listed(trace: object) -> list[Any]:
    traces: list[Any] = trace if isinstance(trace, list) else [trace]
    if not traces:
        raise UsageError("there is nothing to draw; the trace from Reader.trace_ball or trace_sudoku shows why")
    if not any(all(isinstance(each, kind) for each in traces) for kind in (BallTrace, SudokuTrace)):
        raise UsageError(f"expected what Reader.trace_ball or trace_sudoku returns, not {type(trace).__name__}")
    if len({each.reading.page for each in traces}) > 1:
        raise UsageError("these traces are of several pages of a file; draw those of one page at a time")
    return traces


def _saved(picture: Picture, out: PathName | None) -> Picture:
    if out is not None:
        save_picture(Path(out), picture)
    return picture
