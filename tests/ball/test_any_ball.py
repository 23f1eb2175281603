"""Makes that the reader is not told of, and prints that it must refuse with their cause."""

import numpy as np
import pytest

from numbra import Reader, UsageError
from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import Shot, photograph, random_pose
from numbra.datasets.ball.field import field_scene
from numbra.datasets.ball.make import Make, load_make
from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.frontend.ball.judgement import LETTER

BARE = {"ring": "none", "prints": 2, "print_radius_deg": 30}
PANEL = {**BARE, "ball_colours": "#2050b0", "disc_colour": "white"}
MAKES = {
    "bare": {**BARE, "mark": "underline", "ball_colours": "gold"},
    "light": {**BARE, "mark": "arc", "ball_colours": "#401070", "ink_colour": "white"},
    "light on a disc": {**BARE, "mark": "underline", "disc_colour": "black", "ink_colour": "white"},
    "dot after": {**BARE, "mark": "dot"},
    "dot below": {**PANEL, "mark": "dot-below"},
    "oval": {**PANEL, "panel": "oval", "mark": "underline", "digit_height": 1.2},
    "rounded, red ink": {**PANEL, "panel": "rounded", "mark": "underline", "ink_colour": "#d02020"},
    "letter below": {**PANEL, "ring": "double", "mark": "none", "letter": "below"},
    "leading zero": {**BARE, "mark": "underline", "leading_zero": True},
    "notched": {**PANEL, "ring": "notched", "mark": "arc", "print_radius_deg": 22},
    "italic": {**PANEL, "mark": "underline", "slant": 0.2},
}
COLOUR = Shot(colour=True)


def a_47_among_neighbours(name, seed):
    ball, *others = (Ball(number, load_make(name), BUILT_IN, seed + number) for number in (47, 23, 35))
    return field_scene(ball, others, np.random.default_rng(seed)).exposures


@pytest.mark.parametrize("name", MAKES)
def test_a_make_is_read_with_no_option_for_it(reader, shoot, name):
    make, numbers = Make.model_validate(MAKES[name]), [6, 9, 6, 9, 3, 27, 41, 60, 68, 75]
    unsettled = 4 if make.letter else 0  # only the shape of a small B tells 6 from 9, and below it that is rare
    read = [reader.read_ball(*shoot(number, make, seed, shot=COLOUR)).number for seed, number in enumerate(numbers)]
    assert all(got in (number, None) for number, got in zip(numbers, read, strict=True))
    assert read[unsettled:].count(None) <= 2


def test_the_way_that_a_b_faces_tells_a_6_from_a_9(reader, shoot):
    outcomes = [(6 + seed % 2 * 3, seed) for seed in range(20)]
    read = [(number, reader.read_ball(*shoot(number, "lettered", seed)).number) for number, seed in outcomes]
    assert all(got in (number, None) for number, got in read)
    assert sum(got == number for number, got in read) >= 6


@pytest.mark.parametrize("letter", ["above", "below"])
def test_a_lettered_09_and_60_are_not_taken_for_each_other(reader, shoot, letter):
    make = load_make("lettered").model_copy(update={"leading_zero": True, "letter": letter})
    for number in (6, 9, 60):
        readings = [reader.read_ball(*shoot(number, make, seed, 35)) for seed in range(12)]
        assert {reading.number for reading in readings} <= {number, None}
        assert sum(reading.guess == number for reading in readings) >= 10


def test_a_clear_g_60_is_read_in_a_75_ball_game(shoot):
    reader = Reader(numbers="1-75")
    readings = [reader.read_ball(*shoot(60, "lettered", seed)) for seed in range(12)]
    assert [reading.guess for reading in readings] == [60] * 12
    assert sum(reading.accepted for reading in readings) >= 11


