from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest

from numbra import ImageError, Reader
from numbra.ball.decision import decide
from numbra.ball.pipeline import trace_ball
from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import Shot, photograph
from numbra.datasets.ball.cases import harsh_case, is_misprint, plain_case
from numbra.datasets.ball.make import load_make, make_names
from numbra.datasets.fonts.catalogue import BUILT_IN, Font, Fonts
from numbra.frontend.ball.judgement import MARK, Mark
from numbra.numbers import parse_numbers

UNMARKED = load_make("discs").model_copy(update={"mark": "none"})


def decided(trace, prints):
    return decide(prints, trace.view.outline, trace.method.rules).reading


@pytest.mark.parametrize("name", make_names())
def test_every_number_at_a_random_pose_is_right_or_refused(name, fonts):
    make = load_make(name)
    numbers = range(100) if name.startswith("ring") else sorted(parse_numbers(make.numbers))
    reader = Reader(numbers=numbers)
    cases = [plain_case(make, fonts, 0.1, np.random.default_rng([1, number]), number) for number in numbers]
    read = [reader.read_ball(*case.exposures).number for case in cases]
    assert [(number, got) for number, got in zip(numbers, read, strict=True) if got not in (number, None)] == []
    assert read.count(None) <= (0.03 if name.startswith("ring") else 0.15) * len(read)


def test_harsh_balls_are_never_called_wrong(reader, fonts):
    makes = [load_make(name) for name in make_names()]
    cases = [harsh_case(makes[seed % len(makes)], fonts, np.random.default_rng([2, seed])) for seed in range(240)]
    read = [(case.ball.number, reader.read_ball(*case.exposures).number) for case in cases if not is_misprint(case)]
    assert [pair for pair in read if pair[1] not in (pair[0], None)] == []
    assert sum(number == got for number, got in read) > 140


@pytest.mark.parametrize("lost", [0, 1])
def test_lost_digit_is_never_read_as_the_other_digit(reader, shoot, lost):
    numbers = range(10, 91, 4)
    read = [reader.read_ball(*shoot(number, seed=number, lost=lost)).number for number in numbers]
    assert all(got in (number, None) for number, got in zip(numbers, read, strict=True))
    assert read.count(None) <= 3


@pytest.mark.parametrize("number", [12, 17, 37, 41, 71])
@pytest.mark.parametrize("lost", [0, 1])
def test_only_print_with_a_lost_digit_is_refused(reader, shoot, number, lost):
    assert not any(reader.read_ball(*shoot(number, "lettered", seed, lost=lost)).accepted for seed in range(3))
    assert number in [reader.read_ball(*shoot(number, "lettered", seed)).number for seed in range(3)]


@pytest.mark.parametrize("number", [12, 13, 14, 15])
def test_pool_ball_that_lost_its_narrow_one_is_refused_at_any_lean(reader, shoot, number):
    assert not any(reader.read_ball(*shoot(number, "pool", seed, lost=0)).accepted for seed in range(1, 6))
    assert sum(reader.read_ball(*shoot(number, "pool", seed)).number == number for seed in range(1, 6)) >= 4


@pytest.fixture(scope="module")
def shadowed(reader, shoot):
    frame = np.minimum(*shoot(47, shot=Shot(backdrop=0.25, radius=0.35)))
    distance = np.hypot(*np.mgrid[:220, :220] - 110)
    frame[(distance > 78) & (distance < 92)] -= 14
    return reader.read_ball(frame)


def test_a_ball_in_a_ring_of_shadow_is_read(shadowed):
    assert shadowed.number == 47


@pytest.mark.xfail(strict=True, reason="the shipped print network puts the edge 7% too far out")
def test_shadow_on_the_backdrop_is_no_part_of_the_outline(shadowed):
    assert shadowed.radius == pytest.approx(77, abs=3)


@pytest.mark.parametrize("make", ["ring-t", "ring-underline"])
@pytest.mark.parametrize("number", [6, 9, 18, 19, 60, 68, 89])
def test_one_mark_on_the_wrong_side_gives_no_wrong_number(reader, shoot, number, make):
    read = {reader.read_ball(*shoot(number, make, seed, 7 * seed, flipped=True)).number for seed in range(5)}
    assert read <= {number, None}
    assert reader.read_ball(*shoot(number, make, 1, 7)).number == number


@pytest.mark.parametrize(("number", "make", "seed"), [(6, "ring-t", 40), (68, "ring-t", 5), (9, "ring-underline", 30)])
def test_smear_on_a_far_print_does_not_second_a_misplaced_mark(reader, shoot, number, make, seed):
    assert reader.read_ball(*shoot(number, make, seed, tilt=0, flipped=True)).number in (number, None)
    assert reader.read_ball(*shoot(number, make, seed, tilt=0)).number == number


