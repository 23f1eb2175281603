from dataclasses import replace

import cv2
import numpy as np
import pytest

from numbra import drawing
from numbra.datasets.sudoku.artwork import LIGHT_THEME, middle_of
from numbra.datasets.sudoku.page import page_case
from numbra.frontend.image import save_picture
from numbra.frontend.sudoku.content import Role
from numbra.sudoku.decision import UNFITTED, decide


@pytest.fixture
def played(puzzle):
    """Some entries by cell, and the three of those cells that are wrong."""
    givens, solution = puzzle
    entries = {cell: digit for cell, digit in enumerate(solution) if cell not in givens and cell % 2}
    wrong = list(entries)[2:15:6]
    return entries | {cell: entries[cell] % 9 + 1 for cell in wrong}, tuple(divmod(cell, 9) for cell in wrong)


@pytest.mark.parametrize("kind", ["typed", "handwritten"])
def test_entries_are_read_from_the_ink_and_planted_mistakes_are_reported(reader, draw, puzzle, played, kind):
    notes = tuple(cell for cell in range(0, 81, 8) if cell not in puzzle[0])
    page = reader.read_sudoku(
        draw(puzzle[0], LIGHT_THEME if kind == "typed" else None, notes=notes, **{kind: played[0]})
    )
    filled = {cell: digit for cell, digit in enumerate(np.ravel(page.filled).tolist()) if digit}
    assert (filled, page.mistakes) == (puzzle[0] | played[0], played[1])


def test_type_that_may_be_an_entry_stays_a_given_unless_the_others_rule_it_out(reader, draw, puzzle, played):
    cells = reader.trace_sudoku(draw(puzzle[0] | played[0], LIGHT_THEME)).cells
    cells.roles[list(played[0])] = np.eye(len(Role))[[Role.GIVEN, Role.TYPED, Role.TYPED]].mean(0)
    cells.sure[list(played[0])] = True
    page = decide(cells, UNFITTED).reading
    assert (page.entries, page.mistakes) == (played[1], played[1])
    assert set(page.doubtful) == {divmod(cell, 9) for cell in played[0]}
    assert not decide(replace(cells, screenshot=False), UNFITTED).reading.accepted


def test_no_entry_of_a_random_page_is_misread(reader, fonts):
    read = total = 0
    for seed in range(6):
        case = page_case("handwritten", fonts, np.random.default_rng([8, seed]), wear=0.2)
        truth, filled = (
            case.filling.givens | case.filling.handwritten,
            np.ravel(reader.read_sudoku(case.picture).filled or [0] * 81),
        )
        assert all(digit in (0, truth.get(cell)) for cell, digit in enumerate(filled))
        read, total = (
            read + np.count_nonzero(filled[list(case.filling.handwritten)]),
            total + len(case.filling.handwritten),
        )
    assert read > 0.85 * total


def test_a_scribble_is_left_empty_and_is_not_taken_for_the_solution(reader, draw, puzzle, played):
    picture, cell = draw(puzzle[0], handwritten=played[0]), next(iter(played[0]))
    points = middle_of(cell) + np.random.default_rng(0).integers(-17, 18, (14, 2))
    cv2.polylines(picture, [points.astype(np.int32)], False, (95, 90, 90), 3)
    assert np.ravel(reader.read_sudoku(picture).filled)[cell] == 0


def test_check_names_the_mistakes_and_exits_1(command, draw, puzzle, played, tmp_path):
    save_picture(path := tmp_path / "played.png", draw(puzzle[0], LIGHT_THEME, typed=played[0]))
    done, cells = command("sudoku", path, "--check"), ", ".join(f"r{r + 1}c{c + 1}" for r, c in played[1])
    assert (done.returncode, f"Mistakes: {cells}" in done.stdout, command("sudoku", path).returncode) == (1, True, 0)


def test_the_overlay_marks_mistakes_and_never_paints_over_an_entry(reader, draw, puzzle, played):
    picture = cv2.resize(draw(puzzle[0], handwritten=played[0]), None, fx=2, fy=2)
    trace = reader.trace_sudoku(picture)
    blank = drawing.overlay(replace(trace, crossings=None))[: len(picture)]

    def touched(overlay, cell, reach):
        x, y = 2 * middle_of(cell)
        return (overlay[: len(picture)] != blank)[y - reach : y + reach, x - reach : x + reach].any()

    plain, solved = drawing.overlay(trace), drawing.overlay(trace, solve=True)
    empty = [cell for cell in range(81) if cell not in puzzle[0] | played[0]]
    assert not any(touched(solved, cell, 44) for cell in played[0])
    assert [(touched(plain, cell, 44), touched(solved, cell, 44)) for cell in empty] == [(False, True)] * len(empty)
    red = [
        cell for cell in range(81) if tuple(plain[2 * middle_of(cell)[1] - 53, 2 * middle_of(cell)[0]]) == (40, 40, 220)
    ]
    assert (tuple(divmod(cell, 9) for cell in red), plain[len(picture) :].std() > 20) == (played[1], True)
