"""The grid's geometry on cases whose answers are known exactly."""

import cv2
import numpy as np
import pytest

from numbra.frontend.sudoku.cells import Quads
from numbra.frontend.sudoku.grid import find_grids
from numbra.frontend.sudoku.lattice import Lattice, find_lattices
from numbra.frontend.sudoku.mesh import Mesh

PLACES = np.indices((9, 9)).reshape(2, -1).T.astype(float)
PERSPECTIVE = np.array([[38, -9, 150], [11, 41, 60], [0.012, -0.008, 1]])
CORNERS = np.array([[0.5, 0], [0, 0.5], [-0.5, 0], [0, -0.5]])


def seen(points):
    return cv2.perspectiveTransform(points.reshape(1, -1, 2), PERSPECTIVE).reshape(points.shape)


def test_a_flat_page_in_perspective_is_fitted_exactly_both_ways():
    lattice = Lattice.fit(PLACES, seen(PLACES), (CORNERS, seen(CORNERS)))
    assert lattice.to_picture(PLACES - 0.5) == pytest.approx(seen(PLACES - 0.5), abs=1e-3)
    assert lattice.to_cells(seen(PLACES + 0.5)) == pytest.approx(PLACES + 0.5, abs=1e-4)


def test_a_page_that_sags_by_half_a_cell_is_followed_to_half_a_pixel():
    def sagging(places):
        return seen(places + np.c_[0 * places[:, 0], 0.5 * ((places[:, 0] - 4) / 4) ** 2])

    lattice = Lattice.fit(PLACES, sagging(PLACES), (CORNERS, sagging(CORNERS)))
    assert lattice.to_picture(PLACES) == pytest.approx(sagging(PLACES), abs=0.5)


def test_patches_link_across_a_missing_row_and_a_stray_is_left_out():
    places = PLACES[PLACES[:, 1] != 3]
    sides = np.stack([seen(places + step) - seen(places - step) for step in 0.9 * CORNERS[:2]], 1)
    stray = seen(np.array([[4.5, 3.0]]))
    (lattice,) = find_lattices(Quads(np.vstack([seen(places), stray]), np.vstack([sides, sides[:1]])), count=3)
    found = lattice.to_cells(seen(places))
    assert len(lattice.places) == len(places)
    assert found - found[0] == pytest.approx(places, abs=0.01)


def test_the_crossings_of_a_ruled_grid_are_found_to_a_pixel():
    page = np.full((420, 440), 255, np.uint8)
    for line in range(10):
        page[29 + 40 * line : 32 + 40 * line, 39:402] = page[29:392, 39 + 40 * line : 42 + 40 * line] = 0
    (grid,) = find_grids(page)
    crossings = (grid.crossings.reshape(-1, 2) - (40, 30)) / 40
    assert crossings == pytest.approx(crossings.round(), abs=1 / 40)
    assert set(map(tuple, crossings.round())) == set(np.ndindex(10, 10))


def test_a_sagging_grid_whose_thin_lines_close_no_cell_is_followed_to_its_corners():
    page = np.full((460, 460), 255, np.uint8)
    for at in range(50, 411, 40):
        page[at, 50:410] = page[50:410, at] = 120
    for at in range(50, 411, 40):
        page[:, at - 16 : at - 10] = page[at - 16 : at - 10] = 255
    for at in range(50, 411, 120):
        page[at - 1 : at + 2, 49:412] = page[49:412, at - 1 : at + 2] = 0

    def flat(x, y):
        return x, y + 10 * ((x - 230) / 180) ** 2

    (grid,) = find_grids(cv2.remap(page, *flat(*np.indices(page.shape, np.float32)[::-1]), 1, borderValue=255))
    crossings = (np.array(flat(*grid.crossings.T)) - 50) / 40
    assert crossings == pytest.approx(crossings.round(), abs=0.1)


def test_a_mesh_on_whole_pixels_cuts_them_out_and_turns_with_its_crossings():
    picture = np.random.default_rng(0).integers(0, 256, (40, 40), np.uint8)
    crossings = np.dstack(np.meshgrid(np.arange(3) * 8 + 4.5, np.arange(3) * 8 + 9.5))
    assert np.array_equal(Mesh(crossings, 8).square(picture), picture[10:26, 5:21])
    assert np.array_equal(Mesh(np.rot90(crossings), 8).square(picture), np.rot90(picture[10:26, 5:21]))
