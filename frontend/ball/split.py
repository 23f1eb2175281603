"""Split a row of ink into one digit or two."""

from functools import cache

import cv2
import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.ball.layout import Layout
from numbra.frontend.crop import Box

WIDEST_DIGIT, NARROWEST_PAIR, WIDEST_PAIR = 1.1, 0.4, 2.3  # in digit heights
TOUCHING_PAIR = 0.85  # narrower ink in one piece is one digit: the tips of a 3 would pass for a 1
MAX_BRIDGE = 0.6  # of the digit height: a cut through more ink than this does not run between two digits
CUTS = 3
MIN_HEIGHT_RATIO = 0.72  # of the two digits of a pair
SEAM = np.ones((1, 7), np.uint8)  # blur joins two close strokes by a paler seam, narrower than this
SEAM_DEPTH = 0.08  # of full ink
SEAM_COST = 0.15  # of a cut through as much solid ink
SOLID_TOUCH = 0.12  # in digit heights: even narrow ink is a pair, if a cut meets less solid ink than this

Split = tuple[tuple[Box, ...], float]  # the digits, and the ink that was cut to part them, in digit heights


def split_digits(layout: Layout) -> list[Split]:
    """Return the row as one digit, as two, or both ways."""
    box = layout.box
    if len(layout.parts) == 2 and Box.union(layout.parts) == box:
        first, second = sorted(layout.parts)
        if first.right <= second.left and _level(first, second, box) and _alone(layout, first, second):
            return [((first, second), 0)]
    pairs = _cuts(layout) if NARROWEST_PAIR < box.width / box.height < WIDEST_PAIR else []
    if pairs and not pairs[-1][1]:
        return pairs[-1:]
    return [((box,), 0), *pairs] if len(layout.parts) < 2 and box.width < WIDEST_DIGIT * box.height else pairs


def _cuts(layout: Layout) -> list[Split]:
    """Return the pairs that the cheapest cuts make, up to the first that cuts no ink."""
    box, pairs = layout.box, list[Split]()
    window = np.s_[box.top : box.bottom, box.left : box.right]
    ink, digits = layout.ink[window], layout.digits[window]
    seam = cv2.morphologyEx(ink, cv2.MORPH_BLACKHAT, SEAM) > SEAM_DEPTH
    columns = np.where(seam, SEAM_COST, 1).sum(0, where=digits) / box.height
    cost = columns + 0.3 / box.height * ink.sum(0) + _off_middle_cost(box.width)
    wide = len(layout.parts) > 1 or box.width > TOUCHING_PAIR * box.height
    for _ in range(CUTS):
        at = int(cost.argmin())
        if cost[at] > 1 or columns[at] > MAX_BRIDGE:
            break
        cut = box.left + at
        if wide or np.count_nonzero(digits[:, at] & ~seam[:, at]) < SOLID_TOUCH * box.height:
            left, right = Box.around(layout.digits[:, :cut]), Box.around(layout.digits[:, cut + 1 :], cut + 1)
            if left and right and _level(left, right, box):
                pairs.append(((left, right), float(columns[at])))
                if not columns[at]:
                    break
        # Where digits touch, the thinnest column may run through the middle of one: try past its stroke too.
        cost[max(at - box.height // 5, 0) : at + box.height // 5 + 1] = np.inf
    return pairs


@cache
def _off_middle_cost(width: int) -> Array:
    across = np.linspace(-1, 1, width)
    return 0.3 * across**2 + (np.abs(across) > 0.62)


def _alone(layout: Layout, first: Box, second: Box) -> bool:
    """Return whether no chip of a digit lies between two."""
    return not layout.digits[:, first.right : second.left].any()


def _level(left: Box, right: Box, both: Box) -> bool:
    tall = min(left.height, right.height) > MIN_HEIGHT_RATIO * both.height
    return tall and max(left.width, right.width) < 1.2 * both.height
