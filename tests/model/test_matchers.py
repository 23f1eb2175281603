import numpy as np
import pytest

from numbra import ModelError, Reader
from numbra.datasets.crops import Subject, photograph
from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.datasets.sudoku.page import page_case
from numbra.drawing.ball import explain_ball
from numbra.model.matchers.binary import scores_from_errors
from numbra.model.matchers.floodfill import REGIONS, measure
from numbra.model.matchers.histogram import SHIPPED_TABLES
from numbra.model.recognizer import Scores

MATCHERS = ["histogram", "floodfill"]


def crop_of(digit, seed=0):
    return photograph(Subject(BUILT_IN.glyph(str(digit)), digit, 0, harshness=0), np.random.default_rng(seed))


@pytest.mark.parametrize("name", MATCHERS)
def test_all_ten_digits_and_blank_are_told_apart(name):
    crops = np.array([crop_of(digit, seed) for digit in range(10) for seed in range(10)] + [np.zeros((46, 30), "u1")])
    read = Reader(name).recognizer.score(crops).classes.argmax(1)
    assert np.all((read[:-1].reshape(10, 10) == np.arange(10)[:, None]).sum(1) >= 7)
    assert read[-1] == 10


@pytest.mark.parametrize("name", MATCHERS)
def test_balls_and_puzzles_are_read_and_explained(name, reader, shoot, fonts):
    matcher, look = Reader(name), shoot(35, seed=1)
    trace = matcher.trace_ball(*look)
    assert trace.reading.number == 35
    assert len(explain_ball(trace, matcher.recognizer)) > len(explain_ball(trace, reader.recognizer)) + 130
    screen = page_case("screenshot", fonts, np.random.default_rng(0)).picture
    assert matcher.read_sudoku(screen).digits == reader.read_sudoku(screen).digits is not None


def test_margin_of_100_against_247_is_147_percent():
    errors = np.full((1, 12), 900.0)
    errors[0, [3, 8]] = 100, 247
    assert scores_from_errors(errors, np.array([False])).sureness == pytest.approx([1.47])


@pytest.mark.parametrize("nearest", [True, False])
@pytest.mark.parametrize(("margin", "accepted"), [(0.79, False), (0.81, True)])
def test_80_percent_rule_decides_however_many_prints_agree(reader, shoot, margin, accepted, nearest):
    class FixedMargin:
        name, calibration = "fixed", Reader("histogram").recognizer.calibration

        def score(self, crops) -> Scores:
            best = reader.recognizer.score(crops).classes.argmax(1)
            return scores_from_errors(1 + margin * (np.arange(12) != best[:, None]), np.zeros(len(crops), bool))

    assert Reader(FixedMargin(), nearest=nearest).read_ball(*shoot(47, seed=1, tilt=15)).accepted == accepted


def test_fills_find_the_holes_of_8_and_the_bays_of_5():
    large = [{name for name, area in zip(REGIONS, measure(crop_of(d)), strict=False) if area > 20} for d in (8, 5)]
    assert large == [{"upper hole", "lower hole"}, {"lower left", "upper right"}]


def test_nearest_print_alone_cannot_make_up_for_a_lost_digit(shoot):
    look = shoot(47, seed=1, lost=0)
    assert Reader("histogram").read_ball(*look).number == 47
    alone = Reader("histogram:nearest").read_ball(*look)
    assert (alone.number, len(alone.prints)) == (None, 1)


def test_tables_that_do_not_fit_are_refused(tmp_path):
    with np.load(SHIPPED_TABLES) as shipped:
        np.savez(tmp_path / "newer.npz", **{**shipped, "format": 2})
    (tmp_path / "text.npz").write_text("no tables")
    for name, cause in (("newer.npz", "format 2 is newer"), ("text.npz", "not histogram tables")):
        with pytest.raises(ModelError, match=cause):
            Reader(tmp_path / name)
