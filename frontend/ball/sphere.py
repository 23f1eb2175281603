"""The ball as a unit sphere: x right, y down, z towards the camera."""

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey, Mask, Picture
from numbra.frontend.ball.exposures import whiteness
from numbra.frontend.ball.outline import Outline
from numbra.frontend.image import shrink

CAMERA_DISTANCE = 10  # in ball radii; 8 to 12 fits real rigs, and the ellipse fit of each print absorbs the rest
LIMB_Z = 0.17  # beyond 80° from the camera nothing can be made out
WORKING_PX = 280  # across the ball and its margin: the smallest prints still span a flat print's pixels
MAP_PX, MAP_SCALE = 128, 70  # the stereographic map's side, and its pixels per unit

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Sphere:
    """A ball cut out of its frame at working size; centre and radius are in the cut-out's pixels."""

    grey: Grey
    x: float
    y: float
    radius: float

    def project(self, points: Array) -> tuple[Array, Array]:
        """Return the columns and rows at which points (3, …) of the sphere show."""
        scale = np.float32(self.radius * (CAMERA_DISTANCE**2 - 1) ** 0.5) / (CAMERA_DISTANCE - points[2])
        return self.x + points[0] * scale, self.y + points[1] * scale

    def sample(self, columns: Array, rows: Array) -> Grey:
        return cv2.remap(self.grey, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    @property
    def is_cut_off(self) -> bool:
        height, width = self.grey.shape
        return min(self.x, self.y, width - self.x, height - self.y) < self.radius - 1

    def shows(self, disc: "Disc") -> bool:
        """Return whether all of a disc is surely in view."""
        return not self.is_cut_off and math.cos(math.acos(min(disc.centre[2], 1)) + 1.1 * disc.radius) > LIMB_Z

    def in_view(self, columns: Array, rows: Array, depths: Array) -> Mask:
        """Return which points lie on this side of the limb, and within the frame."""
        seen, (height, width) = depths > LIMB_Z, self.grey.shape
        if self.is_cut_off:
            seen &= (columns > -1) & (columns < width) & (rows > -1) & (rows < height)
        return seen


@dataclass(frozen=True, eq=False)
class Disc:
    """A round patch of the ball. `size` is its radius on the plane that touches the ball at its centre."""

    centre: Point
    size: float

    @property
    def radius(self) -> float:
        """In radians."""
        return math.asin(min(self.size, 1))

    @property
    def tilt_deg(self) -> float:
        return math.degrees(math.acos(min(self.centre[2], 1)))

    @property
    def axes(self) -> tuple[Point, Point, Point]:
        """The rotation that takes the point facing the camera to the centre, without twist."""
        x, y, z = self.centre
        k = 1 / (1 + z)
        return (1 - x * x * k, -x * y * k, x), (-x * y * k, 1 - y * y * k, y), (-x, -y, z)

    def point_at(self, u: float, v: float) -> Point:
        """Return the point of the ball under a point of the tangent plane."""
        (a, b, c), (d, e, f), (g, h, i) = self.axes
        w = math.sqrt(max(1 - u * u - v * v, 0))
        return a * u + b * v + c * w, d * u + e * v + f * w, g * u + h * v + i * w

    def angle_to(self, other: "Disc") -> float:
        return 2 * math.asin(min(math.dist(self.centre, other.centre) / 2, 1))


def cut_out(frame: Picture, outline: Outline) -> Sphere:
    reach = outline.radius * 1.05
    left, top = max(int(outline.x - reach), 0), max(int(outline.y - reach), 0)
    region = frame[top : max(int(outline.y + reach), top) + 1, left : max(int(outline.x + reach), left) + 1]
    grey = whiteness(shrink(region, WORKING_PX))
    scale = max(grey.shape) / max(region.shape[:2])
    x, y = (outline.x - left + 0.5) * scale - 0.5, (outline.y - top + 0.5) * scale - 0.5
    return Sphere(grey, x, y, outline.radius * scale)


def _stereographic_points() -> Array:
    v, u = (np.mgrid[:MAP_PX, :MAP_PX] - (MAP_PX - 1) / 2) / MAP_SCALE
    square = u * u + v * v
    inside = np.minimum(1, np.sqrt((1 - LIMB_Z) / (1 + LIMB_Z) / square))  # repeat the limb outwards: no false edge
    u, v, square = u * inside, v * inside, square * inside**2
    return np.asarray(np.stack([2 * u, 2 * v, 1 - square]) / (1 + square), np.float32)


MAP_COLUMNS, MAP_ROWS = Sphere(np.zeros((1, 1), np.uint8), 0, 0, 1).project(_stereographic_points())


def unwarp(sphere: Sphere) -> Grey:
    """Return the stereographic map of the ball, on which every circle on the ball is a circle."""
    return sphere.sample(MAP_COLUMNS * sphere.radius + sphere.x, MAP_ROWS * sphere.radius + sphere.y)


def from_map(x: float, y: float, radius: float) -> Disc:
    """Return the disc on the ball that shows as this circle on the map."""
    distance, heading = cmath.polar((complex(x, y) - (1 + 1j) * (MAP_PX - 1) / 2) / MAP_SCALE)
    far, near = math.atan(distance + radius / MAP_SCALE), math.atan(distance - radius / MAP_SCALE)
    out = cmath.rect(math.sin(far + near), heading)
    return Disc((out.real, out.imag, math.cos(far + near)), math.sin(min(far - near, math.pi / 2)))


def from_tangent_plane(axes: Array, plane: Array) -> Array:
    """Return the sphere's points (..., 3, M) that lie under points (..., 2, M) of a tangent plane."""
    squares = np.square(plane)
    depth = np.sqrt(np.maximum(1 - squares[..., :1, :] - squares[..., 1:, :], 0))
    points: Array = axes @ np.concatenate([plane, depth], -2)
    return points
