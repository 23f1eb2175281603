"""The angles at which a print's digits may stand in a row, from the shape of their ink alone."""

import cv2
import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.ball.flat_print import MIDDLE, RADIUS_PX, FlatPrint

ANGLES_DEG = np.arange(0, 180, 3)
DOWN = np.array([-np.sin(np.radians(ANGLES_DEG)), np.cos(np.radians(ANGLES_DEG))], np.float32)
NEARBY = (np.arange(len(ANGLES_DEG)) + np.arange(-5, 6)[:, None]) % len(ANGLES_DEG)
CENTRAL = 0.55  # in print radii: a digit's middle lies within this, and a mark's or a letter's beyond
SMALLER_DIGIT = 0.3  # of the larger one's hull
MAX_LEAN_DEG = 24  # of the line between the middles of two digits: a 7 is top-heavy


def row_angles(flat: FlatPrint) -> list[float]:
    """Return one angle for two separate digits. Otherwise return those along and across the ink's narrowest ways."""
    contours, _ = cv2.findContours(flat.strokes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    pieces = []
    for hull in map(cv2.convexHull, contours):
        moments = cv2.moments(hull)
        if area := moments["m00"]:
            middle = complex(moments["m10"] / area - MIDDLE, moments["m01"] / area - MIDDLE)
            if abs(middle) < CENTRAL * RADIUS_PX:
                pieces.append((area, middle, hull))
    largest = max((area for area, *_ in pieces), default=0)
    large = [(middle, hull) for area, middle, hull in pieces if area > SMALLER_DIGIT * largest]
    if not large:
        return []
    depths = np.concatenate([hull for _, hull in large]).reshape(-1, 2).astype(np.float32) @ DOWN
    heights = depths.max(0) - depths.min(0)
    if len(large) == 2:
        lean = _apart(ANGLES_DEG, np.angle(large[0][0] - large[1][0], deg=True))
        return [float(ANGLES_DEG[np.where(lean < MAX_LEAN_DEG, heights, np.inf).argmin()])]
    (lows,) = (heights <= heights.take(NEARBY).min(0)).nonzero()
    narrowest = ANGLES_DEG[lows[heights[lows].argsort()[:2]]].tolist()
    return [float(angle + turn) % 180 for angle in narrowest for turn in (90, 0)]


def _apart(angles_deg: Array, other_deg: float) -> Array:
    return np.asarray(np.abs((angles_deg - other_deg + 90) % 180 - 90))
