"""Unwarp a ball. Points on it are complex numbers on its stereographic map, which keeps the shape of a small print.

The point that faces the camera is 0, and one that is tilted by an angle lies at the tangent of half that angle.
"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey, Picture
from numbra.frontend.ball.exposures import whiteness
from numbra.frontend.ball.outline import Outline, sample
from numbra.frontend.image import shrink

CAMERA_DISTANCE = 10  # in ball radii; the print network is trained to put up with 4 to 20
LIMB = 0.78  # on the map, a tilt of 76°; beyond it the frame is shown at an even pace, as nothing is legible there
PAST_LIMB = 0.2  # that pace, in ball radii for a unit of the map
MARGIN = 1.08  # of the cut-out, in ball radii
WORKING_RADIUS_PX = 100
MAP_PX, MAP_SCALE = 160, 108  # the map's side, and its pixels for a unit: it reaches a tilt of 73°
MAP_MIDDLE = (1 + 1j) * (MAP_PX - 1) / 2
MESH = 4  # the sphere is smooth enough to project every fourth pixel, and interpolate
SOFTEN_FROM_PX = 2.2  # between samples: sparser ones would alias a sharp picture
FOCAL = math.sqrt(CAMERA_DISTANCE**2 - 1)


def project(points: Array) -> Array:
    """Return where points of the map show, from the ball's centre and in its radii."""
    reach = np.maximum(np.abs(points), np.float32(1e-6))
    near = np.minimum(reach, LIMB)
    shown = near * (2 * FOCAL) / (near * near * (CAMERA_DISTANCE + 1) + (CAMERA_DISTANCE - 1)) + PAST_LIMB * (
        reach - near
    )
    return np.asarray(points * (shown / reach))


def unproject(places: Array) -> Array:
    """Return the points of the map that show at places within the unit circle."""
    depth = np.sqrt(np.maximum(1 - np.abs(places) ** 2, 0))
    return np.asarray(places * FOCAL / ((CAMERA_DISTANCE + 1) * (1 + depth)))


def square_grid(side_px: int, unit_px: float) -> Array:
    """Return the places of every MESH-th pixel of a square picture, from its middle and in units of `unit_px`."""
    line = (np.arange(-MESH, side_px + MESH, MESH) + (MESH - 1) / 2 - (side_px - 1) / 2) / unit_px
    return (line + 1j * line[:, None]).astype(np.complex64)


def _refined(mesh: Array) -> Array:
    pairs = np.ascontiguousarray(mesh, np.complex64).view(np.float32).reshape(*mesh.shape, 2)
    return cv2.resize(pairs, None, fx=MESH, fy=MESH)[MESH:-MESH, MESH:-MESH].view(np.complex64)[..., 0]


MAP_PLACES = project(_refined(square_grid(MAP_PX, MAP_SCALE)))


def _to_map(points: Array, centre: complex | Array, size: complex | Array) -> Array:
    turned = points * size
    return np.asarray((turned + centre) / (1 - turned * centre.conjugate()))


@dataclass(frozen=True)
class Pose:
    """Where a print lies. It turns the ball so that `centre` faces the camera, then turns and scales by `size`.

    A print's own plane has x to the right and y down, in digit heights from the middle of its digits.
    """

    centre: complex
    size: complex

    @property
    def tilt_deg(self) -> float:
        return math.degrees(2 * math.atan(abs(self.centre)))

    def to_map(self, points: Array) -> Array:
        return _to_map(points, self.centre, self.size)

    def from_map(self, points: Array) -> Array:
        return np.asarray((points - self.centre) / ((1 + points * self.centre.conjugate()) * self.size))

    def moved(self, shift: complex, change: complex) -> "Pose":
        """Return the pose with its middle at `shift` on this one's plane, and its size times e to the `change`."""
        turned = shift * self.size
        below = 1 - turned * self.centre.conjugate()
        centre = (turned + self.centre) / below
        stretch = (1 + abs(self.centre) ** 2) / (below * below * (1 + abs(centre) ** 2))
        return Pose(centre, self.size * stretch * cmath.exp(change))

    def distance_to(self, other: "Pose") -> float:
        """Return how far apart the two middles are, in this one's digit heights."""
        return abs((other.centre - self.centre) / ((1 + other.centre * self.centre.conjugate()) * self.size))


class Sphere:
    """A ball cut out of its frame, in grey and at working size."""

    def __init__(self, frame: Picture, outline: Outline) -> None:
        self.outline, reach = outline, outline.radius * MARGIN
        height, width = frame.shape[:2]
        left, top = min(max(int(outline.x - reach), 0), width - 1), min(max(int(outline.y - reach), 0), height - 1)
        region = frame[top : max(int(outline.y + reach), top) + 1, left : max(int(outline.x + reach), left) + 1]
        longest = max(region.shape[:2])
        self.grey = whiteness(shrink(region, longest * WORKING_RADIUS_PX / outline.radius))
        scale = max(self.grey.shape) / longest
        self._centre = (outline.centre - complex(left, top) + 0.5 + 0.5j) * scale - 0.5 - 0.5j
        self._radius = outline.radius * scale

    @cached_property
    def map(self) -> Grey:
        return sample(self.grey, MAP_PLACES * self._radius + self._centre)

    @cached_property
    def _soft(self) -> Grey:
        return cv2.blur(self.grey, (3, 3))

    def to_frame(self, points: Array) -> Array:
        return np.asarray(project(points) * self.outline.radius + self.outline.centre)

    def from_frame(self, places: Array) -> Array:
        return unproject((places - self.outline.centre) / self.outline.radius)


def flatten_prints(spheres: Sequence[Sphere], poses: Sequence[Pose], grid: Array) -> list[Grey]:
    """Return the print at each pose on its sphere, flat and upright, on a `square_grid`."""
    table = [(pose.centre, pose.size, on._radius, on._centre) for on, pose in zip(spheres, poses, strict=True)]
    centres, sizes, radii, middles = np.array(table, np.complex64).T[:, :, None, None]
    meshes = project(_to_map(grid, centres, sizes)) * radii + middles
    grid_step = 2 * abs(complex(grid[1, 0] - grid[0, 0])) / MESH
    prints = []
    for sphere, pose, mesh in zip(spheres, poses, meshes, strict=True):
        is_sparse = grid_step * abs(pose.size) * sphere._radius > SOFTEN_FROM_PX
        prints.append(sample(sphere._soft if is_sparse else sphere.grey, _refined(mesh)))
    return prints
