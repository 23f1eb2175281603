import pytest

from numbra.rules import UNITS, SearchLimitError, Solver
from numbra.sudoku.repair import Doubt, settle

# Arto Inkala's puzzle of 2012, made to be hard.
HARD = [int(digit) for digit in "800000000003600000070090200050007000000045700000100030001000068008500010090000400"]


def test_a_very_hard_puzzle_is_solved_within_the_limit():
    (solution,) = Solver().solutions(HARD)
    assert all(sorted(solution[cell] for cell in unit) == list(range(1, 10)) for unit in UNITS)
    assert all(given in (0, digit) for given, digit in zip(HARD, solution, strict=True))


def test_search_stops_at_its_limit():
    with pytest.raises(SearchLimitError):
        Solver(guesses=5).solutions(HARD)


def test_an_empty_board_has_several_solutions():
    assert len(Solver().solutions([0] * 81)) == 2


def test_two_proper_readings_share_their_likelihood(puzzle):
    board = puzzle[1]
    settled = settle(board, [Doubt(0, 0, 0.25)], Solver())
    assert (settled.board, settled.share, settled.contested) == (board, 0.8, [0])
