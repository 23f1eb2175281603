import json

import cv2
import numpy as np
import pytest

from numbra import check_set
from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import random_pose
from numbra.datasets.ball.make import load_make
from numbra.datasets.ball.stage import Lighting, Placed, Stage
from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.datasets.wear import expose
from numbra.drawing.sheet import GREEN, RED

RADIUS = 50
NUMBERS = [21, 22, 23, 24, 25, 27, 27, 28, 30, 31, 32, 57]
CENTRES = [complex(70 + 102 * column + 51 * (row % 2), 70 + 89 * row) for row in range(3) for column in range(4)]


def tray(make, numbers=NUMBERS):
    """Return balls that touch, in three rows. A number of None is a blank ball."""
    stage, rng = Stage(np.full((340, 520, 3), (0.5, 0.45, 0.4), np.float32)), np.random.default_rng(0)
    for seed, (number, centre) in enumerate(zip(numbers, CENTRES, strict=True)):
        ball = Ball(number or 0, load_make(make), BUILT_IN, seed, legend=None if number else "")
        stage.add(Placed(ball, random_pose(ball, rng, 25), centre, RADIUS), Lighting(1, 0.45, 0.3 - 0.3j))
    return expose(cv2.GaussianBlur(stage.light, (0, 0), 0.5), 0.005, rng)


@pytest.mark.parametrize("make", ["ring-t", "barcode"])
def test_white_balls_that_touch_are_told_apart(reader, make):
    assert [ball.number for ball in reader.read_balls(tray(make))] == NUMBERS


@pytest.mark.parametrize("make", ["bare", "light", "panel"])
def test_every_ball_is_read_in_rows_with_its_centre_and_radius(reader, make):
    balls = reader.read_balls(tray(make))
    assert [ball.number for ball in balls] == NUMBERS
    assert [complex(*ball.centre) for ball in balls] == pytest.approx(CENTRES, abs=RADIUS / 10)
    assert [ball.radius for ball in balls] == pytest.approx([RADIUS] * 12, abs=4)
    assert reader.read_ball(tray(make)).code == "several_balls"


def test_balls_that_hide_one_another_are_each_listed_with_a_circle_that_fits(reader):
    stage, rng = Stage(np.full((300, 420, 3), 0.3, np.float32)), np.random.default_rng(0)
    places = [(complex(60 + 75 * column, 80), 42) for column in range(5)]
    places += [(complex(85 + 125 * column, 185), 68) for column in range(3)]
    for seed, (centre, radius) in enumerate(places):
        ball = Ball(21 + seed, load_make("discs"), BUILT_IN, seed)
        stage.add(Placed(ball, random_pose(ball, rng, 10), centre, radius), Lighting(1, 0.45, 0.3 - 0.3j))
    balls = reader.read_balls(expose(cv2.GaussianBlur(stage.light, (0, 0), 0.5), 0.005, rng))
    assert [complex(*ball.centre) for ball in balls] == pytest.approx([centre for centre, _ in places], abs=6)
    assert [ball.radius for ball in balls] == pytest.approx([radius for _, radius in places], abs=6)
    assert [ball.guess for ball in balls] == list(range(21, 29))


def test_places_are_in_the_pixels_of_a_picture_that_was_shrunk_to_be_read(reader):
    first = reader.read_balls(cv2.resize(tray("bare"), None, fx=8, fy=8))[0]
    assert (*first.centre, first.radius) == pytest.approx((563, 563, 8 * RADIUS), abs=30)


def test_a_picture_with_no_ball_gives_none(reader):
    assert reader.read_balls(np.full((300, 400), 90, np.uint8)) == []


def test_a_set_is_checked_for_missing_doubled_foreign_and_unread_balls(command, reader, tmp_path):
    cv2.imwrite(str(tmp_path / "tray.png"), tray("bare", [None, *NUMBERS[1:]]))
    done = command("ball", "tray.png", "--all", "--numbers", "21-32", "--json", "--overlay", "out.png", cwd=tmp_path)
    *balls, check = map(json.loads, done.stdout.splitlines())
    assert [ball["code"] for ball in balls] == ["no_print", *[None] * 10, "out_of_range"]
    wanted = {"complete": False, "missing": [21, 26, 29], "doubled": [27], "foreign": [57], "unread": 1}
    assert (done.returncode, check) == (1, {"file": "tray.png", **wanted})
    overlay = cv2.imread(str(tmp_path / "out.png"))
    assert all((overlay == colour).all(2).any() for colour in (GREEN, RED))
    text = command("ball", "tray.png", "--all", "--numbers", "21-32", "--explain", "why.png", cwd=tmp_path).stdout
    assert "missing 21,26,29; doubled 27; not in play 57; 1 unread" in text
    assert check_set(reader.read_balls(tray("bare", range(21, 33))), "21-32").complete
