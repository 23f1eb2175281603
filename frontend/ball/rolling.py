"""Tell whether a ball has turned between two looks."""

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Picture
from numbra.frontend.ball.exposures import whiteness
from numbra.frontend.ball.outline import Outline

SIDE_PX = 64  # across the middle of the ball
MIDDLE = 0.7  # half that square's side, in ball radii; the limb looks the same in every pose
PLAY_PX = 5  # by which a ball may rock in its pocket
STROKE = np.ones((9, 9), np.uint8)
SAME_POSE = 0.7  # the correlation of the ink: about 0.97 on a ball that only rocks, and 0.1 after a roll


def ink_has_moved(before: Picture, after: Picture, ball: Outline) -> bool:
    """Return whether the ink lies elsewhere on the ball. A ball that only rocked in its pocket has not rolled."""
    return ink_likeness(ink_of(before, ball), ink_of(after, ball)) < SAME_POSE


def ink_likeness(first: Array, second: Array) -> float:
    """Return the best correlation of two pictures of ink, as one is moved a little over the other."""
    return float(cv2.matchTemplate(second, first[PLAY_PX:-PLAY_PX, PLAY_PX:-PLAY_PX], cv2.TM_CCOEFF_NORMED).max())


def ink_of(frame: Picture, ball: Outline) -> Array:
    side = max(round(2 * MIDDLE * ball.radius), 1)
    middle = cv2.getRectSubPix(whiteness(frame), (side, side), (ball.x, ball.y))
    small = cv2.GaussianBlur(cv2.resize(middle, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA), (3, 3), 0)
    return cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, STROKE)
