"""One print, flattened onto its own tangent plane, and its ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey, Ink
from numbra.frontend.ball.prints import Print
from numbra.frontend.ball.sphere import Sphere, from_tangent_plane
from numbra.frontend.crop import find_ink, find_pieces, select_pieces

FLAT_PX = 80
RADIUS_PX = 38  # of the print's inner edge
MIDDLE = (FLAT_PX - 1) / 2
MESH_PX = FLAT_PX // 4  # the sphere is smooth enough to project every fourth pixel, and interpolate
MESH = ((4 * np.mgrid[:MESH_PX, :MESH_PX][::-1] + 1.5 - MIDDLE) / RADIUS_PX).astype(np.float32).reshape(2, -1)
DISTANCE = np.hypot(*(np.mgrid[:FLAT_PX, :FLAT_PX] - MIDDLE)) / RADIUS_PX
INSIDE = (DISTANCE < 0.93).astype(np.float32)  # clear of the ring's soft edge
STROKE_PX = 19
INK_LEVEL = 0.45  # of the print's full ink: smudges stay below it
FAINTEST_INK = 0.12
SPECK_PX = 7
RIM = 0.72  # ink that lies wholly outside this radius, and reaches the edge, belongs to the ring
SAMPLED = np.flatnonzero(DISTANCE < RIM)[::3].copy()
BRIM = np.flatnonzero((DISTANCE < RIM) & (DISTANCE > RIM - 1.5 / RADIUS_PX))  # no piece gets further in but over these
EDGE = np.flatnonzero(INSIDE * (DISTANCE > 0.9))


@dataclass(frozen=True, eq=False)
class FlatPrint:
    """`ink` is 1 at the print's full strength. `strokes` is 255 on it, but not on specks or the ring."""

    place: Print
    grey: Grey
    ink: Ink
    strokes: Grey


def flatten(sphere: Sphere, place: Print) -> FlatPrint | None:
    """Return the print, flattened straight from the source pixels, or None if nothing is printed in it."""
    points = from_tangent_plane(np.array(place.axes, np.float32), place.stretch @ MESH)
    columns, rows = map(_refine, sphere.project(points))
    grey = sphere.sample(columns, rows)
    ink = find_ink(grey, STROKE_PX)
    ink *= INSIDE
    if not sphere.shows(place):
        ink *= sphere.in_view(columns, rows, _refine(points[2]))
    full = float(np.sort(ink.take(SAMPLED))[-len(SAMPLED) // 25])
    if full < FAINTEST_INK:
        return None
    ink *= 1 / full
    labels, pieces, areas = find_pieces(ink > INK_LEVEL)
    ring = set(labels.take(EDGE).tolist()).difference(labels.take(BRIM).tolist())
    kept = [label for label in pieces if areas[label] >= SPECK_PX and label not in ring]
    return FlatPrint(place, grey, ink, select_pieces(labels, kept).view(np.uint8) * np.uint8(255)) if kept else None


def _refine(mesh: Array) -> Array:
    return cv2.resize(mesh.reshape(MESH_PX, MESH_PX), (FLAT_PX, FLAT_PX))
