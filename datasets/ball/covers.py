"""Fingers and glare that are aimed at a print. One that falls at random seldom hides exactly one digit."""

import cmath
from dataclasses import replace

import cv2
import numpy as np

from numbra.datasets.ball.stage import NOBODY, Placed, Scene
from numbra.datasets.crops import pick
from numbra.datasets.wear import clouds, compress, expose
from numbra.frontend.arrays import Array, Picture
from numbra.frontend.image import to_colour, to_grey

SKINS = np.array([(0.72, 0.79, 0.93), (0.5, 0.61, 0.83), (0.36, 0.47, 0.68), (0.2, 0.28, 0.44)], np.float32)
OPAQUE = 0.7  # under this much of a cover no ink shows
BRIGHTEST_PAPER = 0.86  # beside glare: on paper that is itself burnt out, nobody could see that a digit is missing


def with_digit_covered(scene: Scene, rng: np.random.Generator) -> Scene:
    """Return a scene with a fingertip or glare on a digit of the main ball's nearest print, or on a part of it."""
    placed = scene.balls[scene.main]
    index = placed.nearest_print
    art = placed.ball.artwork(index)
    if not art.spans:
        return scene
    height = art.bottom - art.top
    left, right = pick(art.spans, rng)
    outward = np.sign(left + right - art.spans[0][0] - art.spans[-1][1])
    miss = complex(*rng.normal(0, pick((0.06, 0.06, 0.2), rng), 2)) + outward * rng.uniform(0, 0.2)
    aim = complex(left + right, art.top + art.bottom) / 2 + height * miss
    return _covered(scene, aim, outward, rng)


def with_cover_nearby(scene: Scene, rng: np.random.Generator) -> Scene:
    """Return a scene with a fingertip or glare on the mark of the main ball's nearest print, or beside that print."""
    placed = scene.balls[scene.main]
    art = placed.ball.artwork(placed.nearest_print)
    heading = cmath.rect(1, rng.uniform(0, 2 * np.pi))
    aim = heading * (art.bottom - art.top) * rng.uniform(0.9, 2)
    return _covered(scene, aim, heading, rng)


def _covered(scene: Scene, aim: complex, outward: complex, rng: np.random.Generator) -> Scene:
    """`aim` and `outward` are on the print. A finger comes from about that side, or from any if it is 0."""
    placed = scene.balls[scene.main]
    tip, heading, digit_px = _in_picture(placed, aim, outward or cmath.rect(1, rng.uniform(0, 2 * np.pi)))
    rows, columns = np.indices(scene.owners.shape, np.float32)
    from_tip = np.asarray(columns + 1j * rows - np.complex64(tip))
    lights = [to_colour(exposure) * np.float32(1 / 255) for exposure in scene.exposures]
    if rng.random() < 0.55:
        along: Array = from_tip * np.complex64(cmath.rect(1, rng.normal(0, 0.7)) / heading)
        opacity, colour, shade = _finger(along, digit_px, placed.radius, rng)
    else:
        opacity = _glare(from_tip, digit_px, rng)
        colour = np.float32(rng.uniform(1, 1.15)) * np.ones(3, np.float32)
        paper = np.quantile(np.min(lights, 0).min(2)[np.abs(from_tip) < digit_px + abs(from_tip).min()], 0.8)
        shade = np.full_like(opacity, min(BRIGHTEST_PAPER * rng.uniform(0.85, 1) / max(paper, 0.1), 1))
    exposures = []
    for before, light in zip(scene.exposures, lights, strict=True):
        behind = light * shade[..., None]
        exposures.append(_developed(behind + opacity[..., None] * (colour - behind), before, rng))
    return replace(scene, exposures=tuple(exposures), owners=np.where(opacity > OPAQUE, NOBODY, scene.owners))


def _in_picture(placed: Placed, aim: complex, outward: complex) -> tuple[complex, complex, float]:
    """Return where a point of the nearest print shows, where a direction there points, and a digit's height."""
    art = placed.ball.artwork(placed.nearest_print)
    (tip, further), _ = placed.project(placed.nearest_print, np.array([aim, aim + 0.1 * outward]))
    digit_px = (art.bottom - art.top) * placed.ball.print_radius * placed.radius
    return complex(tip), cmath.rect(1, cmath.phase(further - tip)), digit_px


def _finger(along: Array, digit_px: float, ball_px: float, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    """Return the opacity, colour and shadow of a finger that covers 0 with its tip, and lies along the real axis."""
    half_width = max(digit_px * rng.uniform(0.4, 0.9), ball_px * rng.uniform(0.15, 0.4))
    along = along - (half_width - digit_px * rng.uniform(0.25, 0.55))
    across = np.hypot(np.minimum(along.real, 0), along.imag) / half_width
    opacity = np.clip((1 - across) * half_width / rng.uniform(0.8, 3.5) + 0.5, 0, 1)
    roundness = 1 - rng.uniform(0, 0.55) * np.minimum(across, 1) ** rng.uniform(1.5, 4)
    slope = 1 + rng.normal(0, 0.1) * np.clip(along.imag / half_width, -1, 1)
    creases = 1 + rng.uniform(0, 0.06) * clouds(along.shape, max(half_width / 2, 2), rng)
    light = roundness * slope * creases * rng.uniform(0.55, 1.1)
    if rng.random() < 0.3:  # the nail
        nail = np.hypot(along.real / 0.8, along.imag / 0.6) < half_width
        light = light * np.where(nail, rng.uniform(0.85, 1.25), 1)
    skin = pick(tuple(SKINS), rng) if rng.random() < 0.85 else rng.random(3)  # or a glove
    shadow = rng.uniform(0, 0.5) * (rng.random() < 0.5) * np.clip((1.5 - across) * 2, 0, 1)
    return opacity, light[..., None] * skin, 1 - shadow


def _glare(from_middle: Array, digit_px: float, rng: np.random.Generator) -> Array:
    """Return the opacity of the image of a lamp or a window, with a halo."""
    turned = from_middle * np.complex64(cmath.rect(1, rng.uniform(0, np.pi)))
    half_x, half_y = digit_px * rng.uniform(0.25, 0.7) * np.exp(rng.normal(0, pick((0, 0.2), rng), 2))
    power = pick((2, 2, 2, 6), rng)
    reach = (np.abs(turned.real / half_x) ** power + np.abs(turned.imag / half_y) ** power) ** (1 / power)
    return np.asarray(np.clip((1 - reach) / rng.uniform(0.1, 0.7) + OPAQUE, 0, 1))


def _developed(light: Array, like: Picture, rng: np.random.Generator) -> Picture:
    pixels = expose(light, 0.015 * rng.random() ** 2, rng)
    if like.ndim == 2:
        pixels = to_grey(pixels)
    if rng.random() < 0.3:
        pixels = cv2.GaussianBlur(pixels, (3, 3), rng.uniform(0.4, 0.9))
    return compress(pixels, int(rng.integers(50, 95))) if rng.random() < 0.4 else pixels