def test_faint_signs_on_several_prints_do_not_settle_the_way_up(reader, shoot):
    trace = reader.trace_ball(*shoot(68, seed=1))

    def faded(seen, share):
        classes = seen.judged.classes.copy()
        classes[:, MARK] = share * classes[:, MARK] + (1 - share) * np.eye(3)[Mark.NONE]
        return replace(seen, judged=replace(seen.judged, classes=classes))

    clear, faint = (decided(trace, [faded(seen, share) for seen in trace.view.prints]) for share in (1, 0.4))
    assert (clear.number, faint.code) == (68, "ambiguous")


@pytest.mark.parametrize(("number", "seed"), [(10, 15), (10, 21), (10, 52), (60, 79), (86, 11), (90, 79)])
def test_close_digits_that_blur_has_joined_are_parted(reader, shoot, number, seed):
    assert reader.read_ball(*shoot(number, seed=seed, shot=Shot(blur=0.005, radius=0.36))).number == number


class LongFlagged(Font):
    def glyph(self, text):
        glyph = cv2.dilate(np.pad(super().glyph(text), 4), np.ones((9, 9), np.uint8))
        if text == "1":
            glyph = np.zeros((len(glyph), 44), np.uint8)
            glyph[:, 23:] = glyph[:19] = 255
        return glyph


@pytest.fixture(scope="module")
def long_flags(reader):
    """Each number with a heavy, long-flagged 1, and what it is read as."""
    fonts, numbers = Fonts((LongFlagged("flagged"),)), [*range(10, 20), *range(21, 91, 10)] * 2
    cases = [plain_case(load_make("ring-t"), fonts, 0.3, np.random.default_rng(at), n) for at, n in enumerate(numbers)]
    return [(case.ball.number, reader.read_ball(*case.exposures).number) for case in cases]


def test_heavy_one_with_a_long_flag_is_no_seven(long_flags):
    assert all(got in (number, None) for number, got in long_flags)
    assert any(got for _, got in long_flags)


def test_heavy_one_with_a_long_flag_is_seldom_refused(long_flags):
    assert sum(got is None for _, got in long_flags) <= 3


def every_print(reader, look):
    return trace_ball(list(look), replace(reader.trace_ball(*look).method, exhaustive=True))


def test_two_prints_that_agree_settle_a_ball_and_a_damaged_one_says_nothing(reader, shoot):
    whole, damaged = reader.read_ball(*shoot(47, seed=1)), every_print(reader, shoot(47, seed=1, lost=0)).reading
    assert (whole.number, [seen.text for seen in whole.prints]) == (47, ["47", "47"])
    assert (damaged.number, damaged.prints[0].text) == (47, "?")
    assert len(damaged.prints) > 2


def test_halves_of_a_number_from_different_prints_are_not_joined(reader, shoot):
    whole = reader.trace_ball(*shoot(65, seed=1))
    tens, units = (every_print(reader, shoot(n, seed=1, lost=lost)).view.prints[0] for n, lost in ((65, 1), (29, 0)))
    assert decided(whole, [tens, units]).code == "half_number"
    assert decided(whole, [tens, whole.view.prints[0]]).number == 65


def test_prints_that_disagree_are_refused(reader):
    balls = [Ball(number, load_make("ring-t"), BUILT_IN) for number in (47, 52)]
    out = balls[0].frames[:, 2]
    neighbour = out[np.argsort(out @ out[0])[-2]]
    right, towards = (axis / np.linalg.norm(axis) for axis in (neighbour - out[0], neighbour + out[0]))
    pose = np.stack([right, np.cross(towards, right), towards])
    left_half, right_half = (np.minimum(*photograph(ball, pose, Shot(), np.random.default_rng(0))) for ball in balls)
    assert (reader.read_ball(left_half).number, reader.read_ball(right_half).number) == (47, 52)
    reading = reader.read_ball(np.hstack([left_half[:, :110], right_half[:, 110:]]))
    assert (reading.number, reading.code) == (None, "disagreement")
    assert {"47", "52"} <= {seen.text for seen in reading.prints}


@pytest.mark.parametrize(("number", "both"), [(6, (6, 9)), (9, (6, 9)), (68, (68, 89)), (81, (18, 81))])
def test_unmarked_number_that_reads_both_ways_is_refused_and_both_are_named(reader, shoot, number, both):
    reading = reader.read_ball(*shoot(number, UNMARKED.model_copy(update={"plain_one": True})))
    assert (reading.number, reading.code, reading.alternatives) == (None, "ambiguous", both)
    assert f"{both[0]} or {both[1]}" in reading.reason


