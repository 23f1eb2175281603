from dataclasses import replace

import cv2
import numpy as np
import pytest

from numbra.datasets.sudoku.artwork import CELL_PX, DARK_THEME, LIGHT_THEME, MARGIN_PX, Look
from numbra.datasets.wear import expose
from numbra.rules import Solver, conflicts


def cells(indices):
    return tuple(divmod(index, 9) for index in sorted(indices))


def window(cell):
    top, left = (MARGIN_PX + CELL_PX * index for index in divmod(cell, 9))
    return np.s_[top + 3 : top + CELL_PX - 2, left + 3 : left + CELL_PX - 2]


@pytest.fixture
def answers(puzzle):
    return dict([(cell, digit) for cell, digit in enumerate(puzzle[1]) if cell not in puzzle[0]][::4])


@pytest.fixture
def spare(puzzle):
    """A given without which the puzzle is still proper: losing it would go unnoticed by the rules."""
    givens = puzzle[0]
    return next(c for c in givens if Solver().is_proper([givens.get(i, 0) * (i != c) for i in range(81)]))


def test_handwriting_and_notes_are_left_out_and_listed(reader, draw, puzzle, answers, givens_of):
    notes = tuple(cell for cell in range(81) if cell not in puzzle[0] | answers)[:4]
    page = reader.read_sudoku(draw(puzzle[0], handwritten=answers, notes=notes))
    assert givens_of(page) == puzzle[0]
    assert page.written == cells([*answers, *notes])


@pytest.mark.parametrize("look", [LIGHT_THEME, DARK_THEME, replace(LIGHT_THEME, entry=(140, 140, 140))])
def test_typed_entries_are_left_out_and_listed(reader, draw, puzzle, answers, givens_of, look):
    page = reader.read_sudoku(draw(puzzle[0], look, typed=answers, shaded=tuple(range(27, 36))))
    assert givens_of(page) == puzzle[0]
    assert page.entries == cells(answers)


def test_entries_in_a_lighter_weight_are_left_out(reader, draw, puzzle, answers, givens_of):
    look = replace(LIGHT_THEME, entry=LIGHT_THEME.ink)
    screen = draw(puzzle[0], look, typed=answers)
    for cell in puzzle[0]:
        screen[window(cell)] = cv2.erode(screen[window(cell)], np.ones((3, 3), np.uint8))
    assert givens_of(reader.read_sudoku(screen)) == puzzle[0]


def test_entries_that_nothing_tells_apart_are_read_as_they_stand(reader, draw, puzzle, answers, givens_of):
    assert givens_of(reader.read_sudoku(draw(puzzle[0] | answers, LIGHT_THEME))) == puzzle[0] | answers


def test_every_copy_of_a_highlighted_digit_stays_a_given(reader, draw, puzzle, spare, givens_of):
    chosen = {cell: digit for cell, digit in puzzle[0].items() if digit == puzzle[0][spare]}
    rest = {cell: digit for cell, digit in puzzle[0].items() if cell not in chosen}
    assert givens_of(reader.read_sudoku(draw(rest, LIGHT_THEME, typed=chosen))) == puzzle[0]


@pytest.mark.parametrize("paper", [(200, 90, 20), (20, 20, 130)])
@pytest.mark.parametrize("ink", [(255, 255, 255), (0, 0, 0)])
def test_given_in_a_dark_highlighted_cell_is_never_dropped(reader, draw, puzzle, spare, givens_of, paper, ink):
    screen = draw(puzzle[0], LIGHT_THEME)
    screen[window(spare)] = draw(puzzle[0], Look(paper=paper, ink=ink))[window(spare)]
    assert givens_of(reader.read_sudoku(screen)) == puzzle[0]


def test_given_paled_by_glare_is_not_dropped(reader, draw, puzzle, spare, givens_of):
    picture = draw(puzzle[0])
    picture[window(spare)] = draw(puzzle[0], Look(ink=(155, 155, 155)))[window(spare)]
    page = reader.read_sudoku(expose(picture / 255, 0.02, np.random.default_rng(0)))
    assert page.faults == cells([spare]) or givens_of(page) == puzzle[0]


