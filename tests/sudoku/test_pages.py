"""Pages with more on them than one standard puzzle."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.datasets.sudoku.artwork import CELL_PX, DARK_THEME, MARGIN_PX, Look, draw_lines, middle_of, print_digit
from numbra.datasets.sudoku.marks import draw_cages, draw_hints
from numbra.datasets.sudoku.puzzles import random_puzzle
from numbra.datasets.wear import expose


def on_paper(picture):
    return cv2.copyMakeBorder(picture, 60, 60, 60, 60, cv2.BORDER_CONSTANT, value=Look().paper)


@pytest.fixture(scope="module")
def other():
    return {cell: digit for cell, digit in enumerate(random_puzzle(np.random.default_rng(7))[0].tolist()) if digit}


def test_every_puzzle_is_read_the_largest_first_and_no_crossword(reader, draw, puzzle, other, givens_of):
    crossword = draw({}, Look(shade=(20, 20, 20)), shaded=tuple(range(0, 81, 5)))
    smaller = on_paper(cv2.resize(np.rot90(draw(other)), (440, 440), interpolation=cv2.INTER_AREA))
    pages = reader.read_sudokus(on_paper(np.hstack([smaller, crossword, draw(puzzle[0])])))
    assert [givens_of(page) for page in pages] == [puzzle[0], other]


@pytest.mark.parametrize("columns", [1, 2, 4, 9])
def test_the_window_follows_the_box_lines_where_other_cells_adjoin(reader, draw, puzzle, other, givens_of, columns):
    beside = draw(other, Look(thick_px=1, border_px=1) if columns < 9 else None)[
        :, MARGIN_PX : MARGIN_PX + 3 + CELL_PX * columns
    ]
    pages = reader.read_sudokus(on_paper(np.hstack([draw(puzzle[0])[:, : 2 - MARGIN_PX], beside[:, 2:]])))
    assert sorted(map(givens_of, pages), key=str) == sorted([puzzle[0], other][: 1 + (columns == 9)], key=str)


@pytest.mark.parametrize("pitch", [56, 64])
def test_buttons_beside_a_grid_do_not_bend_its_lines(reader, draw, puzzle, pitch):
    screen = cv2.copyMakeBorder(draw(puzzle[0]), 20, 100, 20, 100, cv2.BORDER_CONSTANT, value=Look().paper)
    for along in range(30, 590 - pitch, pitch):
        for x, y in ((576, along), (along, 576)):
            cv2.rectangle(screen, (x, y), (x + pitch - 6, y + pitch - 6), Look().ink, 2)
    lines = 20 + MARGIN_PX + CELL_PX * np.arange(10)
    assert np.abs(reader.trace_sudoku(screen).crossings - np.stack(np.meshgrid(lines, lines), 2)).max() < 3


@pytest.mark.parametrize(("size", "box"), [(4, (2, 2)), (6, (3, 2)), (12, (4, 3)), (16, (4, 4))])
def test_another_size_is_refused_as_that(reader, size, box):
    grid, rng = draw_lines(Look(), {}, size, box), np.random.default_rng(0)
    for cell in rng.choice(size * size, size * size // 3, replace=False).tolist():
        print_digit(grid, cell, "123456789ABCDEFG"[rng.integers(size)], BUILT_IN, Look(), Look().ink, size)
    page = reader.read_sudoku(on_paper(grid))
    assert (page.code, f"{size}×{size}" in page.reason) == ("other_size", True)


def test_a_jigsaw_is_refused_as_that(reader, draw):
    grid = draw({cell: 1 + cell * cell % 7 for cell in range(0, 81, 3)}, Look(thick_px=1))
    regions = (np.arange(9)[:, None] + np.arange(9) // 2 % 2) // 3 * 4 + (
        np.arange(9) + np.arange(9)[:, None] // 2 % 2
    ) // 3
    plan = np.pad(regions.repeat(CELL_PX, 0).repeat(CELL_PX, 1).astype(np.uint8), MARGIN_PX, constant_values=99)
    grid[cv2.morphologyEx(plan, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) > 0] = 30
    assert reader.read_sudoku(on_paper(grid)).code == "jigsaw"


def test_a_dialog_over_a_grid_is_a_cover_and_no_jigsaw(reader, draw, puzzle):
    screen = cv2.rectangle(draw(puzzle[0]), (125, 60), (375, 375), Look().paper, -1)
    for x, y in ((130, 70), (250, 70), (130, 250), (250, 250), (190, 130)):
        cv2.rectangle(screen, (x, y), (x + 120, y + 60), Look().ink, 5)
    page = reader.read_sudoku(on_paper(screen))
    assert (page.code, (3, 3) in page.faults) == ("covered", True)


def test_stray_cells_beside_a_grid_do_not_make_it_larger(reader, draw, puzzle):
    picture = on_paper(draw(dict(list(puzzle[0].items())[:-6])))
    for x, y in ((10, 250), (310, 10)):
        cv2.rectangle(picture, (x, y), (x + CELL_PX, y + CELL_PX), Look().ink, 2)
    assert reader.read_sudoku(picture).code == "several_solutions"


def test_a_large_grid_whose_numbers_fill_their_cells_is_refused_for_its_size(reader):
    grid, rng, look = draw_lines(Look(), {}, 16, (4, 4)), np.random.default_rng(0), Look(digit_height=0.7)
    for cell in rng.choice(256, 110, replace=False).tolist():
        print_digit(grid, cell, str(rng.integers(1, 17)), BUILT_IN, look, look.ink, 16)
    small = cv2.resize(on_paper(grid), (280, 280), interpolation=cv2.INTER_AREA)
    assert reader.read_sudoku(small).reason == "the grid is 16×16, and only 9×9 is read"


def test_a_borderless_grid_of_faint_lines_with_gaps_is_read(reader, draw, puzzle, givens_of):
    screen = draw(puzzle[0], replace(DARK_THEME, border_px=0, thin_strength=0.25, gap_px=12))
    screen = cv2.copyMakeBorder(screen, 150, 450, 10, 10, cv2.BORDER_CONSTANT, value=DARK_THEME.paper)
    assert givens_of(reader.read_sudoku(screen)) == puzzle[0]


def test_a_full_grid_of_one_kind_of_digit_is_a_solution_however_large(reader, draw, puzzle):
    page = reader.read_sudoku(draw(dict(enumerate(puzzle[1]))))
    assert (page.code, "a solution" in page.reason) == ("no_puzzle", True)


def test_a_killer_with_enough_digits_to_be_proper_is_still_refused(reader, draw, puzzle):
    draw_cages(grid := draw(puzzle[0]), BUILT_IN, Look(), np.random.default_rng(0))
    assert reader.read_sudoku(on_paper(grid)).code == "killer"


def test_a_killer_is_refused_as_that(reader, draw):
    draw_cages(grid := draw({}), BUILT_IN, Look(), np.random.default_rng(0))
    assert reader.read_sudoku(on_paper(np.rot90(grid))).code == "killer"


def test_a_puzzle_that_was_read_surely_but_is_not_proper_says_so(reader, draw, puzzle):
    page = reader.read_sudoku(draw(dict(list(puzzle[0].items())[:-6])))
    assert (page.code, "read surely" in page.reason) == ("several_solutions", True)


@pytest.mark.parametrize("colour", [(110, 135, 190), (60, 210, 240), (60, 60, 60)])
@pytest.mark.parametrize("cell", [0, 31, 80])
def test_a_cell_under_a_thumb_or_a_sticker_is_a_refusal_that_names_it(reader, draw, puzzle, colour, cell):
    picture = cv2.circle(draw(puzzle[0]), middle_of(cell), 30, colour, -1)
    page = reader.read_sudoku(expose(on_paper(picture) / 280, 0.01, np.random.default_rng(0)))
    assert (page.code, page.faults) == ("covered", (divmod(cell, 9),))


def test_an_apps_hint_marks_and_a_screens_moire_are_no_digits(reader, draw, puzzle, givens_of):
    notes = [cell for cell in range(81) if cell not in puzzle[0]]
    for seed in range(4):
        draw_hints(screen := draw(puzzle[0], notes=tuple(notes)), notes, 18, BUILT_IN, np.random.default_rng(seed))
        assert givens_of(reader.read_sudoku(screen)) == puzzle[0]
    screen = on_paper(draw(puzzle[0], Look(thin_strength=0.35))) / 300
    waves = 1 + 0.07 * np.sin(np.add.outer(0.5 * np.arange(680), 1.1 * np.arange(680)))[..., None]
    assert givens_of(reader.read_sudoku(expose(screen * waves, 0.01, np.random.default_rng(0)))) == puzzle[0]


def test_a_camera_gives_each_puzzle_once(reader, draw, puzzle, other, givens_of):
    first, second, desk = draw(puzzle[0]), draw(other), np.full((560, 560, 3), 120, np.uint8)
    broken = draw(dict.fromkeys(range(0, 81, 4), 5))
    frames = [desk, first, first, np.rot90(first), desk, first, second, second, *[broken] * 4]
    pages = list(reader.watch_sudokus((0.4 * index, frame) for index, frame in enumerate(frames)))
    assert ([givens_of(page) for page in pages[:2]], [page.code for page in pages[2:]]) == (
        [puzzle[0], other],
        ["conflict"],
    )
