"""What hides a digit, and what only looks like a ball, must never give a call."""

import numpy as np
import pytest

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import Shot, random_pose, rig_scene
from numbra.datasets.ball.covers import with_digit_covered
from numbra.datasets.ball.make import load_make
from numbra.datasets.ball.surroundings import backdrop
from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.datasets.wear import expose


def shown(number, make, seed):
    rng = np.random.default_rng([number, seed])
    ball = Ball(number, load_make(make), BUILT_IN, seed)
    return rig_scene(ball, random_pose(ball, rng, 15), Shot(colour=True), rng), rng


@pytest.mark.parametrize("make", ["pool", "lettered", "bare"])
def test_a_fingertip_or_glare_on_one_digit_never_gives_the_other(reader, make):
    codes = []
    for seed, number in enumerate([12, 14, 15, 42, 70, 47] * 5):
        scene, rng = shown(number, make, seed)
        assert reader.read_ball(*scene.exposures).guess == number
        covered = reader.read_ball(*with_digit_covered(scene, rng).exposures)
        assert covered.number in (number, None)
        codes.append(covered.code)
    assert codes.count("half_number") >= 5


def test_the_figures_on_a_card_or_a_sudoku_are_no_balls(reader):
    cards = [expose(backdrop(1, rng), 0.005, rng) for rng in map(np.random.default_rng, range(40))]
    assert [reader.read_ball(card).number for card in cards] == [None] * 40
    assert [ball.number for card in cards for ball in reader.read_balls(card) if ball.accepted] == []
