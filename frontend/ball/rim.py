"""Measure how much of a circle is a real edge. A blurred room has many round shapes, but none with a sharp rim."""

import numpy as np

from numbra.frontend.arrays import Array, Picture
from numbra.frontend.ball.outline import Outline, sample
from numbra.frontend.image import to_colour

RADII = np.linspace(0.86, 1.14, 11)
SIDEWAYS = np.exp(0.03j * np.array([-1, 1]))  # two spokes a direction, as far apart as the two ends of a step
DIRECTIONS = np.exp(2j * np.pi * np.arange(32) / 32)
SPOKES = SIDEWAYS[:, None, None] * RADII[:, None] * DIRECTIONS
LOG_LEVELS = np.log(np.arange(256, dtype=np.float32) + 12)
LEAST_STEP = 0.04


def rim_shares(picture: Picture, centres: Array, radii: Array) -> Array:
    """Return the share of each circle along which the picture has a step that faces the centre."""
    places = centres[:, None] + radii[:, None] * SPOKES.ravel()
    levels = LOG_LEVELS[to_colour(sample(picture, places))].reshape(-1, *SPOKES.shape, 3)
    left, right = levels[:, 0], levels[:, 1]
    middle = (left + right) / 2
    outward = _largest_channel(middle[:, 2:] - middle[:, :-2])
    sideways = _largest_channel(left - right)[:, 1:-1]
    step = (outward - 2 * sideways)[:, 2:-2].max(1)
    shading = outward.min(1)
    return np.asarray(np.mean(step - 2 * shading > LEAST_STEP, 1))


def share_in_picture(picture: Picture, circle: Outline) -> float:
    """Return the share of a circle's rim that the picture's edges do not cut off."""
    height, width = picture.shape[:2]
    rim = circle.centre + circle.radius * DIRECTIONS
    return float(np.mean((rim.real >= 0) & (rim.real < width) & (rim.imag >= 0) & (rim.imag < height)))


def _largest_channel(change: Array) -> Array:
    size = np.abs(change)
    return np.asarray(np.maximum(np.maximum(size[..., 0], size[..., 1]), size[..., 2]))
