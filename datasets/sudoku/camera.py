"""How a flat grid comes to the reader: as a screenshot or a photo, and with its lines found a little off."""

import cv2
import numpy as np

from numbra.datasets.crops import pick
from numbra.datasets.sudoku.artwork import CELL_PX, SIDE_PX, middle_of
from numbra.datasets.sudoku.marks import share_of_middles
from numbra.datasets.wear import blur, clouds, compress, sharpen
from numbra.frontend.arrays import Array, Picture

CURLED = 0.15  # of the photos
GLARE_SHOWS = 222  # the brightest paper on which a spot of glare can be seen
_NOISE = np.random.default_rng(0).standard_normal((2 * SIDE_PX, SIDE_PX, 3), np.float32)


def misfit(photographed: bool, rng: np.random.Generator) -> Array:
    """Return how far a grid finder is off at each crossing. Now and then it takes something else for a line."""
    errors = cv2.resize(rng.normal(0, 2.2 * rng.random() ** 2, (4, 4, 2)), (10, 10)) + rng.normal(
        0, 0.7 * rng.random(), (10, 10, 2)
    )
    errors *= 1 if photographed else 0.3
    for _ in range(rng.poisson(0.3)):
        axis, line, start = int(rng.integers(2)), pick((0, 9, int(rng.integers(10))), rng), int(rng.integers(-3, 8))
        (errors if axis else errors.swapaxes(0, 1))[line, max(start, 0) : start + 6, axis] += rng.uniform(-14, 14)
    if photographed and rng.random() < CURLED:
        _curl(np.rot90(errors, quarters := int(rng.integers(4))), quarters, rng)
    return np.asarray(errors)


def _curl(errors: Array, quarters: int, rng: np.random.Generator) -> None:
    """Let the first row curl into a book's gutter, so that its cells are narrower and more slanted than they seem."""
    along = np.clip(np.linspace(rng.uniform(-1.5, 1), 1, 10), 0, 1)[:: pick((1, -1), rng)]
    outwards = -1j * 1j**quarters
    shift = outwards * complex(rng.uniform(-8, 40), rng.normal(0, 11)) * np.outer([1, rng.uniform(-0.15, 0.3)], along)
    errors[:2] += np.stack([shift.real, shift.imag], 2)


def screenshot(canvas: Picture, rng: np.random.Generator) -> Picture:
    picture = cv2.resize(canvas, (int(rng.integers(240, SIDE_PX)),) * 2, interpolation=cv2.INTER_AREA)
    return compress(picture, int(rng.integers(50, 96))) if rng.random() < 0.4 else picture


def photograph(canvas: Picture, digit_height: float, screen: bool, rng: np.random.Generator) -> Picture:
    side = int(rng.uniform(max(170, 85 / max(digit_height, 0.3)), 440))
    picture = cv2.resize(cv2.blur(canvas, (2, 2), anchor=(0, 0)), (side, side))
    most_blur = digit_height * side / 9 * 0.13
    picture = blur(picture, 0.3 + most_blur * rng.random() ** 2.5)
    if rng.random() < 0.2:  # one side is out of focus
        ramp = np.clip(np.linspace(rng.uniform(-4, 0), 1, side, dtype=np.float32), 0, 1) * np.ones(
            (side, 1), np.float32
        )
        ramp = np.ascontiguousarray(np.rot90(ramp, int(rng.integers(4))))
        picture = cv2.blendLinear(blur(picture, 0.3 + 0.8 * most_blur), picture, ramp, 1 - ramp)
    if rng.random() < 0.1:  # shaken
        picture = cv2.blur(picture, pick(((1, 2 + int(2 * most_blur)), (2 + int(2 * most_blur), 1)), rng))
    shape = (side // 3, side // 3)
    shade: Array = (
        1 + rng.uniform(0, 0.15) * clouds(shape, rng.uniform(20, 80), rng) + 0.03 * rng.random() * clouds(shape, 3, rng)
    )
    if rng.random() < 0.35:  # the shadow of a hand or a phone
        edge = np.clip((clouds(shape, rng.uniform(40, 120), rng) - rng.uniform(0, 0.8)) * rng.uniform(2, 25), 0, 1)
        shade *= 1 - np.float32(rng.uniform(0.15, 0.65)) * edge
    if rng.random() < 0.1:  # a page that curls is lit or shaded at that side
        band = np.exp(-np.linspace(0, rng.uniform(5, 16), shape[0]))[:, None] * np.ones(shape)
        shade *= 1 + rng.uniform(-0.6, 0.8) * np.rot90(band, int(rng.integers(4)))
    shade = np.asarray(cv2.resize(shade, (side, side)), np.float32)
    if screen or rng.random() < 0.05:  # moiré, or the dots of a halftone
        across = np.arange(side, dtype=np.float32)
        waves = np.add.outer(
            *(across * np.float32(rng.normal(0, 1)) + across**2 * np.float32(rng.normal(0, 0.001)) for _ in range(2))
        )
        shade *= 1 + np.float32(rng.uniform(0, 0.12)) * np.sin(waves)
    gain, haze = rng.uniform(0.35, 1.1), rng.uniform(0, 0.5) * (rng.random() < 0.35)
    light: Array = (picture * np.float32(1 - haze) + np.float32(220 * haze)) * cv2.merge(
        [shade * np.float32(gain * cast) for cast in rng.normal(1, 0.06, 3)]
    )
    row = rng.integers(SIDE_PX)
    light += _NOISE[row : row + side, :side] * np.float32(gain * (1 + 9 * rng.random() ** 3))
    if rng.random() < 0.25:
        light = sharpen(light, rng.uniform(0.3, 1.5))
    picture = cv2.convertScaleAbs(cv2.max(light, 0))
    if rng.random() < 0.08:
        picture = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    return compress(picture, int(rng.integers(40, 95))) if rng.random() < 0.7 else picture


def add_glare(picture: Picture, rng: np.random.Generator) -> tuple[Picture, Array]:
    """Return a photo with a spot of glare or a wider sheen, and how much that wipes out of each cell's middle."""
    mask = np.zeros((SIDE_PX // 2, SIDE_PX // 2), np.float32)
    middle = (middle_of(int(rng.integers(81))) + rng.normal(0, pick((2, 12), rng), 2)).clip(20, SIDE_PX - 20)
    is_sheen = rng.random() < 0.3
    radius = CELL_PX * (rng.uniform(0.6, 2.5) if is_sheen else rng.uniform(0.38, pick((0.6, 1.1), rng)))
    axes = radius * np.array([pick((1, 1, 1.3, 2), rng), 1])
    cv2.ellipse(
        mask, (middle // 2).astype(int).tolist(), (axes // 2).astype(int).tolist(), rng.uniform(0, 180), 0, 360, 1, -1
    )
    mask = blur(mask, radius * rng.uniform(0.03, 0.25 if is_sheen else 0.13))
    x, y = (middle * len(picture) / SIDE_PX).astype(int)
    if np.median(picture[max(y - 12, 0) : y + 12, max(x - 12, 0) : x + 12]) > GLARE_SHOWS:
        return picture, np.zeros(81)
    share = cv2.resize(mask, picture.shape[1::-1]) * np.float32(rng.uniform(0.15, 0.6) if is_sheen else 1)
    lit = cv2.blendLinear(np.full_like(picture, rng.integers(240, 256)), picture, share, 1 - share)
    return lit, np.zeros(81) if is_sheen else share_of_middles(cv2.resize(mask, (SIDE_PX, SIDE_PX)) ** 2)
