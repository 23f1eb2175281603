"""From a print's pose to the picture that the print network judges, and to the crops that a recognizer reads."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey
from numbra.frontend.ball.sphere import Pose, Sphere, flatten_prints, square_grid
from numbra.frontend.crop import Box, find_ink, make_crop

VIEW_ROWS, VIEW_COLUMNS, VIEW_DIGIT_PX = 56, 64, 21  # the judge's view reaches the marks above and below the digits
VIEW_REACH = 2.0  # digit heights to each side, to a wide panel's edge: the view is squeezed towards its ends
_EVEN = square_grid(VIEW_COLUMNS, VIEW_DIGIT_PX)[1:-1]
_EDGE = VIEW_COLUMNS / 2 / VIEW_DIGIT_PX
VIEW = (_EVEN + (VIEW_REACH - _EDGE) * (_EVEN.real / _EDGE) ** 5).astype(np.complex64)
FLAT_PX, FLAT_DIGIT_PX = 84, 36
FLAT = square_grid(FLAT_PX, FLAT_DIGIT_PX)
MIDDLE = (FLAT_PX - 1) / 2
STROKE_PX = 19
INK_LEVEL = 0.45  # of a digit's full ink: smudges stay below it
SLACK_PX = 2  # by which the network's bounds of a digit may be off

Span = tuple[float, float]  # a digit's left and right edge, in digit heights from the print's middle


def judges_view(sphere: Sphere, pose: Pose, light: bool, grid: Array = VIEW) -> Grey:
    """Return the print and its surroundings, flat and upright, with the ink made bright."""
    return judges_views([sphere], [pose], light, grid)[0]


def judges_views(spheres: Sequence[Sphere], poses: Sequence[Pose], light: bool, grid: Array = VIEW) -> list[Grey]:
    return [flat if light else ~flat for flat in flatten_prints(spheres, poses, grid)]


def flat_ink(sphere: Sphere, pose: Pose, light: bool) -> Array:
    """Return a print's ink, flat and upright, for `cut_digits`."""
    return flat_inks([sphere], [pose], light)[0]


def flat_inks(spheres: Sequence[Sphere], poses: Sequence[Pose], light: bool) -> list[Array]:
    return [find_ink(~flat if light else flat, STROKE_PX) for flat in flatten_prints(spheres, poses, FLAT)]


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
