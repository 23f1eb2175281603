"""From judged cells to a proper puzzle, or to a refusal that names the cells at fault."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import SupportsInt

import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.sudoku.content import Content, Role
from numbra.frontend.sudoku.sheet import FEWEST_GIVENS
from numbra.odds import fitted_chance
from numbra.results import Cell, Code, Grid, Repair, SudokuReading, name_cells
from numbra.rules import SearchLimitError, Solver, conflicts
from numbra.sudoku.cells import Cells
from numbra.sudoku.entries import read_entries
from numbra.sudoku.repair import NEGLIGIBLE, Doubt, Settled, settle

MIN_CONFIDENCE = 0.9
FAINTEST_RUNNER_UP = 0.002  # of the best chance: to take a fainter one would be to invent a digit
LEAST_RISK = 1e-4  # no page is right more often than this allows
# From these chances, type is kept as a given. A right entry among them does no harm, but a photo's may be a neat hand.
IN_A_SCREENSHOT, IN_A_PHOTO = 0.15, 0.5
PLAIN_ENTRIES = 0.1  # their mean chance of being givens
MAYBE_TYPED = 0.05
UNFITTED = {"base": 0.0, "odds of the cells": 1.0, "repairs": -0.3, "unlikeliness of the repairs": -0.2}


@dataclass(frozen=True)
class PageVerdict:
    """`features` add up, by the model's weights, to the log odds that the givens are right."""

    reading: SudokuReading
    features: dict[str, float] = field(default_factory=dict)


def decide(cells: Cells, weights: Mapping[str, float]) -> PageVerdict:
    board, solver = ((cells.as_given.argmax(1) + 1) * _taken(cells)).tolist(), Solver()
    try:
        verdict = _apply_rules(cells, _without_mistakes(cells, board, solver), weights, solver)
    except SearchLimitError:
        reason = "the search for a solution reached its limit, as it does for no published puzzle"
        verdict = PageVerdict(SudokuReading(code=Code.SEARCH_LIMIT, reason=reason, guess=_grid(board)))
    left_out = np.ravel(verdict.reading.guess or ()) == 0
    entered = left_out & (cells.inked > 0.5)
    typed = entered & (cells.roles[:, Role.TYPED] > cells.roles[:, Role.WRITTEN])
    written = (entered & ~typed) | (left_out & (cells.contents.argmax(1) == Content.NOTES))
    listed = replace(verdict.reading, written=_cells(np.flatnonzero(written)), entries=_cells(np.flatnonzero(typed)))
    return replace(verdict, reading=listed)


def _taken(cells: Cells) -> Array:
    """Return which cells are taken as givens. Entries that are plain on the whole are all left out."""
    given, likeliest = cells.roles[:, Role.GIVEN], cells.roles.argmax(1)
    entries = given[likeliest == Role.TYPED]
    lenient = cells.screenshot and entries.sum() > PLAIN_ENTRIES * len(entries)
    least = IN_A_SCREENSHOT if lenient else IN_A_PHOTO
    return np.asarray((given > np.maximum(cells.untyped, least)) & (likeliest != Role.HIDDEN))


def _without_mistakes(cells: Cells, board: list[int], solver: Solver) -> list[int]:
    """Type that may be a given is taken as one, unless it may be an entry too, and the other givens rule it out."""
    either = (cells.roles[:, Role.TYPED] > MAYBE_TYPED) & cells.sure
    if not either.any() or solver.solutions(board) or not solver.is_proper(rest := np.where(either, 0, board).tolist()):
        return board
    return [digit * (digit == true) for digit, true in zip(board, solver.solutions(rest)[0], strict=True)]


def _apply_rules(cells: Cells, board: list[int], weights: Mapping[str, float], solver: Solver) -> PageVerdict:
    doubts = _doubts(cells, board)
    hidden = np.flatnonzero(cells.roles.argmax(1) == Role.HIDDEN).tolist()
    settled = None if hidden else settle(board, doubts, solver)
    guess = settled.board if settled else board
    maybe_entries = np.array(guess, bool) & (cells.roles[:, Role.TYPED] > MAYBE_TYPED)
    reading = SudokuReading(
        guess=_grid(guess),
        cell_confidence=tuple(map(tuple, _support(cells, guess).round(4).reshape(9, 9).tolist())),
        doubtful=_cells({doubt.cell for doubt in doubts}.union(np.flatnonzero(maybe_entries).tolist())),
        repairs=tuple(Repair(divmod(at, 9), board[at], guess[at]) for at in range(81) if guess[at] != board[at]),
    )
    if not settled:
        code, reason, blamed = _hidden(cells, hidden) if hidden else _fault(board, doubts, solver)
        return PageVerdict(replace(reading, code=code, reason=reason, faults=_cells(blamed)))

    features = _features(cells, board, doubts, settled)
    confidence = fitted_chance(weights, features)
    if confidence < MIN_CONFIDENCE:
        faults = _cells(settled.contested if settled.share < MIN_CONFIDENCE else [_support(cells, guess).argmin()])
        reason = f"two readings each make a proper puzzle; they differ at {name_cells(faults)}"
        if settled.share >= MIN_CONFIDENCE:
            reason = f"the puzzle is not read surely enough; the weakest cell is {name_cells(faults)}"
        return PageVerdict(
            replace(reading, code=Code.UNSURE, reason=reason, faults=faults, confidence=confidence), features
        )
    solution = solver.solutions(guess)[0]
    filled = read_entries(cells, guess, solution)
    mistakes = _cells(at for at in range(81) if filled[at] not in (0, solution[at]))
    reading = replace(reading, confidence=confidence, solution=_grid(solution), filled=_grid(filled), mistakes=mistakes)
    return PageVerdict(reading, features)


