"""Balls as people photograph them: among others, on anything, under broad glare, in soft focus, through JPEG."""

import cmath
from dataclasses import replace

import cv2
import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import random_pose
from numbra.datasets.ball.covers import SKINS
from numbra.datasets.ball.stage import Placed, Scene, Stage
from numbra.datasets.ball.surroundings import SIDE_PX, any_colour, backdrop, cast_shadow, develop, random_lighting
from numbra.datasets.crops import pick

TABLE_SHARE, TABLE_SHARE_WITH_NO_BALL = 0.1, 0.5
SHOWN_DEG = 62  # the most by which the first print of a ball with few is turned from the camera


def field_scene(ball: Ball | None, neighbours: list[Ball], rng: np.random.Generator) -> Scene:
    """Return one exposure of a ball that stands out, with its neighbours touching it, behind it or in front."""
    stage, lighting = Stage(backdrop(TABLE_SHARE if ball else TABLE_SHARE_WITH_NO_BALL, rng)), random_lighting(rng)
    if len(neighbours) > 1 and rng.random() < 0.5:  # the depths of a heap
        stage.light *= np.float32(0.3 * rng.random())
    radius = SIDE_PX * (rng.uniform(0.33, 0.53) if rng.random() < 0.7 else rng.uniform(0.2, 0.36))
    slack = max(0.5 * SIDE_PX - radius, 0) * (0.5 if neighbours else 1) + 0.03 * SIDE_PX
    centre, distance = complex(*(SIDE_PX / 2 + rng.uniform(-slack, slack, 2))), rng.uniform(4, 20)
    heading, layers = rng.uniform(0, 2 * np.pi), []
    for neighbour in neighbours:
        heading += rng.uniform(1, 1.25) if rng.random() < 0.7 else rng.uniform(1.2, 2.5)
        size = radius * (rng.uniform(0.85, 1.15) if rng.random() < 0.85 else rng.uniform(0.3, 0.8))
        apart = (radius + size) * (rng.uniform(0.98, 1.08) if rng.random() < 0.4 else rng.uniform(0.62, 1))
        layers.append(
            (rng.uniform(-1, 0.5) - (size < 0.85 * radius), neighbour, centre + cmath.rect(apart, heading), size)
        )
    layers += [(0, ball, centre, radius)] if ball else []
    layers.sort(key=lambda layer: layer[0])
    shadow = rng.uniform(0.2, 0.85) * (rng.random() < 0.6)
    for depth, shown, place, size in layers:
        if shadow:
            cast_shadow(stage.light, place - 0.45 * size * lighting.lamp, size, shadow)
        tilt = None if shown.make.prints > 4 and rng.random() < 0.6 else SHOWN_DEG * rng.random() ** 0.75
        dimmed = replace(lighting, gain=lighting.gain * (1 + 0.5 * max(min(depth, 0), -1) * rng.random()))
        stage.add(Placed(shown, random_pose(shown, rng, tilt), place, size, distance), dimmed)
    if rng.random() < 0.08:  # a finger, or a wire of the cage
        ends = (SIDE_PX * rng.uniform(-0.2, 1.2, (2, 2))).astype(np.int32)
        stripe = cv2.polylines(
            np.zeros((SIDE_PX, SIDE_PX), np.uint8), [ends], False, 1, int(2 + 40 * rng.random() ** 2)
        )
        stage.cover(stripe > 0, any_colour(rng))
    if rng.random() < (0.05 if ball else 0.4):  # a hand, or something else that is round and flat
        axes = (radius * rng.uniform(0.5, 1.5) * rng.uniform(0.8, 1.2, 2)).astype(int).tolist()
        middle = centre + cmath.rect(rng.uniform(0.8, 1.5) * max(axes) * bool(ball), rng.uniform(0, 2 * np.pi))
        patch = np.zeros((SIDE_PX, SIDE_PX), np.uint8)
        cv2.ellipse(patch, (round(middle.real), round(middle.imag)), axes, rng.uniform(0, 180), 0, 360, 1, -1)
        stage.cover(
            patch > 0,
            pick(tuple(SKINS), rng) * np.float32(rng.uniform(0.3, 1.1)) if rng.random() < 0.6 else any_colour(rng),
        )
    main = next((index for index, layer in enumerate(layers) if layer[1] is ball), -1)
    return stage.scene([develop(stage.light, rng)], main)
