"""Find the prints on a ball: rings, open rings and discs are all bright inside a darker edge."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey
from numbra.frontend.ball.circles import RAY_X, RAY_Y, RAYS, fit_loops, propose_circles
from numbra.frontend.ball.sphere import Sphere, from_map, from_tangent_plane, tangent_axes

MAP_RADII_PX = np.geomspace(8, 38, 18)
STEPS = np.linspace(0.72, 1.28, 23, dtype=np.float32)
RAY_POINTS = (np.stack([RAY_X, RAY_Y])[..., None] * STEPS).reshape(2, -1)
FAINTEST_EDGE = 0.03  # share of the light lost over two steps
SMALLEST_DEG, LARGEST_DEG = 12, 50  # angular radius
MAX_TILT_DEG = 72  # further out, half the print is behind the limb
MIN_SUPPORT = 0.55
SAME_SIZE = 0.22  # the prints of one ball differ in radius by less than this share
MAX_PRINTS = 6


@dataclass(frozen=True)
class Print:
    """Where a print lies. `stretch` (2, 2) takes the unit circle to its inner edge on the tangent plane."""

    axes: Array
    stretch: Array
    support: float  # the share of its edge, of that in view, that was found

    @property
    def centre(self) -> Array:
        return self.axes[:, 2]

    @property
    def radius(self) -> float:
        """In radians."""
        return float(np.arcsin(min(float(self.stretch[0, 0] + self.stretch[1, 1]) / 2, 1)))

    @property
    def tilt_deg(self) -> float:
        return float(np.degrees(np.arccos(min(self.centre[2], 1))))

    def angle_to(self, other: "Print") -> float:
        return float(np.arccos(min(self.centre @ other.centre, 1)))


def find_prints(sphere: Sphere, unwarped: Grey) -> list[Print]:
    """Return every well-supported loop that may be a print, the best first. Some may overlap."""
    centres, radii = from_map(propose_circles(unwarped, MAP_RADII_PX, 14, bright_inside=True))
    radii = np.sin(radii)
    smooth = Sphere(cv2.GaussianBlur(sphere.grey, (3, 3), 0.7), sphere.x, sphere.y, sphere.radius)
    support = np.ones(len(radii))
    for least in (0, 0.75 * MIN_SUPPORT):  # the second pass starts on the first one's centre
        keep = (support >= least) & _plausible(centres, radii)
        if not keep.any():
            return []
        centres, radii, skew, support = _trace(smooth, centres[keep], radii[keep])
    keep = (support >= MIN_SUPPORT) & _plausible(centres, radii)
    prints = [
        Print(axes, np.array([[1 + a, b], [b, 1 - a]], np.float32) * np.float32(radius), float(share))
        for axes, radius, (a, b), share in zip(
            tangent_axes(centres[keep]), radii[keep], skew[keep], support[keep], strict=True
        )
    ]
    return sorted(prints, key=lambda found: -found.support * (1 + found.centre[2]))


def _plausible(centres: Array, radii: Array) -> Array:
    smallest, largest = np.sin(np.radians([SMALLEST_DEG, LARGEST_DEG]))
    return np.asarray((centres[:, 2] > np.cos(np.radians(MAX_TILT_DEG))) & (radii > smallest) & (radii < largest))


def _trace(sphere: Sphere, centres: Array, radii: Array) -> tuple[Array, Array, Array, Array]:
    """Return better centres and radii, with each loop's ellipticity and support."""
    axes = tangent_axes(centres)
    points = from_tangent_plane(axes, RAY_POINTS * radii.astype(np.float32)[:, None, None])
    grey, seen = sphere.sample(points.transpose(1, 0, 2))
    rays, seen = grey.reshape(-1, RAYS, len(STEPS)).astype(np.float32), seen.reshape(-1, RAYS, len(STEPS))
    edges = (rays[..., :-2] - rays[..., 2:]) / (rays.max(2, keepdims=True) + 12) * seen[..., 2:]
    loops = fit_loops(edges, STEPS[1:-1], 5, FAINTEST_EDGE)
    in_view = np.maximum(seen[..., len(STEPS) // 2 + 2].sum(1), 0.7 * RAYS)
    moved = from_tangent_plane(axes, (loops.shape[:, 1:3] * radii[:, None])[..., None])[..., 0]
    size = loops.shape[:, 0]
    return moved, radii * size, loops.shape[:, 3:] / size[:, None], np.minimum(loops.on_edge.sum(1) / in_view, 1)


def innermost(prints: list[Print]) -> list[Print]:
    """Drop each loop that has another just inside it: the number is within the innermost ring."""

    def encloses(outer: Print, inner: Print) -> bool:
        concentric = outer.angle_to(inner) < 0.15 * outer.radius
        return concentric and 0.55 < inner.radius / outer.radius < 0.93 and inner.support > 0.8 * outer.support

    return [outer for outer in prints if not any(encloses(outer, inner) for inner in prints)]


def fits_beside(found: Print, others: list[Print]) -> bool:
    """Return whether a loop can be one more print on the ball that has `others`."""
    alike = not others or abs(found.radius / others[0].radius - 1) < SAME_SIZE
    apart = all(found.angle_to(other) > 0.85 * (found.radius + other.radius) for other in others)
    return alike and apart and len(others) < MAX_PRINTS
