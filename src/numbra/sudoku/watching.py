"""Give each puzzle that is shown to a camera once."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from numbra.frontend.video import Frame
from numbra.results import Code, SudokuReading
from numbra.sudoku.method import PageMethod
from numbra.sudoku.pipeline import trace_sudoku

LOOK_S = 0.25
SHOWN_S, GONE_S = 1.0, 2.0  # a grid that is never read is refused if it stayed for the first, once gone for the second
SAME_PUZZLE = 0.75  # the share of their givens that two readings have in common


def watch(frames: Iterable[Frame], method: PageMethod) -> Iterator[SudokuReading]:
    """Yield a puzzle once two looks agree on its givens. One that has been given before is not given again."""
    given: list[SudokuReading] = []
    last: SudokuReading | None = None
    unread: SudokuReading | None = None
    looked, since = -math.inf, 0.0
    for frame in frames:
        if frame.time_s - looked < LOOK_S:
            continue
        looked, reading = frame.time_s, trace_sudoku(frame.pixels, method).reading
        corners = reading.corners and tuple(frame.to_source(*corner) for corner in reading.corners)
        reading = replace(reading, corners=corners, time_s=round(looked, 3))
        if unread and looked - (unread.time_s or 0) > GONE_S:
            yield from _if_shown(unread, since)
            unread = None
        if any(_is_same(reading, earlier) for earlier in given):
            unread = None
        elif reading.accepted and last and last.digits == reading.digits:
            if unread and unread.guess and not _is_same(unread, reading):
                yield from _if_shown(unread, since)
            given, unread = [*given, reading], None
            yield reading
        elif not reading.accepted and reading.code is not Code.NO_GRID:
            since, unread = since if unread else looked, reading
        last = reading if reading.accepted else last
    yield from _if_shown(unread, since) if unread else ()


def _if_shown(unread: SudokuReading, since: float) -> list[SudokuReading]:
    return [unread] if (unread.time_s or 0) - since >= SHOWN_S else []


def _is_same(one: SudokuReading, other: SudokuReading) -> bool:
    if not one.guess or not other.guess:
        return False
    first, second = np.array(one.guess), np.array(other.guess)
    shared = np.count_nonzero((first == second) & (first > 0))
    return bool(shared >= SAME_PUZZLE * min(np.count_nonzero(first), np.count_nonzero(second)))
