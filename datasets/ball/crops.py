"""Training crops from whole rendered balls, as the front end really cuts them.

They are slower to make than those of `crops`, but show what a glyph alone does not: the blur near the limb, and the
slivers of a ring, a mark or the next digit.
"""

from collections.abc import Iterator

import numpy as np

from numbra.datasets.ball.cases import plain_case
from numbra.datasets.ball.make import Make, load_makes
from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.ball.stage import Scene
from numbra.datasets.ball.truth import TruePrint, true_prints
from numbra.datasets.crops import pick
from numbra.datasets.fonts.catalogue import Fonts
from numbra.frontend.arrays import Grey
from numbra.frontend.ball.digits import cut_digits, flat_ink
from numbra.frontend.ball.exposures import merge
from numbra.frontend.ball.judgement import Kind
from numbra.frontend.ball.outline import Outline
from numbra.frontend.ball.sphere import Sphere
from numbra.frontend.classes import OTHER
from numbra.numbers import HALF_TURNED

LEGIBLE_TILT_DEG, LEGIBLE_CLARITY = 64, 0.6
MISFIT = 0.03  # the spread of the print network's errors, in digit heights and radians
CUTS = 2  # of each print, each with its own errors
OF_ANY_MAKE = 0.7  # of the scenes, unless a user has named the makes


def ball_crops(makes: tuple[Make, ...], fonts: Fonts, rng: np.random.Generator) -> Iterator[tuple[Grey, int]]:
    """Yield crops with their classes, without end. With no `makes`, the balls are of any make, anywhere."""
    mixture, usual = Mixture(fonts), makes or tuple(load_makes(["all"]).values())
    while True:
        if makes or rng.random() > OF_ANY_MAKE:
            case = plain_case(pick(usual, rng), fonts, max(rng.uniform(-0.5, 1), 0), rng)
        else:
            case = mixture.scene(rng)
        yield from scene_crops(case, rng)


def scene_crops(scene: Scene, rng: np.random.Generator) -> Iterator[tuple[Grey, int]]:
    """Yield the crops of each legible print in a scene, with their classes."""
    frame = merge(list(scene.exposures[: 1 if rng.random() < 0.2 else 2]))
    for index, ball in enumerate(scene.balls):
        sphere = Sphere(frame, Outline(ball.centre.real, ball.centre.imag, ball.radius * rng.normal(1, 0.015)))
        for true in true_prints(scene, index, sphere):
            if true.kind is Kind.NUMBER and true.pose.tilt_deg < LEGIBLE_TILT_DEG:
                for _ in range(CUTS):
                    yield from _cut(sphere, true, rng)


def _cut(sphere: Sphere, true: TruePrint, rng: np.random.Generator) -> Iterator[tuple[Grey, int]]:
    shift, change = rng.normal(0, MISFIT, 4).view(complex).tolist()
    spans = [(left, right) for left, right in (true.spans + rng.normal(0, MISFIT, (len(true.spans), 2))).tolist()]
    crops = cut_digits(flat_ink(sphere, true.pose.moved(shift, change), true.light), spans)
    for crop, digit, clarity in zip(crops, map(int, true.text), true.clarities, strict=True):
        if clarity > LEGIBLE_CLARITY:
            yield crop, digit
            if digit not in HALF_TURNED and rng.random() < 0.3:
                yield np.ascontiguousarray(crop[::-1, ::-1]), OTHER
