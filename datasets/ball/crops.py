"""Training crops from whole rendered balls, as the front end really cuts them.

They are slower to make than those of `crops`, but show what a glyph alone does not: the blur near the limb, and the
slivers of a ring, a mark or the next digit.
"""

from collections.abc import Iterator

import numpy as np

from numbra.datasets.ball.cases import plain_case
from numbra.datasets.ball.make import Make
from numbra.datasets.ball.truth import true_prints
from numbra.datasets.crops import pick
from numbra.datasets.fonts.catalogue import Fonts
from numbra.frontend.arrays import Grey
from numbra.frontend.ball.digits import cut_digits, flat_ink
from numbra.frontend.ball.judgement import Kind
from numbra.frontend.ball.outline import Outline
from numbra.frontend.ball.scene import BallScene
from numbra.frontend.classes import OTHER
from numbra.numbers import HALF_TURNED

LEGIBLE_TILT_DEG = 64
MISFIT = 0.025  # the spread of the print network's errors, in digit heights and radians


def ball_crops(makes: tuple[Make, ...], fonts: Fonts, rng: np.random.Generator) -> Iterator[tuple[Grey, int]]:
    """Yield crops with their classes, without end."""
    while True:
        case = plain_case(pick(makes, rng), fonts, max(rng.uniform(-0.5, 1), 0), rng)
        ball, scene = case.balls[0], BallScene(case.exposures[: 1 if rng.random() < 0.2 else 2])
        sphere = scene.unwarp(Outline(ball.centre.real, ball.centre.imag, ball.radius * rng.normal(1, 0.015)))
        for true in true_prints(case, 0, sphere):
            if true.kind is not Kind.NUMBER or true.pose.tilt_deg > LEGIBLE_TILT_DEG:
                continue
            shift, change = rng.normal(0, MISFIT, 4).view(complex).tolist()
            crops = cut_digits(flat_ink(sphere, true.pose.moved(shift, change), true.light), true.spans)
            for crop, digit in zip(crops, map(int, true.text), strict=True):
                yield crop, digit
                if digit not in HALF_TURNED and rng.random() < 0.5:
                    yield np.ascontiguousarray(crop[::-1, ::-1]), OTHER
