"""From a print's pose to the picture that the print network judges, and to the crops that a recognizer reads."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey
from numbra.frontend.ball.sphere import Pose, Sphere, square_grid
from numbra.frontend.crop import Box, find_ink, make_crop

VIEW_ROWS, VIEW_COLUMNS, VIEW_DIGIT_PX = 56, 64, 21  # the judge's view reaches the marks above and below the digits
VIEW_REACH = 2.0  # digit heights to each side, to a wide panel's edge: the view is squeezed towards its ends
_EVEN = square_grid(VIEW_COLUMNS, VIEW_DIGIT_PX)[1:-1]
_EDGE = VIEW_COLUMNS / 2 / VIEW_DIGIT_PX
VIEW = (_EVEN + (VIEW_REACH - _EDGE) * (_EVEN.real / _EDGE) ** 5).astype(np.complex64)
FLAT_PX, FLAT_DIGIT_PX = 84, 36
FLAT = square_grid(FLAT_PX, FLAT_DIGIT_PX)
MIDDLE = (FLAT_PX - 1) / 2
STRIP_PX, STRIP_DIGIT_PX = 88, 20  # a wider view, along whose middle a ring or a panel's edge is looked for
STRIP = square_grid(STRIP_PX, STRIP_DIGIT_PX)
EDGE_LEVEL = 0.4  # of the digits' contrast
STROKE_PX = 19
INK_LEVEL = 0.45  # of a digit's full ink: smudges stay below it
SLACK_PX = 2  # by which the network's bounds of a digit may be off

Span = tuple[float, float]  # a digit's left and right edge, in digit heights from the print's middle


def judges_view(sphere: Sphere, pose: Pose, light: bool, grid: Array = VIEW) -> Grey:
    """Return the print and its surroundings, flat and upright, with the ink made bright."""
    flat = sphere.flatten(pose, grid)
    return flat if light else ~flat


def off_centre(sphere: Sphere, pose: Pose, light: bool, half_width: float) -> float:
    """Return how far digits sit to one side of their ring or panel, in digit heights, or 0 if they have none."""
    rows = judges_view(sphere, pose, light, STRIP)[STRIP_PX // 2 - 2 : STRIP_PX // 2 + 2]
    levels, clear = rows.mean(0), round((half_width + 0.12) * STRIP_DIGIT_PX)
    sides = levels[STRIP_PX // 2 + clear :], levels[STRIP_PX // 2 - 1 - clear :: -1]
    paper, ink = np.median([side[:3] for side in sides]), rows[:, STRIP_PX // 2 - clear : STRIP_PX // 2 + clear].max()
    edges = [np.flatnonzero(side > paper + EDGE_LEVEL * (ink - paper)) for side in sides]
    return abs(int(edges[0][0] - edges[1][0])) / (2 * STRIP_DIGIT_PX) if all(map(len, edges)) else 0


def flat_ink(sphere: Sphere, pose: Pose, light: bool) -> Array:
    flat = sphere.flatten(pose, FLAT)
    return find_ink(~flat if light else flat, STROKE_PX)


def cut_digits(ink: Array, spans: Sequence[Span]) -> list[Grey]:
    """Return a crop of each digit of a `flat_ink`. The spans say roughly where they are, and the ink says exactly."""
    edges = [[MIDDLE + 0.5 + FLAT_DIGIT_PX * edge for edge in span] for span in spans]
    parting = round((edges[0][1] + edges[-1][0]) / 2)
    top, bottom = (round(MIDDLE + 0.5 + side * (FLAT_DIGIT_PX / 2 + SLACK_PX)) for side in (-1, 1))
    crops = []
    for index, (start, end) in enumerate(edges):
        left, right = math.floor(start) - SLACK_PX, math.ceil(end) + SLACK_PX
        if len(edges) == 2:
            left, right = (max(left, parting), right) if index else (left, min(right, parting))
        left = min(max(left, 0), FLAT_PX - 4)
        right = min(max(right, left + 4), FLAT_PX)
        window = ink[top:bottom, left:right]
        box = Box.around(window > INK_LEVEL * cv2.norm(window, cv2.NORM_INF), left, top) or Box(
            left, top, right, bottom
        )
        if box.height < 0.8 * FLAT_DIGIT_PX:  # it has lost its top or foot, and must not be stretched to hide that
            box = box._replace(top=top + SLACK_PX, bottom=bottom - SLACK_PX)
        crops.append(make_crop(ink, box))
    return crops
