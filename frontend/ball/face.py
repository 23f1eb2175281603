"""One print, flattened onto its own tangent plane, and its ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Grey, Ink, Mask
from numbra.frontend.ball.prints import Print
from numbra.frontend.ball.sphere import Sphere, from_tangent_plane
from numbra.frontend.crop import find_ink

FACE_PX = 80
RADIUS_PX = 38  # of the print's inner edge
MIDDLE = (FACE_PX - 1) / 2
PLANE = ((np.mgrid[:FACE_PX, :FACE_PX][::-1] - MIDDLE) / RADIUS_PX).astype(np.float32)
DISTANCE = np.hypot(*PLANE)
INSIDE = DISTANCE < 0.93  # clear of the ring's soft edge
STROKE_PX = 19
INK_LEVEL = 0.45  # of the print's full ink: smudges stay below it
FAINTEST_INK = 0.12
SPECK_PX = 7
RIM = 0.72  # ink that lies wholly outside this radius, and reaches the edge, belongs to the ring


@dataclass(frozen=True)
class Face:
    """`ink` is 1 at the print's full strength. `marks` leaves out specks and what is left of the ring."""

    place: Print
    grey: Grey
    seen: Mask
    ink: Ink
    marks: Mask


def flatten(sphere: Sphere, place: Print) -> Face | None:
    """Return the print's face, straight from the source pixels, or None if nothing is printed in it."""
    points = from_tangent_plane(place.axes, place.stretch @ PLANE.reshape(2, -1))
    grey, seen = sphere.sample(points.reshape(3, FACE_PX, FACE_PX))
    ink = find_ink(grey, STROKE_PX) * (seen & INSIDE)
    central = ink[DISTANCE < RIM]
    full = float(np.partition(central, -len(central) // 25)[-len(central) // 25])
    if full < FAINTEST_INK:
        return None
    ink /= full
    count, labels, stats, _ = cv2.connectedComponentsWithStats((ink > INK_LEVEL).view(np.uint8))
    reaches_in = np.bincount(labels[DISTANCE < RIM], minlength=count) > 0
    reaches_out = np.bincount(labels[DISTANCE > 0.9], minlength=count) > 0
    keep = (stats[:, cv2.CC_STAT_AREA] >= SPECK_PX) & (reaches_in | ~reaches_out)
    keep[0] = False
    return Face(place, grey, seen, ink, keep[labels]) if keep.any() else None
