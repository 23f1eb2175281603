"""The virtual T: the exact angle of the bar under a print's digits, once the print is nearly upright."""

import cv2
import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.ball.digits import FLAT_DIGIT_PX, FLAT_PX, MIDDLE
from numbra.frontend.ball.outline import sample

ANGLES_DEG = np.arange(-9, 9.1, 1.5)
DEPTHS = np.arange(0.5, 0.96, 0.028)  # below the middle of the digits, in their heights: about a pixel apart
ALONG = np.array([-0.4, -0.33, -0.26, -0.19, 0.19, 0.26, 0.33, 0.4])  # clear of the stem of a T, and of a gap for it
CLEARANCE = 4  # depths: paper must show within this many on both sides of a bar
CLEAR_BAR = 0.5  # of the print's full ink
_TURNS = np.exp(1j * np.radians(ANGLES_DEG))
_TEMPLATE = _TURNS[:, None] * (ALONG[:, None, None] + 1j * DEPTHS)  # along the bar, angle, depth
_PLACES = (_TEMPLATE * FLAT_DIGIT_PX + MIDDLE * (1 + 1j)).astype(np.complex64).reshape(len(ALONG), -1)


def bar_angle(ink: Array) -> float | None:
    """Return the degrees by which the bar of a `flat_ink` is turned clockwise, or None if it has no clear, wide bar."""
    lines = sample(ink, _PLACES).reshape(_TEMPLATE.shape)
    level = lines.sum(0) / len(ALONG)
    ridge = lines.min(0)[:, CLEARANCE:-CLEARANCE] - np.maximum(level[:, : -2 * CLEARANCE], level[:, 2 * CLEARANCE :])
    if ridge.max() < CLEAR_BAR * ink[FLAT_PX // 4 : -FLAT_PX // 4, FLAT_PX // 4 : -FLAT_PX // 4].max():
        return None
    # A thick bar fits at several angles, so take the middle of those.
    fits = np.maximum(ridge.max(1) - 0.7 * ridge.max(), 0)
    return float(fits @ ANGLES_DEG / fits.sum())


def level_by_bar(ink: Array) -> Array:
    """Return a `flat_ink` turned so that its bar is level, if it has one."""
    if (angle := bar_angle(ink)) is None:
        return ink
    return cv2.warpAffine(ink, cv2.getRotationMatrix2D((MIDDLE, MIDDLE), angle, 1), (FLAT_PX, FLAT_PX))
