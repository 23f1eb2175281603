import cv2
import numpy as np
import pytest

from numbra import UsageError
from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.datasets.sudoku.artwork import Filling, Look, draw_grid
from numbra.datasets.sudoku.page import page_case
from numbra.drawing import explain, overlay
from numbra.drawing.sheet import GREEN, RED


def above_legend(picture):
    return picture[: -round(picture.shape[1] / 22) - 1]


def shows(picture, colour):
    return bool((picture == colour).all(2).any())


@pytest.mark.parametrize("quarters", range(4))
def test_a_puzzle_is_drawn_whichever_way_is_up(reader, fonts, quarters):
    screen = np.rot90(page_case("screenshot", fonts, np.random.default_rng(0)).picture, quarters)
    trace = reader.trace_sudoku(screen)
    assert trace.reading.accepted
    assert shows(explain(trace), GREEN)
    assert shows(above_legend(overlay(trace)), GREEN)


@pytest.mark.parametrize(
    ("givens", "code"), [(None, "no_grid"), ({}, "no_puzzle"), (dict.fromkeys(range(0, 81, 4), 7), "conflict")]
)
def test_a_refused_puzzle_is_drawn(reader, givens, code):
    rng = np.random.default_rng(0)
    grid = np.zeros((1, 300), np.uint8) if givens is None else draw_grid(Filling(givens, {}, {}), Look(), BUILT_IN, rng)
    trace = reader.trace_sudoku(grid)
    assert (trace.reading.code, shows(above_legend(overlay(trace)), RED)) == (code, code == "conflict")
    assert explain(trace).std() > 10


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda a, b: (a, b), None),
        (lambda a, b: (a, b // 20), "dark_frame"),
        (lambda a, b: (a, np.roll(b, 5, 1)), "moved"),
        (lambda a, b: (np.full_like(a, 30),), "no_ball"),
        (lambda a, b: (np.hstack([a, b]),), "several_balls"),
    ],
)
def test_a_ball_is_drawn_accepted_or_refused(reader, shoot, change, code):
    trace = reader.trace_ball(*change(*shoot(47)))
    assert (trace.reading.code, shows(overlay(trace), RED)) == (code, bool(code))
    assert explain(trace).std() > 10


@pytest.mark.parametrize("draw", [explain, overlay])
def test_the_file_holds_the_picture_that_is_returned(reader, ball_file, tmp_path, draw):
    out = str(tmp_path / "new" / "drawn.png")
    assert np.array_equal(draw(reader.trace_ball(ball_file), out), cv2.imread(out))
    with pytest.raises(UsageError, match="trace_ball"):
        draw(reader.read_ball(ball_file))
