"""The ball as a unit sphere: x right, y down, z towards the camera."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey, Mask, Picture
from numbra.frontend.ball.exposures import whiteness
from numbra.frontend.ball.outline import Outline
from numbra.frontend.image import shrink

CAMERA_DISTANCE = 10  # in ball radii; 8 to 12 fits real rigs, and the ellipse fit of each print absorbs the rest
LIMB_Z = 0.17  # beyond 80° from the camera nothing can be made out
WORKING_PX = 280  # across the ball and its margin: the smallest prints still span a face's pixels
MAP_PX, MAP_SCALE = 128, 70  # the stereographic map's side, and its pixels per unit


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

    def in_view(self, columns: Array, rows: Array, depths: Array) -> Mask:
        """Return which points lie on this side of the limb, and within the frame."""
        seen, (height, width) = depths > LIMB_Z, self.grey.shape
        if min(self.x, self.y, width - self.x, height - self.y) < self.radius - 1:
            seen &= (columns > -1) & (columns < width) & (rows > -1) & (rows < height)
        return seen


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


MAP_POINTS = _stereographic_points()


def unwarp(sphere: Sphere) -> Grey:
    """Return the stereographic map of the ball, on which every circle on the ball is a circle."""
    return sphere.sample(*sphere.project(MAP_POINTS))


def from_map(circles: Array) -> tuple[Array, Array]:
    """Return the centres (N, 3) and angular radii of circles given as rows of x, y and radius on the map."""
    u, v = ((circles[:, :2] - (MAP_PX - 1) / 2) / MAP_SCALE).T
    distance, radius, heading = np.hypot(u, v), circles[:, 2] / MAP_SCALE, np.arctan2(v, u)
    far, near = np.arctan(distance + radius), np.arctan(distance - radius)
    tilt = far + near
    return np.stack([np.sin(tilt) * np.cos(heading), np.sin(tilt) * np.sin(heading), np.cos(tilt)], 1), far - near


def tangent_axes(centres: Array) -> Array:
    """Return, for each centre, the rotation (N, 3, 3) that takes the point facing the camera there without twist."""
    x, y, z = centres.T
    k = 1 / (1 + z)
    rows = [[1 - x * x * k, -x * y * k, x], [-x * y * k, 1 - y * y * k, y], [-x, -y, z]]
    return np.array(rows, np.float32).transpose(2, 0, 1)


def from_tangent_plane(axes: Array, plane: Array) -> Array:
    """Return the sphere's points (..., 3, M) that lie under points (..., 2, M) of a tangent plane."""
    depth = np.sqrt(np.maximum(1 - np.square(plane).sum(-2, keepdims=True), 0))
    points: Array = axes @ np.concatenate([plane, depth], -2)
    return points
