from itertools import product

import pytest

from numbra.rules import PEERS, UNITS, SearchLimitError, Solver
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


@pytest.fixture(scope="module")
def coincidence(puzzle):
    """A board that a hidden given leaves open, and a misreading of another given that makes it proper."""
    solver, givens = Solver(guesses=10**6), puzzle[0]
    boards = ([givens.get(cell, 0) * (cell != hidden) for cell in range(81)] for hidden in givens)
    return next(
        (board, cell, digit)
        for board in boards
        if not solver.is_proper(board)
        for cell, digit in product(givens, range(1, 10))
        if board[cell] and solver.is_proper([*board[:cell], digit, *board[cell + 1 :]])
    )


def test_too_few_givens_is_no_reason_to_change_a_digit(coincidence):
    board, cell, digit = coincidence
    assert settle(board, [Doubt(cell, digit, 0.9)], Solver()) is None


def test_a_needed_repair_does_not_bring_an_unneeded_one_with_it(coincidence):
    board, cell, digit = coincidence
    clash = next(peer for peer in PEERS[cell] if not board[peer])
    misread = [*board[:clash], board[cell], *board[clash + 1 :]]
    assert settle(misread, [Doubt(clash, 0, 0.9), Doubt(cell, digit, 0.5)], Solver()) is None


@pytest.mark.parametrize(("ratio", "taken"), [(0.5, True), (0.05, False)])
def test_ink_that_was_left_out_completes_a_puzzle_only_if_it_is_much_like_a_given(puzzle, coincidence, ratio, taken):
    board, whole = coincidence[0], [puzzle[0].get(cell, 0) for cell in range(81)]
    (hidden,) = (cell for cell in range(81) if board[cell] != whole[cell])
    settled = settle(board, [Doubt(hidden, whole[hidden], ratio)], Solver())
    assert (settled and settled.board) == (whole if taken else None)
