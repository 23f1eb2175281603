"""Random proper Sudoku puzzles."""

import numpy as np

from numbra.frontend.arrays import Array
from numbra.rules import Solver


def random_puzzle(rng: np.random.Generator) -> tuple[Array, Array]:
    """Return the 81 givens of a puzzle with one solution, and that solution."""
    seed = np.zeros((9, 9), int)
    for corner in (0, 3, 6):  # these three boxes share no row or column, so any filling can be completed
        seed[corner : corner + 3, corner : corner + 3] = rng.permutation(9).reshape(3, 3) + 1
    solution = np.array(Solver().solutions(seed.ravel().tolist())[0])
    givens, wanted, symmetric = solution.copy(), rng.integers(26, 38), rng.random() < 0.6
    for cell in rng.permutation(81):
        if np.count_nonzero(givens) <= wanted:
            break
        fewer = givens.copy()
        fewer[[cell, 80 - cell if symmetric else cell]] = 0
        if Solver().is_proper(fewer.tolist()):
            givens = fewer
    return givens, solution