def _risks(cells: Cells, board: list[int]) -> Array:
    """Return the chance that each cell is wrongly on the board, or wrongly off it."""
    risks = np.where(board, cells.untyped, cells.roles[:, Role.GIVEN])
    entries = np.flatnonzero(~np.array(board, bool) & (cells.roles[:, Role.TYPED] > 1 - IN_A_SCREENSHOT))
    risks[entries[np.argsort(risks[entries])[:-1]]] = 0  # an app's entries stand or fall together, so one counts
    return risks


def _doubts(cells: Cells, board: list[int]) -> list[Doubt]:
    doubts, given, typed = [], cells.roles[:, Role.GIVEN], cells.roles[:, Role.TYPED]
    ratios = (_risks(cells, board) / (np.where(board, given + typed, cells.untyped + typed) + 1e-9)).clip(max=1)
    for at in np.flatnonzero(ratios > NEGLIGIBLE).tolist():
        doubts.append(Doubt(at, 0 if board[at] else int(cells.as_given[at].argmax()) + 1, float(ratios[at])))
    for at in np.flatnonzero(np.array(board, bool) & ~cells.sure).tolist():
        second, first = np.argsort(cells.as_given[at])[-2:].tolist()
        if (ratio := float(cells.as_given[at, second] / cells.as_given[at, first])) > FAINTEST_RUNNER_UP:
            doubts.append(Doubt(at, second + 1, ratio))
    return doubts


def _features(cells: Cells, board: list[int], doubts: list[Doubt], settled: Settled) -> dict[str, float]:
    """The rules have weighed the doubts. What is left are the fainter ones, and the givens that may be hidden."""
    hidden, faint = np.where(settled.board, 0, cells.roles[:, Role.HIDDEN]), _risks(cells, board)
    right = settled.share * float(np.prod(1 - hidden) * np.prod(1 - faint[faint < NEGLIGIBLE]))
    taken = [doubt.ratio for doubt in doubts if settled.board[doubt.cell] == doubt.other != board[doubt.cell]]
    return {
        "base": 1,
        "odds of the cells": math.log((right + LEAST_RISK) / (1 - right + LEAST_RISK)),
        "repairs": len(taken),
        "unlikeliness of the repairs": -sum(map(math.log, taken)),
    }


def _hidden(cells: Cells, hidden: list[int]) -> tuple[Code, str, list[int]]:
    if covered := [at for at in hidden if cells.contents[at].argmax() == Content.COVERED]:
        return Code.COVERED, f"something covers {name_cells(_cells(covered))}, where a given may be", covered
    return Code.UNSURE, f"the ink at {name_cells(_cells(hidden))} may be a given, but cannot be read", hidden


def _fault(board: list[int], doubts: list[Doubt], solver: Solver) -> tuple[Code, str, list[int]]:
    if clashing := conflicts(board):
        return Code.CONFLICT, f"a digit stands twice in a row, column or box: {name_cells(_cells(clashing))}", clashing
    givens = [cell for cell in range(81) if board[cell]]
    if solutions := solver.solutions(board):
        differing = [cell for cell in range(81) if solutions[0][cell] != solutions[-1][cell]]
        reason = f"the {len(givens)} givens read allow several solutions; "
        if len(givens) < FEWEST_GIVENS:
            reason += "they are too few for any puzzle"
        elif doubts:
            reason += "one may be missing or hidden"
        else:
            reason += "every cell was read surely, so the puzzle is not a proper one, or has rules of its own"
        return Code.SEVERAL_SOLUTIONS, reason, differing
    suspects = [cell for cell in givens if solver.solutions([*board[:cell], 0, *board[cell + 1 :]])]
    suspects = suspects or sorted({doubt.cell for doubt in doubts}) or givens
    return Code.NO_SOLUTION, f"the givens read have no solution; check {name_cells(_cells(suspects))}", suspects


def _support(cells: Cells, board: list[int]) -> Array:
    """Return how well the picture alone supports what each cell of the board holds."""
    given, digit = cells.roles[:, Role.GIVEN], cells.as_given[np.arange(81), np.array(board) - 1]
    return np.asarray(
        np.where(board, (given + cells.roles[:, Role.TYPED]) * digit, 1 - given - cells.roles[:, Role.HIDDEN]).clip(
            0, 1
        )
    )


def _grid(board: Sequence[int]) -> Grid:
    return tuple(tuple(board[start : start + 9]) for start in range(0, 81, 9))


def _cells(indices: Iterable[SupportsInt]) -> tuple[Cell, ...]:
    return tuple(sorted(divmod(int(index), 9) for index in indices))
