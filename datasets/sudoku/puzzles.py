"""Random proper Sudoku puzzles."""

import numpy as np

from numbra.frontend.arrays import Array
from numbra.rules import Solver


def random_solution(rng: np.random.Generator) -> Array:
    seed = np.zeros((9, 9), int)
    for corner in (0, 3, 6):  # these three boxes share no row or column, so any filling can be completed
        seed[corner : corner + 3, corner : corner + 3] = rng.permutation(9).reshape(3, 3) + 1
    return np.array(Solver().solutions(seed.ravel().tolist())[0])


def random_pattern(rng: np.random.Generator) -> tuple[Array, Array]:
    """Return givens and a solution, far more quickly than `random_puzzle`, as it need not be the only one."""
    rows, columns = ((3 * rng.permutation(3)[:, None] + rng.permutation(3)).ravel() for _ in range(2))
    solution = (rng.permutation(9) + 1)[(3 * (rows[:, None] % 3) + rows[:, None] // 3 + columns) % 9]
    rank, kind = rng.random((9, 9)), rng.random()
    rank += rank[::-1, ::-1] if kind < 0.55 else rank[:, ::-1] if kind < 0.62 else 0
    count = rng.integers(22, 39) if rng.random() < 0.85 else rng.integers(17, 56) if rng.random() < 0.9 else 81
    shown = (rank <= np.sort(rank, axis=None)[count - 1]).ravel()
    shown[rng.integers(81)] ^= rng.random() < 0.1
    return solution.ravel() * shown, solution.ravel()


def random_puzzle(rng: np.random.Generator) -> tuple[Array, Array]:
    """Return the 81 givens of a puzzle with one solution, and that solution."""
    solution = random_solution(rng)
    givens, wanted, symmetric = solution.copy(), rng.integers(26, 38), rng.random() < 0.6
    for cell in rng.permutation(81):
        if np.count_nonzero(givens) <= wanted:
            break
        fewer = givens.copy()
        fewer[[cell, 80 - cell if symmetric else cell]] = 0
        if Solver().is_proper(fewer.tolist()):
            givens = fewer
    return givens, solution
