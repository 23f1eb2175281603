"""What each of a grid's 81 cells holds, by the cell network and the recognizer."""

from dataclasses import dataclass

import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.sudoku.content import CONTENT, DIGIT, Content, Role
from numbra.frontend.sudoku.patches import chances
from numbra.frontend.sudoku.sheet import Sheet
from numbra.sudoku.method import PageMethod
from numbra.sudoku.orientation import Turn

SLACK = 1e-3  # neither network may rule a digit out by itself


@dataclass(frozen=True)
class Cells:
    """Chances, with a row for each cell of the upright grid.

    `as_entry` are those of 1 to 9 by the cell network. `as_given` are the recognizer's, in which the cell network has a
    say only beside a CNN. Where a given's digit is `sure`, the rules may not change it.
    """

    contents: Array
    roles: Array
    as_entry: Array
    as_given: Array
    sure: Array
    screenshot: bool

    @property
    def inked(self) -> Array:
        """The chance of a digit, whoever put it there."""
        return np.asarray(self.roles[:, [Role.GIVEN, Role.WRITTEN, Role.TYPED]].sum(1))

    @property
    def untyped(self) -> Array:
        """The chance of nothing or of handwriting: of what must never be taken for a given."""
        return np.asarray(self.roles[:, Role.NOTHING] + self.roles[:, Role.WRITTEN])


def judge_cells(sheet: Sheet, turn: Turn, method: PageMethod) -> Cells:
    patches = sheet.patches.turned(turn.quarters)
    outputs = method.networks.cells(patches.pictures)
    table = patches.table(outputs, dict(zip(turn.cells, turn.crops, strict=True)))
    contents, roles = np.zeros((81, len(Content))), np.zeros((81, len(Role)))
    contents[:, Content.EMPTY] = roles[:, Role.NOTHING] = 1
    contents[patches.cells] = chances(outputs[:, CONTENT])
    roles[patches.cells] = chances(method.networks.page(table))
    as_entry, as_given, sure = np.full((81, 9), 1 / 9), np.full((81, 9), 1 / 9), np.zeros(81, bool)
    as_entry[patches.cells] = chances(outputs[:, DIGIT])
    as_given[turn.cells] = turn.scores.classes[:, 1:10] + 1e-9
    sure[turn.cells] = turn.scores.sureness >= method.recognizer.calibration.sure_cell
    if method.veto:
        as_given[turn.cells] += (1 - turn.printed[:, None]).clip(0) / 9
        sure &= as_given.argmax(1) == as_entry.argmax(1)
        as_given = (as_given + SLACK) * (as_entry + SLACK)
    else:  # a given that has no crop is one that this recognizer cannot read
        uncut = ~np.isin(np.arange(81), turn.cells)
        roles[uncut, Role.HIDDEN] += roles[uncut, Role.GIVEN]
        roles[uncut, Role.GIVEN] = 0
    return Cells(contents, roles, as_entry, as_given / as_given.sum(1, keepdims=True), sure, sheet.flat)
