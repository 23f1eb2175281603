"""Many balls in one picture: on a tray or in a heap from above, or on a table from low down."""

import cmath
from dataclasses import replace

import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import random_pose
from numbra.datasets.ball.stage import Placed, Scene, Stage
from numbra.datasets.ball.surroundings import SIDE_PX, backdrop, cast_shadow, develop, random_lighting
from numbra.datasets.crops import pick
from numbra.datasets.wear import blur
from numbra.frontend.arrays import Array

MOST_BALLS = 40
TABLE_SHARE = 0.2
MIDDLE = SIDE_PX * (0.5 + 0.5j)

Places = list[tuple[complex, float]]  # each ball's centre and radius, the furthest first


def crowd_scene(balls: list[Ball], rng: np.random.Generator) -> Scene:
    """Return many balls, each one of these in a pose of its own. The furthest may be dim, or out of focus."""
    stage = Stage(backdrop(TABLE_SHARE, rng) * np.float32(pick((1, 1, 0.15), rng)))
    lighting = random_lighting(rng)
    lighting = replace(lighting, ambient=lighting.ambient * pick((1, rng.random()), rng))
    places = (_from_above(rng) if rng.random() < 0.55 else _from_low_down(rng))[-MOST_BALLS:]
    shadow = rng.uniform(0.2, 0.95) * (rng.random() < 0.6)
    gains = lighting.gain * np.linspace(pick((1, rng.uniform(0.3, 1)), rng), 1, len(places))
    first_in_focus = rng.integers(len(places) + 1) if rng.random() < 0.5 else 0
    for index, (centre, radius) in enumerate(places):
        if index == first_in_focus:
            stage.light = blur(stage.light, radius * rng.uniform(0.01, 0.06))
        if shadow:
            cast_shadow(stage.light, centre - 0.45 * radius * lighting.lamp, radius, shadow)
        ball = pick(tuple(balls), rng)
        placed = Placed(ball, random_pose(ball, rng, 90 * rng.random()), centre, radius)
        stage.add(placed, replace(lighting, gain=gains[index]))
    return stage.scene([develop(stage.light, rng)])


def _lattice(stagger: float, scatter: float, rng: np.random.Generator) -> Array:
    """Return points about 1 apart, in rows that may be turned."""
    lines = np.arange(-8, 9)
    points = (lines + lines[:, None] * complex(stagger, 0.87 if stagger else 1)).ravel() + complex(*rng.random(2))
    turn = cmath.rect(1, rng.uniform(0, 2 * np.pi) * (rng.random() < 0.5))
    return np.asarray(points * turn + scatter * rng.standard_normal(2 * len(points)).view(complex))


def _from_above(rng: np.random.Generator) -> Places:
    is_close = rng.random() < 0.5
    radius = SIDE_PX * (rng.uniform(0.17, 0.42) if is_close else rng.uniform(0.065, 0.17))
    is_heap = rng.random() < (0.9 if is_close else 0.55)
    pitch = 2 * radius * (rng.uniform(0.65, 1) if is_heap else rng.uniform(1, 1.3))
    centres = pitch * _lattice(pick((0, 0.5, 0.5), rng), 0.15 if is_heap else 0.01, rng)
    reach = SIDE_PX * rng.uniform(0.3, 0.7) + radius * is_close
    inside = np.maximum(np.abs(centres.real), np.abs(centres.imag)) < reach
    filled = rng.random(len(centres)) < rng.uniform(0.35, 1.2) + 0.5 * is_close
    return [(MIDDLE + centre, radius * rng.uniform(0.93, 1.07)) for centre in rng.permutation(centres[inside & filled])]


def _from_low_down(rng: np.random.Generator) -> Places:
    """The table's points are in ball radii: x across the picture, and y away from the camera."""
    table = rng.uniform(2, 2.6) * _lattice(0.5, pick((0.01, 0.08), rng), rng)
    table = table[(rng.random(len(table)) < rng.uniform(0.4, 1.3)) & (table.imag > rng.uniform(-6, -1))]
    table = table[(table.imag < rng.uniform(2, 14)) & (np.abs(table.real) < rng.uniform(3, 14))]
    elevation, distance = np.radians(rng.uniform(5, 50)), rng.uniform(6, 25)
    depths = distance + table.imag * np.cos(elevation)
    radii = SIDE_PX * 0.09 * 3.5 ** rng.random() * distance / np.maximum(depths, 3)
    centres = MIDDLE + radii * (table.real - 1j * table.imag * np.sin(elevation))
    from_middle = np.maximum(np.abs((centres - MIDDLE).real), np.abs((centres - MIDDLE).imag))
    in_view = (depths > 3) & (from_middle < SIDE_PX / 2 + 0.8 * radii)
    return [(centres[at], radii[at]) for at in np.argsort(-depths).tolist() if in_view[at]]