@pytest.mark.parametrize(("number", "numbers"), [(68, "1-75"), (16, "1-90"), (10, "1-90"), (66, "1-90")])
def test_range_rules_out_a_turned_reading(shoot, number, numbers):
    assert Reader(numbers=numbers).read_ball(*shoot(number, UNMARKED, seed=1)).number == number


@pytest.mark.parametrize("number", [85, 89, 81])
def test_range_never_bends_a_clear_number(shoot, number):
    reading = Reader(numbers="1-75").read_ball(*shoot(number))
    assert (reading.number, reading.guess, reading.code) == (None, number, "out_of_range")


@pytest.mark.parametrize(
    "shot",
    [
        Shot(size_px=80),
        Shot(size_px=4000),
        Shot(gain=0.25, backdrop=0.04),
        Shot(gain=1.5),
        Shot(radius=0.2, offset=(0.25, -0.2), size_px=500),
        Shot(offset=(0.22, 0)),
        Shot(backdrop=0.95),
        Shot(backdrop=0.5, clutter=True, colour=True),
        Shot(hidden=0.25),
    ],
    ids=["tiny", "huge", "dim", "overexposed", "small", "cut-off", "light", "clutter", "hidden"],
)
def test_poor_shots_are_read(reader, shoot, shot):
    assert reader.read_ball(*shoot(47, shot=shot)).number == 47


@pytest.mark.parametrize(("ball_px", "frame"), [(100, (480, 640)), (220, (720, 1280)), (300, (3000, 4000))])
def test_small_ball_on_a_plain_backdrop_is_found(reader, shoot, ball_px, frame):
    picture = np.full(frame, 30, np.uint8)
    picture[100 : 100 + ball_px, 300 : 300 + ball_px] = np.minimum(*shoot(47, seed=1, shot=Shot(size_px=ball_px)))
    assert reader.read_ball(picture).number == 47


def test_one_exposure_with_its_glare_is_read(reader, shoot):
    assert reader.read_ball(shoot(52)[0]).number == 52


def test_rings_that_touch_and_match_the_backdrop_do_not_hide_the_ball(reader, shoot):
    make = load_make("ring-t").model_copy(update={"print_radius_deg": (29, 29)})
    assert {reader.read_ball(*shoot(47, make, seed, shot=Shot(backdrop=0.06))).number for seed in range(6)} == {47}


def test_empty_pocket_blank_ball_and_darkness_have_their_own_codes(reader, shoot):
    empty = photograph(None, np.eye(3), Shot(), np.random.default_rng(0))
    blank = load_make("ring-t").model_copy(update={"ink_colour": "ball", "ring": "none"})
    assert reader.read_ball(*empty).code == "no_ball"
    assert reader.read_ball(*shoot(5, blank)).code == "no_print"
    assert reader.read_ball(np.zeros((220, 220), np.uint8)).code == "dark_frame"
    assert reader.read_ball(shoot(5)[0], empty[0] // 8).code == "dark_frame"


def test_half_hidden_ball_is_never_an_empty_pocket(reader, shoot):
    for seed in range(6):
        frame = np.minimum(*shoot(47, seed=seed))
        assert reader.read_ball(frame).number == 47
        frame[:, 95:] = frame[0, 0]
        assert reader.read_ball(frame).code != "no_ball"


def test_ball_that_moved_between_exposures_is_refused(reader, shoot):
    first, second = shoot(47)
    assert reader.read_ball(first, second).number == 47
    assert reader.read_ball(first, np.roll(second, 5, axis=1)).code == "moved"
    assert reader.read_ball(first, shoot(47, tilt=30)[1]).code == "moved"


def test_exposures_of_different_sizes_are_an_error(reader, shoot):
    first, second = shoot(47)
    with pytest.raises(ImageError, match=r"220×220 and .* 200×220"):
        reader.read_ball(first, second[:, :200])


def test_of_several_balls_the_most_complete_is_read_or_none(reader, shoot):
    one, other = np.minimum(*shoot(47)), np.minimum(*shoot(52))
    assert reader.read_ball(np.hstack([one, other[:, :100]])).number == 47
    assert reader.read_ball(np.hstack([one, other])).code == "several_balls"


def test_a_reader_can_be_shared_between_threads(reader, shoot):
    looks = [shoot(number) for number in range(20, 36)]
    alone = [reader.read_ball(*look) for look in looks]
    assert [reading.number for reading in alone] == list(range(20, 36))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda look: reader.read_ball(*look), looks)) == alone
