"""Cells that a person has settled by hand: each takes the place of what the picture says."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from numbra.arguments import check_whole
from numbra.errors import UsageError
from numbra.frontend.sudoku.content import Role
from numbra.results import Cell, name_cells
from numbra.sudoku.cells import Cells

ByHand = Mapping[Cell, int]  # the given in each cell, or 0 where there is none


def parse_by_hand(settings: Iterable[str]) -> dict[Cell, int]:
    """Return the cells of texts such as "r5c9=7". One text may have several, with commas between them."""
    by_hand: dict[Cell, int] = {}
    for setting in (part.strip() for text in settings for part in text.split(",")):
        if not (match := re.fullmatch(r"[rR]([1-9])[cC]([1-9])=([0-9])", setting)):
            raise UsageError(f"{setting[:40]!r} sets no cell; write it as r5c9=7, or as r5c9=0 where there is no given")
        row, column, digit = map(int, match.groups())
        if by_hand.setdefault(cell := (row - 1, column - 1), digit) != digit:
            raise UsageError(f"{name_cells((cell,))} is set to both {by_hand[cell]} and {digit}")
    return by_hand


def check_by_hand(by_hand: ByHand) -> None:
    if not isinstance(by_hand, Mapping) or not all(isinstance(cell, tuple) and len(cell) == 2 for cell in by_hand):
        raise UsageError(f"by_hand maps a row and a column, from 0, to a digit, as in {{(4, 8): 7}}, not {by_hand!r}")
    for (row, column), digit in by_hand.items():
        check_whole("a cell's row", row, 0, 8)
        check_whole("a cell's column", column, 0, 8)
        check_whole("a cell's digit", digit, 0, 9)


def settle_by_hand(cells: Cells, by_hand: ByHand) -> Cells:
    """Return the cells with these ones certain. A cell with no given may still hold an entry."""
    roles, as_given, sure = cells.roles.copy(), cells.as_given.copy(), cells.sure.copy()
    for (row, column), digit in by_hand.items():
        at = 9 * row + column
        if digit:
            roles[at], as_given[at], sure[at] = np.eye(len(Role))[Role.GIVEN], np.eye(9)[digit - 1], True
        else:
            roles[at, Role.NOTHING] += roles[at, Role.GIVEN] + roles[at, Role.HIDDEN]
            roles[at, [Role.GIVEN, Role.HIDDEN]] = 0
    return replace(cells, roles=roles, as_given=as_given, sure=sure)
