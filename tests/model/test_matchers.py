from dataclasses import replace

import numpy as np
import pytest

from numbra import ModelError, Reader
from numbra.datasets.crops import Subject, photograph
from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.datasets.sudoku.page import page_case
from numbra.drawing.ball import explain_ball
from numbra.model.matchers.binary import scores_from_errors
from numbra.model.matchers.floodfill import REGIONS, measure
from numbra.model.recognizer import Scores
from numbra.model.weights import SHIPPED_TABLES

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
    assert (
        len(explain_ball(trace))
        > len(explain_ball(replace(trace, method=replace(trace.method, recognizer=reader.recognizer)))) + 130
    )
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


def test_the_print_network_does_not_help_a_matcher_with_the_digits(reader, shoot):
    class OneHigher:
        name, calibration = "wrong", Reader("histogram").recognizer.calibration

        def score(self, crops):
            classes = reader.recognizer.score(crops).classes
            return Scores(np.c_[np.roll(classes[:, :10], 1, 1), classes[:, 10:]], classes.max(1))

    assert Reader(OneHigher()).read_ball(*shoot(34, seed=1)).number == 45


def test_fills_find_the_holes_of_8_and_the_bays_of_5():
    large = [{name for name, area in zip(REGIONS, measure(crop_of(d)), strict=False) if area > 20} for d in (8, 5)]
    assert large == [{"upper hole", "lower hole"}, {"lower left", "upper right"}]


def test_nearest_print_alone_cannot_make_up_for_a_lost_digit(shoot):
    look = shoot(47, seed=1, lost=0)
    assert Reader("histogram").read_ball(*look).number == 47
    alone = Reader("histogram:nearest").read_ball(*look)
    assert (alone.number, len(alone.prints)) == (None, 1)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("format", lambda _: 2, "format 2 is newer"),
        ("format", lambda _: "one", "not whole numbers"),
        ("crop_contract", lambda _: [1, 1], "not whole numbers"),
        ("crop_contract", lambda _: 2, "crop contract 2"),
        ("rows", lambda rows: rows * np.nan, "NaN"),
        ("rows", lambda rows: rows + np.inf, "not shares"),
        ("rows", lambda rows: rows.astype("U3"), "not shares"),
        ("rows", lambda rows: rows.T, "have the shape"),
        ("rows", lambda rows: rows.astype(object), "corrupt"),
        ("labels", lambda labels: labels + 0.5, "labels are not"),
        ("labels", lambda labels: labels + 12, "labels are not"),
        ("labels", lambda labels: labels[:, None], "labels are not"),
        ("labels", lambda labels: labels[:0], "no table"),
    ],
)
def test_tables_that_do_not_fit_are_refused_with_the_cause(tmp_path, name, change, cause):
    with np.load(SHIPPED_TABLES) as shipped:
        np.savez(tmp_path / "own.npz", **{**shipped, name: change(shipped[name])})
    with pytest.raises(ModelError, match=rf"own\.npz: .*{cause}"):
        Reader(tmp_path / "own.npz")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: b"no tables", "not histogram tables"),
        (lambda content: b"", "not histogram tables"),
        (lambda content: content.replace(b"rows.npy", b"cols.npy"), "not histogram tables"),
        (lambda content: content[: len(content) // 2], "cut short or corrupt"),
        (lambda content: content[:400] + bytes(range(256)) + content[656:], "cut short or corrupt"),
        (lambda content: content[:90000] + bytes(100) + content[90100:], "cut short or corrupt"),
    ],
)
def test_a_damaged_file_of_tables_is_refused_with_the_cause(tmp_path, damage, cause):
    (tmp_path / "own.npz").write_bytes(damage(SHIPPED_TABLES.read_bytes()))
    with pytest.raises(ModelError, match=cause):
        Reader(tmp_path / "own.npz")
