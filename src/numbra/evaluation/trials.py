"""Read rendered balls whose truth is known, for a calibration or a measurement."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from numbra.ball.decision import Verdict
from numbra.ball.method import Method
from numbra.ball.pipeline import BallTrace, trace_ball
from numbra.datasets.ball.cases import harsh_case, is_misprint
from numbra.datasets.ball.make import Make, load_makes
from numbra.datasets.ball.mixture import Mixture
from numbra.datasets.ball.stage import Scene
from numbra.datasets.fonts.catalogue import Fonts
from numbra.datasets.labels import Case
from numbra.results import BallReading

MIRRORED_SHARE = 0.1


@dataclass(frozen=True)
class Trial:
    """One ball's reading, with its features. `truth` is the number that it may be called as, if any."""

    reading: BallReading
    verdict: Verdict | None
    truth: int | None
    mirrored: bool = False

    @classmethod
    def from_trace(cls, trace: BallTrace, truth: int | None) -> "Trial":
        return cls(trace.reading, trace.view.verdict if trace.view else None, truth)

    @property
    def wrong(self) -> bool:
        return self.reading.accepted and self.reading.number != self.truth


def try_scene(method: Method, scene: Scene) -> Trial:
    """Read a scene, whose truth is that of the ball that the reader settles on."""
    trace = trace_ball(list(scene.exposures), method)
    return Trial.from_trace(trace, _truth(scene, trace))


def try_case(method: Method, case: Case) -> Trial:
    return Trial.from_trace(trace_ball(list(case.paths), method), int(case.label) if case.label else None)


def _truth(scene: Scene, trace: BallTrace) -> int | None:
    if not scene.balls:
        return None
    centre = trace.view.outline.centre if trace.view else scene.balls[scene.main].centre
    ball = min(scene.balls, key=lambda placed: abs(placed.centre - centre)).ball
    return ball.number if ball.legend is None else None


def harsh_scene(fonts: Fonts, seed: int, index: int) -> Scene:
    """Return a harsh ball in a rig, of each built-in make in turn."""
    makes = _built_in()
    return harsh_case(makes[index % len(makes)], fonts, np.random.default_rng([seed, index]))


@cache
def _built_in() -> tuple[Make, ...]:
    return tuple(load_makes(["all"]).values())


def run_trial(method: Method, mixture: Mixture, fonts: Fonts, seed: int, index: int) -> Trial:
    """Read a harsh ball or a scene of any kind, in turn. Some are mirrored, or have no number."""
    rng = np.random.default_rng([seed, index])
    scene = mixture.ordinary(rng) if index % 2 else harsh_scene(fonts, seed + 1, index // 2)
    while scene.balls and is_misprint(scene):
        scene = mixture.ordinary(rng)
    tells = bool(scene.balls) and not set(scene.ball.text) <= set("018")  # a mirror leaves those digits as they are
    if tells and rng.random() < MIRRORED_SHARE:
        return replace(try_scene(method, _in_a_mirror(scene)), mirrored=True)
    return try_scene(method, scene)


def _in_a_mirror(scene: Scene) -> Scene:
    """Return the exposures mirrored, and the balls' centres with them."""
    right = scene.owners.shape[1] - 1
    balls = tuple(replace(placed, centre=right - placed.centre.conjugate()) for placed in scene.balls)
    return replace(scene, exposures=tuple(frame[:, ::-1].copy() for frame in scene.exposures), balls=balls)
