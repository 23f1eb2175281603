"""The room as it was when a watch began, so that what was in it is not taken for a ball that arrives."""

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Picture
from numbra.frontend.ball.outline import Outline
from numbra.frontend.image import resize, to_grey

RADIUS_PX = 28  # of a circle, as it is compared
MIDDLE = 0.75  # half the side of the square that is compared, in its radii
BUMP = 0.06  # of the view's longer side: how far the camera may have been knocked since


class Room:
    def __init__(self, picture: Picture) -> None:
        self.shape = picture.shape
        self._grey = to_grey(picture).copy()

    def likeness(self, picture: Picture, circle: Outline) -> float:
        """Return the best correlation of a circle's middle with the room, in that place or a little off."""
        scale = RADIUS_PX / circle.radius
        half = MIDDLE * circle.radius
        middle = _detail(picture, circle, half, scale)
        around = _detail(self._grey, circle, half + BUMP * max(self.shape[:2]), scale)
        return float(cv2.matchTemplate(around, middle, cv2.TM_CCOEFF_NORMED).max())


def _detail(picture: Picture, circle: Outline, half_px: float, scale: float) -> Array:
    """Return a square around a circle without its shading, which any two round things have in common."""
    side = round(2 * half_px)
    square = cv2.getRectSubPix(picture, (side, side), (circle.x, circle.y))
    small = to_grey(resize(square, (round(side * scale),) * 2)).astype(np.float32)
    return cv2.GaussianBlur(small, (0, 0), 0.8) - cv2.GaussianBlur(small, (0, 0), 2.5)