@pytest.fixture
def strokes(reader, draw, puzzle, answers):
    ones = [cell for cell, digit in enumerate(puzzle[1]) if digit == 1 and cell not in puzzle[0]]
    picture = draw(puzzle[0], handwritten={cell: digit for cell, digit in answers.items() if digit != 1})
    for cell in ones:
        cv2.line(picture[window(cell)], (28, 12), (27, 42), Look().ink, 3)
    return reader.read_sudoku(picture)


def test_written_stroke_is_no_given_where_the_type_has_a_flagged_one(strokes, puzzle, givens_of):
    assert not strokes.accepted or givens_of(strokes) == puzzle[0]


@pytest.mark.xfail(strict=True, reason="the shipped cell network is unsure of strokes in the givens' own ink and size")
def test_a_page_with_such_strokes_is_read(strokes, puzzle, givens_of):
    assert givens_of(strokes) == puzzle[0]


def test_blotted_given_is_not_taken_for_handwriting(reader, draw, puzzle, spare):
    picture = draw(puzzle[0])
    cv2.line(picture[window(spare)], (12, 14), (44, 42), Look().ink, 9)
    cv2.line(picture[window(spare)], (12, 42), (44, 14), Look().ink, 9)
    page = reader.read_sudoku(picture)
    assert (page.code, page.faults) == ("unsure", cells([spare]))


def test_conflict_is_refused_with_the_guess_and_its_cells(reader, draw, puzzle):
    cell, digit = next(iter(puzzle[0].items()))
    twin = next(other for other in range(cell // 9 * 9, cell // 9 * 9 + 9) if other not in puzzle[0])
    page = reader.read_sudoku(draw(puzzle[0] | {twin: digit}))
    assert (page.code, page.digits, page.solution) == ("conflict", None, None)
    assert set(cells([cell, twin])) <= set(page.faults)
    assert page.guess[twin // 9][twin % 9] == digit


def test_sure_cell_is_not_changed_to_give_a_solution(reader, draw, puzzle):
    board = [puzzle[0].get(cell, 0) for cell in range(81)]
    cell, digit = next(
        (cell, digit)
        for cell in range(81)
        for digit in range(2, 10)
        if not board[cell] and digit != puzzle[1][cell] and not conflicts([*board[:cell], digit, *board[cell + 1 :]])
    )
    page = reader.read_sudoku(draw(puzzle[0] | {cell: digit}))
    assert (page.code, page.repairs) == ("no_solution", ())
    assert divmod(cell, 9) in page.faults


def test_doubtful_cell_takes_its_runner_up_and_is_listed(reader, draw, puzzle, givens_of):
    cell = next(cell for cell, digit in puzzle[0].items() if digit == 8)
    true, false = draw(puzzle[0]), draw(puzzle[0] | {cell: 3})
    pages = [reader.read_sudoku(cv2.addWeighted(true, part, false, 1 - part, 0)) for part in np.arange(0.1, 0.6, 0.03)]
    repaired = [page for page in pages if page.repairs]
    assert repaired
    for page in repaired:
        assert givens_of(page) == puzzle[0]
        assert [(fix.cell, fix.read, fix.taken) for fix in page.repairs] == [(divmod(cell, 9), 3, 8)]
        assert divmod(cell, 9) in page.doubtful


def test_typed_entries_do_not_stand_in_for_a_hidden_given(reader, draw, puzzle):
    givens, solution = puzzle
    needed = next(c for c in givens if not Solver().is_proper([givens.get(i, 0) * (i != c) for i in range(81)]))
    typed = {cell: digit for cell, digit in enumerate(solution) if cell not in givens and cell % 4}
    page = reader.read_sudoku(draw({c: digit for c, digit in givens.items() if c != needed}, LIGHT_THEME, typed=typed))
    assert (page.code, page.entries) == ("several_solutions", cells(typed))


def test_empty_grid_is_no_puzzle(reader, draw):
    assert reader.read_sudoku(draw({})).code == "no_puzzle"
