"""Find the prints on a ball: rings, open rings and discs are all bright inside a darker edge."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey
from numbra.frontend.ball.circles import RAY_X, RAY_Y, RAYS, fit_loops, propose_circles
from numbra.frontend.ball.sphere import Sphere, from_map, from_tangent_plane, tangent_axes

MAP_RADII_PX = np.geomspace(8, 42, 19)
STEPS = np.linspace(0.72, 1.28, 23, dtype=np.float32)
RAY_POINTS = (np.stack([RAY_X, RAY_Y])[..., None] * STEPS).reshape(2, -1)
FAINTEST_EDGE = 0.03  # share of the light lost over two steps
SMALLEST_DEG, LARGEST_DEG = 12, 50  # angular radius
SMALLEST_PX = 8.5  # a smaller loop is the eye of a digit, or too coarse to read
MAX_TILT_DEG = 72  # further out, half the print is behind the limb
MIN_SUPPORT, WHOLE = 0.55, 0.8
FAR_OFF = 0.05  # of a print's radius
SAME_SIZE = 0.22  # the prints of one ball differ in radius by less than this share
MAX_PRINTS = 6
MAX_GUESSES, WEAKEST_GUESS = 16, 0.2


@dataclass(frozen=True)
class Print:
    """Where a print lies. `stretch` (2, 2) takes the unit circle to its inner edge on the tangent plane."""

    axes: Array
    stretch: Array
    support: float  # the share of its edge, of that in view, that was found
    missing: Array  # for each of the rays, whether the edge is not there

    @cached_property
    def gap(self) -> tuple[float, float]:
        """The heading, in radians, of the longest missing arc, and how near its chord comes to the centre."""
        found = np.flatnonzero(~self.missing).tolist()
        length, start = max((after - ray, ray) for ray, after in pairwise([*found, found[0] + RAYS]))
        return 2 * math.pi * (start + length / 2) / RAYS, math.cos(math.pi * (length - 1) / RAYS)

    @property
    def centre(self) -> Array:
        return self.axes[:, 2]

    @cached_property
    def radius(self) -> float:
        """In radians."""
        return math.asin(min(float(self.stretch[0, 0] + self.stretch[1, 1]) / 2, 1.0))

    @cached_property
    def tilt_deg(self) -> float:
        return self.tilt_at(0, 0)

    def tilt_at(self, x: float, y: float) -> float:
        """Return, in degrees, how far the surface leans away at a point of the print, given in its radii."""
        (a, b), (c, d) = self.stretch.tolist()
        u, v = a * x + b * y, c * x + d * y
        across, down, out = self.axes[2].tolist()
        return math.degrees(math.acos(min(across * u + down * v + out * math.sqrt(max(1 - u * u - v * v, 0)), 1)))

    def angle_to(self, other: "Print") -> float:
        return math.acos(min(float(self.centre @ other.centre), 1.0))


def find_prints(sphere: Sphere, unwarped: Grey) -> list[Print]:
    """Return every well-supported loop that may be a print, the best first. Some may overlap."""
    centres, radii = from_map(propose_circles(unwarped, MAP_RADII_PX, MAX_GUESSES, WEAKEST_GUESS, bright_inside=True))
    keep = _plausible(centres, np.sin(radii))
    if not keep.any():
        return []
    smooth = Sphere(cv2.GaussianBlur(sphere.grey, (3, 3), 0.7), sphere.x, sphere.y, sphere.radius)
    guessed = centres[keep]
    centres, radii, skew, support, found = traced = _trace(smooth, guessed, np.sin(radii[keep]))
    # A loop that lay far from its guess was traced askew: trace it again from its own centre.
    again = (np.linalg.norm(centres - guessed, axis=1) > FAR_OFF * radii) | (support < WHOLE)
    again &= (support >= 0.75 * MIN_SUPPORT) & _plausible(centres, radii)
    again &= (support >= WHOLE) | ~np.any((centres @ centres.T > np.cos(radii)) & (support >= WHOLE), axis=1)
    if again.any():
        for part, better in zip(traced, _trace(smooth, centres[again], radii[again]), strict=True):
            part[again] = better
    keep = (support >= MIN_SUPPORT) & _plausible(centres, radii) & (radii * sphere.radius >= SMALLEST_PX)
    axes, (a, b) = tangent_axes(centres), skew.T
    stretch = (np.array([[1 + a, b], [b, 1 - a]]) * radii).astype(np.float32).transpose(2, 0, 1)
    prints = [Print(axes[at], stretch[at], float(support[at]), ~found[at]) for at in np.flatnonzero(keep)]
    return sorted(prints, key=lambda loop: -loop.support * (1 + loop.centre[2]))


def _plausible(centres: Array, radii: Array) -> Array:
    smallest, largest = math.sin(math.radians(SMALLEST_DEG)), math.sin(math.radians(LARGEST_DEG))
    return np.asarray((centres[:, 2] > math.cos(math.radians(MAX_TILT_DEG))) & (radii > smallest) & (radii < largest))


def _trace(sphere: Sphere, centres: Array, radii: Array) -> tuple[Array, Array, Array, Array, Array]:
    """Return better centres and radii, with each loop's ellipticity, support and the rays that met it."""
    axes = tangent_axes(centres)
    points = from_tangent_plane(axes, RAY_POINTS * radii.astype(np.float32)[:, None, None])
    columns, rows = sphere.project(points.transpose(1, 0, 2))
    grey, seen = sphere.sample(columns, rows), sphere.in_view(columns, rows, points[:, 2])
    rays, seen = grey.reshape(-1, RAYS, len(STEPS)).astype(np.float32), seen.reshape(-1, RAYS, len(STEPS))
    edges = (
        (rays[..., :-2] - rays[..., 2:])
        / (cv2.reduce(rays.reshape(-1, len(STEPS)), 1, cv2.REDUCE_MAX).reshape(-1, RAYS, 1) + 12)
        * seen[..., 2:]
    )
    loops = fit_loops(edges, STEPS[1:-1], 5, FAINTEST_EDGE)
    in_view = np.maximum(seen[..., len(STEPS) // 2 + 2].sum(1), 0.7 * RAYS)
    moved = from_tangent_plane(axes, (loops.shape[:, 1:3] * radii[:, None])[..., None])[..., 0]
    size = loops.shape[:, 0]
    support = np.minimum(loops.on_edge.sum(1) / in_view, 1)
    return moved, radii * size, loops.shape[:, 3:] / size[:, None], support, loops.on_edge


def innermost(prints: list[Print]) -> list[Print]:
    """Drop each loop that has another just inside it: the number is within the innermost ring."""

    def encloses(outer: Print, inner: Print) -> bool:
        smaller = 0.55 < inner.radius / outer.radius < 0.93 and inner.support > 0.8 * outer.support
        return smaller and outer.angle_to(inner) < 0.15 * outer.radius

    return [outer for outer in prints if not any(encloses(outer, inner) for inner in prints)]


def fits_beside(found: Print, others: list[Print]) -> bool:
    """Return whether a loop can be one more print on the ball that has `others`."""
    alike = not others or abs(found.radius / others[0].radius - 1) < SAME_SIZE
    apart = all(found.angle_to(other) > 0.85 * (found.radius + other.radius) for other in others)
    return alike and apart and len(others) < MAX_PRINTS
