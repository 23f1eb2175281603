import numpy as np
import pytest

from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.datasets.sudoku.artwork import Filling, Look, draw_grid
from numbra.datasets.sudoku.puzzles import random_puzzle


@pytest.fixture(scope="session")
def puzzle():
    """The givens by cell, and the 81 digits of the solution."""
    givens, solution = random_puzzle(np.random.default_rng(4))
    return {cell: digit for cell, digit in enumerate(givens.tolist()) if digit}, solution.tolist()


@pytest.fixture(scope="session")
def draw():
    def draw(givens, look=None, typed=None, handwritten=None, **more):
        filling = Filling(givens, typed or {}, handwritten or {}, **more)
        return draw_grid(filling, look or Look(), BUILT_IN, np.random.default_rng(0))

    return draw


@pytest.fixture(scope="session")
def givens_of():
    """Return a function that gives a reading's digits by cell, or its reason."""
    return lambda page: page.reason or {cell: digit for cell, digit in enumerate(np.ravel(page.digits)) if digit}