def test_a_speck_beside_an_unmarked_number_is_not_taken_for_a_dot(reader, shoot):
    make = Make.model_validate({**BARE, "mark": "none"})
    for number in (60, 80, 90):
        read = [reader.read_ball(*shoot(number, make, seed, specked=True)).number for seed in range(40)]
        assert set(read) <= {number, None}
        assert read.count(number) >= 18


@pytest.mark.parametrize("name", ["bare", "barcode", "discs", "panel", "ring-underline"])
def test_the_ball_that_stands_out_from_its_neighbours_is_read(reader, name):
    read = [reader.read_ball(*a_47_among_neighbours(name, seed)).number for seed in range(20)]
    assert set(read) <= {47, None}
    assert read.count(47) >= 10


@pytest.mark.parametrize("make", ["ring-t", "discs", "lettered", "bare", "light"])
def test_a_mirror_image_is_refused_as_one(reader, shoot, make):
    looks = [shoot(number, make, seed) for seed, number in enumerate((2, 5, 25, 47, 52, 69))]
    assert {reader.read_ball(*(frame[:, ::-1] for frame in look)).code for look in looks} == {"mirrored"}


@pytest.mark.parametrize("make", ["ring-underline", "discs", "bare"])
@pytest.mark.parametrize(("legends", "code"), [(("101", "187", "245"), "three_digits"), (("B", "RX", "EE"), "letters")])
def test_what_is_no_number_in_play_is_refused_as_what_it_is(reader, make, legends, code):
    for seed, legend in enumerate(legends):
        ball, rng = Ball(1, load_make(make), BUILT_IN, seed, legend=legend), np.random.default_rng(seed)
        assert reader.read_ball(*photograph(ball, random_pose(ball, rng, 20), COLOUR, rng)).code == code


def test_a_lone_print_that_lost_a_digit_is_half_a_number(reader, shoot):
    assert {reader.read_ball(*shoot(47, "lettered", seed, lost=seed % 2)).code for seed in range(4)} == {"half_number"}


@pytest.mark.parametrize(("make", "numbers"), [("ring-t", (20, 21)), ("discs", (57, 88)), ("lettered", (17, 67))])
def test_two_exposures_of_different_balls_in_one_pose_are_refused(reader, make, numbers):
    balls = [Ball(number, load_make(make), BUILT_IN, seed=3) for number in numbers]
    pose = random_pose(balls[0], np.random.default_rng(0), 20)
    one, other = (photograph(ball, pose, COLOUR, np.random.default_rng(0)) for ball in balls)
    assert (reader.read_ball(*one).number, reader.read_ball(one[0], other[1]).code) == (numbers[0], "different_balls")


def test_two_exposures_in_different_colours_are_of_different_balls(reader, shoot):
    first, second = shoot(47, "discs")
    assert reader.read_ball(first, np.ascontiguousarray(second[..., ::-1])).code == "different_balls"


def test_in_a_75_ball_game_the_letter_is_evidence_for_the_number(shoot):
    in_75, in_90 = Reader(numbers="1-75"), Reader()
    trace = in_75.trace_ball(*shoot(47, "lettered"))
    assert (trace.reading.number, trace.view.verdict.features["wrong letter"]) == (47, pytest.approx(0, abs=0.1))
    for seen in trace.view.prints:
        seen.judged.classes[:, LETTER] = [1, 0, 0, 0, 0, 0]  # as if the G were a B
    assert trace.view.decide(trace.method).reading.code == "unsure"
    assert trace.view.decide(in_90.trace_ball(*shoot(47)).method).reading.number == 47


def test_the_threshold_moves_the_bar(reader, shoot):
    look = shoot(47, "lettered")
    confidence = reader.read_ball(*look).confidence
    below, above = (Reader(threshold=bar).read_ball(*look) for bar in (confidence - 1e-9, (1 + confidence) / 2))
    assert (below.number, above.code, above.guess) == (47, "unsure", 47)
    with pytest.raises(UsageError, match="from 0 to 1"):
        Reader(threshold=99)
