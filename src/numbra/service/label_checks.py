"""What a typed label must look like, and what makes one doubtful."""

import re

from numbra.errors import LabelError
from numbra.numbers import spell_numbers
from numbra.results import name_cells
from numbra.rules import SearchLimitError, Solver, conflicts


class DoubtfulLabelError(LabelError):
    """A label that is probably mistyped, but may be what the picture shows. `cells` count from 0, row by row."""

    def __init__(self, reason: str, cells: tuple[int, ...] = ()) -> None:
        super().__init__(reason)
        self.cells = cells


def parse_typed(typed: str, sudoku: bool) -> str:
    """Return a label as it is saved. An empty one is nothing to read."""
    if not typed:
        return ""
    if sudoku:
        if not re.fullmatch("[0-9]{81}", typed):
            raise LabelError("a grid is 81 digits")
        return typed
    if not re.fullmatch("[0-9]{1,2}", typed):
        raise LabelError(f"a number is one or two digits, not {typed!r}")
    return str(int(typed))


def check_number(label: str, numbers: frozenset[int]) -> None:
    if int(label) not in numbers:
        raise DoubtfulLabelError(f"{label} is not in play ({spell_numbers(numbers)})")


def check_grid(label: str) -> None:
    board = [int(digit) for digit in label]
    if doubled := tuple(conflicts(board)):
        names = name_cells(tuple(divmod(cell, 9) for cell in doubled))
        raise DoubtfulLabelError(f"a digit stands twice in a row, column or box, at {names}", doubled)
    try:
        solutions = Solver().solutions(board)
    except SearchLimitError as error:
        raise DoubtfulLabelError("no solution was found for this grid, so a given may be wrong") from error
    if not solutions:
        raise DoubtfulLabelError("this grid has no solution, so a given may be wrong")
    if len(solutions) > 1:
        raise DoubtfulLabelError("this grid has several solutions, so a given may be missing")
