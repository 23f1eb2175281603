"""What a ball looks like in one frame of a video, so that it can be compared with itself in another."""

from functools import cached_property

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Picture
from numbra.frontend.ball.outline import Outline
from numbra.frontend.ball.rolling import ink_likeness, ink_of
from numbra.frontend.image import resize, shrink, to_colour

PATCH_PX = 40
PATCH_RADII = 1.4  # the side of the square in the middle of the ball
BLACK_LEVEL = 20  # added to every pixel, so that the noise in a shadow is no change
CHANGE = 0.25  # of the patch's mean level
CHANGED_SHARE = 0.012  # of its pixels: less than the stroke by which two digits differ
LEAST_INK = 0.04  # the spread of the ink over a ball that shows a print, as a share of its mean level


class Face:
    """The middle of a ball, small, in colour, and without the flicker of the lamps."""

    def __init__(self, picture: Picture, ball: Outline) -> None:
        side = max(round(PATCH_RADII * ball.radius), 2)
        self._middle = cv2.getRectSubPix(picture, (side, side), (ball.x, ball.y))
        small = resize(shrink(self._middle, PATCH_PX), (PATCH_PX, PATCH_PX))
        levels = cv2.blur(to_colour(small), (2, 2)) + np.float32(BLACK_LEVEL)
        self.brightness = float(levels.mean())
        self._levels = levels / self.brightness

    @cached_property
    def _ink(self) -> Array:
        middle = (len(self._middle) - 1) / 2
        return ink_of(self._middle, Outline(middle, middle, len(self._middle) / PATCH_RADII))

    @cached_property
    def has_ink(self) -> bool:
        return float(self._ink.std()) > LEAST_INK * self.brightness

    def is_same(self, other: "Face") -> bool:
        """Return whether the two are one picture, but for noise, so that a reading of one says all about the other."""
        change = np.abs(self._levels - other._levels)
        changed = (change[..., 0] > CHANGE) | (change[..., 1] > CHANGE) | (change[..., 2] > CHANGE)
        return bool(changed.mean() < CHANGED_SHARE)

    def likeness(self, other: "Face") -> float:
        """Return about 1 for a ball in one pose, and about 0 for another pose or another ball."""
        if self.is_same(other) or not (self.has_ink or other.has_ink):
            return 1.0
        return ink_likeness(self._ink, other._ink)
