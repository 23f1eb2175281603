from dataclasses import replace

import cv2
import numpy as np
import pytest

from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.datasets.sudoku.artwork import Look
from numbra.datasets.sudoku.page import GROUPS, View, compose_page, page_case, photograph_page

PLAIN = View(blur=0.02, noise=0.01)


@pytest.fixture(scope="module")
def photo(puzzle, draw):
    def photo(view=PLAIN, look=None, givens=None, **more):
        rng, look = np.random.default_rng(1), look or Look()
        grid = draw(givens or puzzle[0], look, **more)
        return photograph_page(compose_page(grid, look, BUILT_IN, np.array(puzzle[1]), rng), view, rng)

    return photo


@pytest.mark.parametrize("angle", [0, 37, 90, 135, 180, 222, 270, 341])
def test_any_angle_is_read_and_corners_start_at_the_top_left(reader, photo, puzzle, givens_of, angle):
    page = reader.read_sudoku(photo(replace(PLAIN, angle_deg=angle)))
    assert givens_of(page) == puzzle[0]
    assert np.ravel(page.solution).tolist() == puzzle[1]
    corners = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) * 260 * np.exp(-1j * np.radians(angle)) + 450 + 450j
    assert np.abs(np.array(page.corners) @ [1, 1j] - corners).max() < 6


@pytest.mark.parametrize(
    ("view", "look"),
    [
        (replace(PLAIN, slant=0.45, span=0.5), Look()),
        (replace(PLAIN, bend=0.04), Look()),
        (replace(PLAIN, fold=0.1), Look()),
        (replace(PLAIN, shadow=0.7), Look()),
        (replace(PLAIN, blur=0.06), Look(thin_px=2)),
        (replace(PLAIN, noise=0.07), Look(thin_px=2)),
        (replace(PLAIN, span=0.1, size_px=2400), Look(thin_px=2)),
        (replace(PLAIN, span=1.03), Look()),
        (PLAIN, Look(ink=(60, 50, 210))),
        (PLAIN, Look(ink=(150, 150, 150))),
        (PLAIN, Look(border_px=0)),
        (PLAIN, Look(border_px=14, thick_px=9)),
    ],
    ids="slant bend fold shadow blur grain tenth fills red grey borderless heavy".split(),  # noqa: SIM905
)
def test_poor_pictures_are_read(reader, photo, puzzle, givens_of, view, look):
    assert givens_of(reader.read_sudoku(photo(view, look))) == puzzle[0]


@pytest.mark.parametrize("group", GROUPS)
def test_random_pages_are_right_or_refused(reader, fonts, givens_of, group):
    cases = [page_case(group, fonts, np.random.default_rng([3, seed])) for seed in range(8)]
    pages = [(case, reader.read_sudoku(case.picture)) for case in cases]
    assert all(givens_of(page) == case.filling.givens for case, page in pages if page.accepted)
    assert sum(page.accepted for _, page in pages) >= (5 if group == "handwritten" else 7)


def test_refused_puzzle_is_not_replaced_by_the_solution_grid_beside_it(reader, photo, puzzle):
    few = dict(list(puzzle[0].items())[:14])
    assert reader.read_sudoku(photo(replace(PLAIN, span=0.45, size_px=1600), givens=few)).code == "several_solutions"


def test_solution_grid_is_not_read_when_the_puzzle_is_cut_off(reader, photo):
    assert not reader.read_sudoku(photo(replace(PLAIN, span=0.45, size_px=1800))[700:]).accepted


def test_larger_crossword_and_part_of_another_puzzle_are_passed_over(reader, draw, puzzle, givens_of):
    crossword = cv2.resize(draw({}, Look(shade=(20, 20, 20)), shaded=tuple(range(0, 81, 5))), (700, 700))
    main = cv2.copyMakeBorder(draw(puzzle[0]), 70, 70, 20, 20, cv2.BORDER_REPLICATE)
    assert givens_of(reader.read_sudoku(np.hstack([crossword, main, main[:, :300]]))) == puzzle[0]


def test_a_ball_is_no_sudoku_and_a_sudoku_is_no_ball(reader, photo, shoot):
    assert reader.read_sudoku(shoot(47)[0]).code == "no_grid"
    assert not reader.read_ball(photo()).accepted
