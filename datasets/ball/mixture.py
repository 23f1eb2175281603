"""The mix of scenes on which the print network is trained and a model's confidence is fitted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import random_pose, rig_scene
from numbra.datasets.ball.cases import harsh_shot, presented_pose, sturdy_fonts
from numbra.datasets.ball.covers import with_cover_nearby, with_digit_covered
from numbra.datasets.ball.crowds import crowd_scene
from numbra.datasets.ball.field import field_scene
from numbra.datasets.ball.make import Make, load_makes
from numbra.datasets.ball.stage import Scene
from numbra.datasets.ball.variety import USUALLY_SPECKED, any_ball, random_make, subtle_make
from numbra.datasets.crops import pick
from numbra.datasets.fonts.catalogue import Fonts
from numbra.numbers import parse_numbers

IN_A_RIG = 0.3
SUBTLE_SHARE = 0.12
SPECKED_SHARE = 0.35  # of the balls whose digits read both ways up
NO_BALL_SHARE = 0.07
PAIR_COVERED_SHARE, OTHER_COVERED_SHARE, COVER_NEARBY_SHARE = 0.26, 0.05, 0.06
OWN_SHARE = 0.6  # of the scenes show the user's makes, where there are any


class Mixture:
    """Scenes of random makes and the built-in ones, in a rig or in the field. `own` makes are shown more than those."""

    def __init__(self, fonts: Fonts, own: Sequence[Make] = ()) -> None:
        self._fonts = 3 * sturdy_fonts(fonts) + fonts.printed  # light weights are rare on balls
        self._own, self._built_in = tuple(own), tuple(load_makes(["all"]).values())
        self._ringed = tuple(make for make in self._built_in if make.prints == 12)

    def scene(self, rng: np.random.Generator) -> Scene:
        """Return a scene to train on. What is hard to learn is far commoner in these than in front of a camera."""
        scene = self._uncovered(SUBTLE_SHARE, SPECKED_SHARE, rng)
        if not scene.balls:
            return scene
        if rng.random() < (PAIR_COVERED_SHARE if len(scene.ball.text) == 2 else OTHER_COVERED_SHARE):
            return with_digit_covered(scene, rng)
        return with_cover_nearby(scene, rng) if rng.random() < COVER_NEARBY_SHARE else scene

    def ordinary(self, rng: np.random.Generator) -> Scene:
        """Return a scene with no aimed cover, and with no stress on subtle makes or on specks."""
        return self._uncovered(0, USUALLY_SPECKED, rng)

    def _uncovered(self, subtle_share: float, specked_share: float, rng: np.random.Generator) -> Scene:
        in_a_rig, chance = rng.random() < IN_A_RIG, rng.random()
        make = (
            pick(self._ringed if chance < 0.4 else self._built_in, rng) if chance < 0.6 * in_a_rig else random_make(rng)
        )
        if self._own and rng.random() < OWN_SHARE:
            make = pick(self._own, rng)
        elif chance > 1 - subtle_share:
            make = subtle_make(rng)
        ball = self._ball(make, rng, specked_share) if rng.random() > NO_BALL_SHARE else None
        if not in_a_rig:
            count = pick((0, 0, 0, 1, 2, 3, 5), rng) if ball else 0
            return field_scene(ball, [self._ball(_recoloured(make, rng), rng) for _ in range(count)], rng)
        pose = np.eye(3)
        if ball:
            ball = replace(ball, wear=rng.random() * (rng.random() < 0.6))
            pose = random_pose(ball, rng, rng.uniform(0, 35)) if ball.lost is not None else presented_pose(ball, rng)
        scene = rig_scene(ball, pose, replace(harsh_shot(make, rng), vignette=0.6 * rng.random() ** 3), rng)
        return replace(scene, exposures=scene.exposures[: 1 if rng.random() < 0.25 else 2])

    def crowd(self, rng: np.random.Generator) -> Scene:
        make = pick(self._own, rng) if self._own and rng.random() < OWN_SHARE else random_make(rng)
        hues = [random_make(rng).ball_colours for _ in range(4)] if rng.random() < 0.6 else [make.ball_colours] * 4
        makes = [make.model_copy(update={"ball_colours": colours}) for colours in hues]
        return crowd_scene([replace(self._ball(each, rng), wear=0) for each in makes], rng)

    def _ball(self, make: Make, rng: np.random.Generator, specked_share: float = USUALLY_SPECKED) -> Ball:
        return any_ball(make, self._fonts, tuple(sorted(parse_numbers(make.numbers))), specked_share, rng)


def _recoloured(make: Make, rng: np.random.Generator) -> Make:
    """Return a neighbour's make: often the same, and otherwise the same in another hue."""
    own = make.ball_colours[0]
    if rng.random() < 0.4 or len(own) != 7 or own[0] != "#":
        return make
    return make.model_copy(update={"ball_colours": ("#" + "".join(rng.permutation([own[1:3], own[3:5], own[5:]])),)})
