"""Seeded, labelled pictures of balls."""

from dataclasses import replace
from functools import cache

import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import Shot, random_pose, rig_scene
from numbra.datasets.ball.make import Make
from numbra.datasets.ball.stage import Scene
from numbra.datasets.crops import pick
from numbra.datasets.fonts.catalogue import Font, Fonts
from numbra.frontend.arrays import Array
from numbra.numbers import parse_numbers

MANY_PRINTS = 6  # with fewer, a random pose seldom shows one
PRESENTED_DEG = 45
LIGHTEST_EIGHT = 0.38  # the inked share of its box: regular weights pass, light ones do not


@cache
def sturdy_fonts(fonts: Fonts) -> tuple[Font, ...]:
    """Return the fonts that are heavy enough to print on a ball, or all of them if none is."""
    return tuple(font for font in fonts.printed if font.glyph("8").mean() / 255 > LIGHTEST_EIGHT) or fonts.printed


def random_ball(make: Make, fonts: Fonts, wear: float, rng: np.random.Generator, number: int | None = None) -> Ball:
    number = pick(tuple(sorted(parse_numbers(make.numbers))), rng) if number is None else number
    return Ball(number, make, pick(sturdy_fonts(fonts), rng), int(rng.integers(2**31)), wear)


def rig_shot(rng: np.random.Generator, colour: bool = False) -> Shot:
    """Return a shot in a dark rig, with the spread that separate rigs have."""
    radius = rng.uniform(0.36, 0.46)
    x, y = rng.uniform(-1, 1, 2) * (0.49 - radius)
    return Shot(
        colour=colour,
        radius=radius,
        offset=(x, y),
        distance=rng.uniform(6, 14),
        gain=rng.uniform(0.55, 1),
        backdrop=rng.uniform(0.06, 0.18),
        blur=rng.uniform(0.002, 0.005),
        noise=rng.uniform(0.003, 0.015),
    )


def presented_pose(ball: Ball, rng: np.random.Generator) -> Array:
    """Return a random pose. A ball with few prints is held so that one shows."""
    return random_pose(ball, rng, None if ball.make.prints >= MANY_PRINTS else PRESENTED_DEG * np.sqrt(rng.random()))


def plain_case(make: Make, fonts: Fonts, wear: float, rng: np.random.Generator, number: int | None = None) -> Scene:
    """Return a ball in a rig."""
    ball = random_ball(make, fonts, wear, rng, number)
    shot, pose = rig_shot(rng, colour=len(make.ball_colours) > 1), presented_pose(ball, rng)
    return rig_scene(ball, pose, shot, rng)


def harsh_shot(make: Make, rng: np.random.Generator) -> Shot:
    """Return a shot in a rig, with any mix of bad light and bad framing."""
    shot = rig_shot(rng, colour=len(make.ball_colours) > 1 and rng.random() < 0.8)
    if rng.random() < 0.3:
        shot = replace(shot, size_px=int(rng.integers(80, 200)))
    if rng.random() < 0.25:
        shot = replace(shot, gain=pick((0.3, 1.4), rng), backdrop=0.06)
    if rng.random() < 0.3:
        shot = replace(shot, backdrop=rng.uniform(0.2, 0.95), clutter=rng.random() < 0.6)
    if rng.random() < 0.15:
        shot = replace(shot, hidden=rng.uniform(0.1, 0.4))
    elif rng.random() < 0.15:
        shot = replace(shot, offset=(rng.uniform(-0.25, 0.25), rng.uniform(-0.15, 0.15)))
    if rng.random() < 0.15:
        shot = replace(shot, blur=rng.uniform(0.005, 0.01))
    return shot


def harsh_case(make: Make, fonts: Fonts, rng: np.random.Generator) -> Scene:
    """Return a ball with any mix of wear, misprints, bad light and bad framing: the cases where errors hide."""
    ball = random_ball(make, fonts, rng.random() * (rng.random() < 0.7), rng)
    shot = harsh_shot(make, rng)
    damage = rng.random()
    if damage < 0.2 and ball.number > 9:
        ball = replace(ball, lost=int(rng.integers(2)))
    elif damage > 0.9 and make.prints == 12:  # with no second print in view, nothing can tell a misprint
        ball = replace(ball, flipped=True)
    damaged = ball.flipped or ball.lost is not None
    pose = random_pose(ball, rng, rng.uniform(0, 35)) if damaged else presented_pose(ball, rng)
    scene = rig_scene(ball, pose, shot, rng)
    return replace(scene, exposures=scene.exposures[: 1 if rng.random() < 0.25 else 2])


def is_misprint(scene: Scene) -> bool:
    """Return whether the only print within 60° of the camera is a sound print of another number.

    Its mark is then on the wrong side, or it has lost a digit and has no ring or disc to show the gap.
    """
    placed, make = scene.balls[scene.main], scene.ball.make
    if not (scene.ball.flipped or (not make.is_framed and scene.ball.lost is not None)):
        return False
    others = (placed.project(index, np.zeros(1, complex)) for index in range(1, make.prints))
    return not any(scene.shows(0, place)[0] and facing[0] > 0.5 for place, facing in others)
