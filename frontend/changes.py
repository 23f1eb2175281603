"""Tell where a video's picture has changed, whatever the lamps and the camera's exposure do to all of it."""

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Picture
from numbra.frontend.ball.outline import Outline, sample
from numbra.frontend.image import shrink, to_colour

THUMBNAIL_PX = 128
BLACK_LEVEL = 12  # added to every cell, so that the noise in a shadow is no change
CHANGE = 0.1  # the log of a cell's ratio to its earlier level
LINGER = 3  # looks for which a change counts: a ball that arrives in a blur can be found only afterwards
AROUND = np.exp(2j * np.pi * np.arange(32) / 32)
RIM, INSIDE = AROUND * np.array([[1.15], [1.3]]), AROUND * np.array([[0.45], [0.8]])  # in a ball's radii
RIM_SHARE = 0.3  # may change as a ball leaves, since fingers held it
INSIDE_SHARE = 0.6  # must change: more than a thumb covers


class Thumbnail:
    """A frame in coarse cells, as the logs of their levels, so that a change of exposure only adds a constant."""

    def __init__(self, picture: Picture) -> None:
        small = shrink(picture, THUMBNAIL_PX)
        self.scale = small.shape[1] / picture.shape[1]
        self.levels: Array = cv2.log(to_colour(small) + np.float32(BLACK_LEVEL))

    def gain_over(self, earlier: Array) -> float:
        return float(np.median((self.levels - earlier)[::4, ::4]))

    def has_lost(self, ball: Outline, earlier: "Thumbnail") -> bool:
        """Return whether a ball of an earlier frame has left. Whatever only hides a ball hides some of its rim too."""
        change = self.levels - earlier.levels - self.gain_over(earlier.levels)
        places = (ball.centre + ball.radius * np.vstack([RIM, INSIDE])) * self.scale
        rim, inside = np.split(np.abs(sample(change, places)).max(2) > CHANGE, 2)
        return bool(rim.mean() < RIM_SHARE and inside.mean() > INSIDE_SHARE)


class Changes:
    """The cells that have lately changed. A cell is compared with its last change, so a slow drift counts too."""

    def __init__(self, first: Thumbnail) -> None:
        self._levels = first.levels
        self._scale = first.scale
        self._looks_left: Array = np.full(first.levels.shape[:2], LINGER, np.uint8)
        self._sums = cv2.integral(self.mask)

    @property
    def mask(self) -> Array:
        return (self._looks_left > 0).astype(np.uint8)

    def update(self, now: Thumbnail) -> None:
        expected = self._levels + now.gain_over(self._levels)
        blue, green, red = cv2.split(cv2.absdiff(now.levels, expected))
        changed = cv2.max(cv2.max(blue, green), red) > CHANGE
        self._levels = np.where(changed[..., None], now.levels, expected)
        self._looks_left -= self.mask
        self._looks_left[changed] = LINGER
        self._sums = cv2.integral(self.mask)

    def shares(self, centres: Array, radii: Array) -> Array:
        """Return the share of the square around each circle that has changed."""
        rows, columns = self._looks_left.shape
        reach = np.array([[-1], [1]]) * radii
        left, right = np.clip(((centres.real + reach) * self._scale).round().astype(int), 0, columns)
        top, bottom = np.clip(((centres.imag + reach) * self._scale).round().astype(int), 0, rows)
        sums = self._sums
        changed = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        return np.asarray(changed / (2 * radii * self._scale) ** 2)
