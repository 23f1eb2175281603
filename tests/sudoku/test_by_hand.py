"""Settling cells by hand, and taking puzzles elsewhere."""

import cv2
import numpy as np
import pytest

from numbra import UsageError
from numbra.datasets.sudoku.artwork import middle_of
from numbra.datasets.wear import expose
from numbra.frontend.image import save_picture


def covered(picture, cell):
    picture = cv2.circle(picture, middle_of(cell), 30, (110, 135, 190), -1)
    return expose(np.pad(picture, ((40, 40), (40, 40), (0, 0)), "edge") / 280, 0.01, np.random.default_rng(0))


def as_line(givens):
    return "".join(str(givens.get(cell, 0)) for cell in range(81))


@pytest.mark.parametrize("is_given", [True, False])
def test_a_covered_cell_is_settled_in_the_upright_grid(reader, draw, puzzle, givens_of, is_given):
    cell = next(cell for cell in range(11, 81) if (cell in puzzle[0]) == is_given)
    picture = np.rot90(covered(draw(puzzle[0]), cell))
    (fault,) = reader.read_sudoku(picture).faults
    page = reader.read_sudoku(picture, by_hand={fault: puzzle[0].get(cell, 0)})
    assert (givens_of(page), page.by_hand) == (puzzle[0], (divmod(cell, 9),))


def test_a_digit_that_is_set_wrong_is_neither_repaired_nor_accepted(reader, draw, puzzle):
    cell, twin = list(puzzle[0])[:2]
    page = reader.read_sudoku(draw(puzzle[0]), by_hand={divmod(cell, 9): puzzle[0][twin]})
    assert (page.code, page.repairs, divmod(cell, 9) in page.faults) == ("conflict", (), True)


@pytest.mark.parametrize("by_hand", [{(9, 0): 1}, {(0, -1): 1}, {(0, 0): 10}, {(0, 0): "7"}, {"r1c1": 7}, "r1c1=7"])
def test_a_bad_cell_or_digit_is_named(reader, draw, by_hand):
    with pytest.raises(UsageError, match=r"must be a whole number|maps a row and a column"):
        reader.read_sudoku(draw({}), by_hand=by_hand)


def test_the_command_advises_set_and_goes_on_with_it(command, draw, puzzle, tmp_path):
    cell, digit = list(puzzle[0].items())[5]
    name = f"r{cell // 9 + 1}c{cell % 9 + 1}"
    save_picture(path := tmp_path / "thumb.png", covered(draw(puzzle[0]), cell))
    refused, settled = command("sudoku", path), command("sudoku", path, "--set", f"{name}={digit}")
    assert (refused.returncode, f"--set {name}=DIGIT" in refused.stdout) == (1, True)
    assert (settled.returncode, f"Set by hand: {name}" in settled.stdout) == (0, True)
    assert as_line(puzzle[0]).replace("0", ".") in settled.stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--set", "r0c1=5"], "sets no cell"),
        (["--set", "r1c1=5,r1c1=6"], "both 5 and 6"),
        (["--set", "r1c1=5", "--all"], "belongs to one puzzle"),
        (["--sdm", "book.png"], "must end in .sdm"),
        (["--sdm", "gone/book.sdm"], "no folder gone"),
    ],
)
def test_a_bad_option_is_named(command, ball_file, options, cause):
    done = command("sudoku", ball_file, *options, cwd=ball_file.parent)
    assert (done.returncode, cause in done.stderr, done.stdout) == (2, True, "")


def test_an_sdm_file_has_a_line_for_each_accepted_puzzle_in_order(command, draw, puzzle, tmp_path):
    transposed = {9 * (cell % 9) + cell // 9: digit for cell, digit in puzzle[0].items()}
    for name, givens in (("a", puzzle[0]), ("b", {}), ("c", transposed)):
        save_picture(tmp_path / f"{name}.png", draw(givens))
    done = command("sudoku", ".", "--sdm", "book.sdm", cwd=tmp_path)
    assert (done.returncode, "2 of 3 readings" in done.stderr) == (1, True)
    assert "was not written" in command("sudoku", "b.png", "--sdm", "book.sdm", cwd=tmp_path).stderr
    assert (tmp_path / "book.sdm").read_text().splitlines() == [as_line(puzzle[0]), as_line(transposed)]
