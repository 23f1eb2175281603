"""From upright, scored glyphs to a proper puzzle, or to a refusal that names the cells at fault."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.sudoku.sheet import FEWEST_GIVENS, Sheet
from numbra.model.recognizer import Calibration
from numbra.results import Cell, Code, Grid, Repair, SudokuReading, name_cells
from numbra.rules import SearchLimitError, Solver, conflicts
from numbra.sudoku.entries import find_entries
from numbra.sudoku.givens import Likeness
from numbra.sudoku.orientation import Turn
from numbra.sudoku.repair import Doubt, settle

MIN_CONFIDENCE = 0.9
FAINTEST_RUNNER_UP = 0.002  # of the best score: to take a fainter one would be to invent a digit
SURE_ODDS = 5.0  # log odds beyond which a glyph surely is a given, or surely is not
ODDS_TRUST = 0.65  # those odds add up cues that are not independent


def decide(sheet: Sheet, turn: Turn, likeness: Likeness, calibration: Calibration) -> SudokuReading:
    solver, cells = Solver(), np.array(turn.cells)
    given, entry = likeness.odds > 0, np.zeros(len(cells), bool)
    try:
        typed = np.flatnonzero(given | (likeness.legible & (likeness.odds > -SURE_ODDS)))
        glyphs = [turn.glyphs[index] for index in typed]
        entry[typed[find_entries(sheet, glyphs, turn.digits[typed].tolist(), solver)]] = True
        given &= ~entry
        reading = _apply_rules(turn, likeness, given, entry, calibration, solver)
    except SearchLimitError:
        reason = "the search for a solution reached its limit, as it does for no published puzzle"
        reading = SudokuReading(code=Code.SEARCH_LIMIT, reason=reason, guess=_grid(_board(turn, given)))
    left_out = np.ravel(reading.guess or ())[cells] == 0
    return replace(reading, written=_cells(cells[likeness.legible & left_out & ~entry]), entries=_cells(cells[entry]))


def _apply_rules(
    turn: Turn, likeness: Likeness, given: Array, entry: Array, calibration: Calibration, solver: Solver
) -> SudokuReading:
    board = _board(turn, given)
    doubts = _doubts(turn, likeness, given, entry, calibration)
    settled = settle(board, doubts, solver)
    guess = settled.board if settled else board
    reading = SudokuReading(
        guess=_grid(guess),
        confidence=settled.share if settled else 0.0,
        cell_confidence=_cell_confidence(turn, likeness, guess, entry),
        doubtful=_cells({doubt.cell for doubt in doubts}),
        repairs=tuple(
            Repair(divmod(cell, 9), board[cell], guess[cell]) for cell in range(81) if guess[cell] != board[cell]
        ),
    )
    if not settled:
        code, reason, blamed = _fault(board, [doubt.cell for doubt in doubts], solver)
        return replace(reading, code=code, reason=reason, faults=_cells(blamed))
    if settled.share < MIN_CONFIDENCE:
        faults = _cells(settled.contested)
        reason = f"two readings each make a proper puzzle; they differ at {name_cells(faults)}"
        return replace(reading, code=Code.UNSURE, reason=reason, faults=faults)
    if faults := _cells(
        cell for cell in np.array(turn.cells)[likeness.unexplained & ~entry] if not settled.board[cell]
    ):
        reason = f"the ink at {name_cells(faults)} may be a given, but cannot be read"
        return replace(reading, code=Code.UNSURE, reason=reason, faults=faults, confidence=settled.share / 2)
    return replace(reading, solution=_grid(solver.solutions(settled.board)[0]))


def _doubts(turn: Turn, likeness: Likeness, given: Array, entry: Array, calibration: Calibration) -> list[Doubt]:
    doubts = []
    unsure = (turn.scores.sureness < calibration.sure_cell) | (np.abs(likeness.odds) < SURE_ODDS)
    for index in np.flatnonzero(unsure).tolist():
        cell, scores, odds = turn.cells[index], turn.scores.classes[index, 1:10] + 1e-9, float(likeness.odds[index])
        second, first = np.argsort(scores)[-2:].tolist()
        ratio = float(scores[second] / scores[first])
        if given[index] and turn.scores.sureness[index] < calibration.sure_cell and ratio > FAINTEST_RUNNER_UP:
            doubts.append(Doubt(cell, second + 1, ratio))
        if abs(odds) < SURE_ODDS and likeness.legible[index] and not entry[index]:
            doubts.append(Doubt(cell, 0 if given[index] else first + 1, float(np.exp(-ODDS_TRUST * abs(odds)))))
    return doubts


def _fault(board: list[int], doubtful: list[int], solver: Solver) -> tuple[Code, str, list[int]]:
    if clashing := conflicts(board):
        return Code.CONFLICT, f"a digit stands twice in a row, column or box: {name_cells(_cells(clashing))}", clashing
    givens = [cell for cell in range(81) if board[cell]]
    if solutions := solver.solutions(board):
        differing = [cell for cell in range(81) if solutions[0][cell] != solutions[-1][cell]]
        cause = "too few for any puzzle" if len(givens) < FEWEST_GIVENS else "one may be missing or hidden"
        return Code.SEVERAL_SOLUTIONS, f"the {len(givens)} givens read allow several solutions; {cause}", differing
    suspects = [cell for cell in givens if solver.solutions([*board[:cell], 0, *board[cell + 1 :]])]
    suspects = suspects or doubtful or givens
    return Code.NO_SOLUTION, f"the givens read have no solution; check {name_cells(_cells(suspects))}", suspects


def _cell_confidence(turn: Turn, likeness: Likeness, board: list[int], entry: Array) -> tuple[tuple[float, ...], ...]:
    """Return how well the picture alone supports what each cell of the board holds."""
    present, digits = (1 + np.tanh(likeness.odds / 2)) / 2 * ~entry, np.array(board)[turn.cells]
    share = turn.scores.classes[np.arange(len(digits)), digits] / (turn.printed + 1e-9)
    confidence = np.ones(81)
    confidence[turn.cells] = np.where(digits, present * share, 1 - present)
    return tuple(map(tuple, confidence.round(4).reshape(9, 9).tolist()))


def _board(turn: Turn, given: Array) -> list[int]:
    board = np.zeros(81, int)
    board[turn.cells] = turn.digits * given
    return list(board.tolist())


def _grid(board: Sequence[int]) -> Grid:
    return tuple(tuple(board[start : start + 9]) for start in range(0, 81, 9))


def _cells(indices: Iterable[int]) -> tuple[Cell, ...]:
    return tuple(divmod(int(index), 9) for index in sorted(indices))
