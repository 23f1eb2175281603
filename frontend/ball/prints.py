"""Find the prints on a ball: rings, open rings and discs are all bright inside a darker edge."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey
from numbra.frontend.ball.circles import RAY_X, RAY_Y, RAYS, fit_loops
from numbra.frontend.ball.hough import Edges, HoughAccumulator, find_edges
from numbra.frontend.ball.sphere import MAP_PX, Disc, Sphere, from_map, from_tangent_plane

MAP_RADII_PX = 8, 42
ROUGH = HoughAccumulator(
    (MAP_PX, MAP_PX), MAP_RADII_PX, count=12, cell_px=3
)  # finds the clear prints, but loses worn ones
EXACT = HoughAccumulator((MAP_PX, MAP_PX), MAP_RADII_PX, count=19, cell_px=2)
STEPS = np.linspace(0.72, 1.28, 23, dtype=np.float32)
RAY_POINTS = (np.stack([RAY_X, RAY_Y])[..., None] * STEPS).reshape(2, -1)
FAINTEST_EDGE = 0.03  # share of the light lost over two steps
SMALLEST_DEG, LARGEST_DEG = 12, 50  # angular radius
SMALLEST_PX = 8.5  # a smaller loop is the eye of a digit, or too coarse to read
MAX_TILT_DEG = 72  # further out, half the print is behind the limb
MIN_EDGE_SHARE, WHOLE = 0.55, 0.8
FAR_OFF = 0.11  # of a print's radius
SAME_SIZE = 0.22  # the prints of one ball differ in radius by less than this share
INNER_RING = 0.55, 0.93  # its radius, in those of the outer ring
MAX_PRINTS = 6
MAX_GUESSES, WEAKEST_GUESS = 16, 0.2


@dataclass(frozen=True, eq=False)
class Print(Disc):
    """Where a print lies. `stretch` (2, 2) takes the unit circle to its inner edge on the tangent plane."""

    stretch: Array
    edge_share: float  # the share of its edge, of that in view, that was found
    missing: Array  # for each of the rays, whether the edge is not there

    @cached_property
    def gap(self) -> tuple[float, float]:
        """The heading, in radians, of the longest missing arc, and how near its chord comes to the centre."""
        twice_round = np.tile(self.missing, 2)  # so that an arc may run through the first ray
        starts, ends = np.flatnonzero(np.diff(twice_round, prepend=False, append=False)).reshape(-1, 2).T
        if not len(starts):
            return 0, 1
        longest = (ends - starts).argmax()
        start, length = int(starts[longest]), int(ends[longest] - starts[longest])
        middle = start + (length - 1) / 2
        return 2 * math.pi * middle / RAYS, math.cos(math.pi * length / RAYS)

    def tilt_at(self, x: float, y: float) -> float:
        """Return, in degrees, how far the surface leans away at a point of the print, given in its radii."""
        (a, b), (c, d) = self.stretch.tolist()
        return math.degrees(math.acos(min(self.point_at(a * x + b * y, c * x + d * y)[2], 1)))


class PrintFinder:
    """Guesses where a ball's prints are, roughly or exactly, and traces the guesses."""

    def __init__(self, sphere: Sphere, unwarped: Grey) -> None:
        self._edges = find_edges(unwarped)
        self._sphere = Sphere(cv2.GaussianBlur(sphere.grey, (3, 3), 0), sphere.x, sphere.y, sphere.radius)

    def clearest(self, count: int) -> list[Print]:
        """Return the loops at the strongest few guesses that can all be prints of one ball."""
        chosen: list[Disc] = []
        for guess in _guesses(ROUGH, self._edges):
            if fits_beside(guess, chosen):
                chosen.append(guess)
            if len(chosen) == count:
                break
        return self._follow(chosen, [])

    def all(self, known: list[Print]) -> list[Print]:
        """Return every loop with enough of its edge that may be a print, the best first. Some may overlap.

        Those of the `known` prints that are whole are kept as they are.
        """
        whole = [loop for loop in known if loop.edge_share >= WHOLE]
        return self._follow([guess for guess in _guesses(EXACT, self._edges) if _is_new(guess, whole)], whole)

    def _follow(self, guesses: list[Disc], known: list[Print]) -> list[Print]:
        loops = _trace(self._sphere, guesses)
        whole = known + [loop for loop in loops if loop.edge_share >= WHOLE]
        again = [loop for guess, loop in zip(guesses, loops, strict=True) if _is_askew(loop, guess, whole)]
        found = [
            loop
            for loop in [loop for loop in loops if loop not in again] + _trace(self._sphere, again)
            if loop.edge_share >= MIN_EDGE_SHARE and _plausible(loop) and loop.size * self._sphere.radius >= SMALLEST_PX
        ]
        return sorted(known + found, key=lambda loop: -loop.edge_share * (1 + loop.centre[2]))


def _guesses(accumulator: HoughAccumulator, edges: Edges) -> Iterator[Disc]:
    circles = islice(accumulator.propose(edges, WEAKEST_GUESS), MAX_GUESSES)
    return filter(_plausible, (from_map(*circle) for circle in circles))


def _is_new(guess: Disc, whole: list[Print]) -> bool:
    """Return whether a guess may be an inner ring of a known print, or another print."""
    for loop in whole:
        off_centre, size = guess.angle_to(loop) / loop.radius, guess.size / loop.size
        if off_centre < 0.2 and INNER_RING[0] < size < INNER_RING[1]:
            return True
        # One loop may be a false one. Two that are alike show how large the prints are, and where no other can be.
        if (off_centre < 0.7 and size < 1.1) if len(whole) == 1 else (off_centre < 1.4 or not 0.55 < size < 1.4):
            return False
    return True


def _is_askew(loop: Print, guess: Disc, whole: list[Print]) -> bool:
    """Return whether a loop is worth tracing again from its own centre."""
    if loop.edge_share >= WHOLE:
        return loop.angle_to(guess) > FAR_OFF * loop.size and _plausible(loop)
    hidden = any(loop.angle_to(other) < other.size for other in whole)
    return loop.edge_share >= 0.75 * MIN_EDGE_SHARE and _plausible(loop) and not hidden


def _plausible(disc: Disc) -> bool:
    return disc.tilt_deg < MAX_TILT_DEG and SMALLEST_DEG < math.degrees(disc.radius) < LARGEST_DEG


def _trace(sphere: Sphere, guesses: Sequence[Disc]) -> list[Print]:
    """Return the ellipse that best follows the edge near each guess."""
    if not guesses:
        return []
    axes = np.array([guess.axes for guess in guesses], np.float32)
    points = from_tangent_plane(axes, RAY_POINTS * np.array([[[guess.size]] for guess in guesses], np.float32))
    columns, rows = sphere.project(points.transpose(1, 0, 2))
    rays = sphere.sample(columns, rows).reshape(-1, RAYS, len(STEPS)).astype(np.float32)
    seen = sphere.in_view(columns, rows, points[:, 2]).reshape(rays.shape)
    light = cv2.reduce(rays.reshape(-1, len(STEPS)), 1, cv2.REDUCE_MAX).reshape(-1, RAYS, 1) + 12
    loops = fit_loops((rays[..., :-2] - rays[..., 2:]) / light * seen[..., 2:], STEPS[1:-1], 5, FAINTEST_EDGE)
    in_view, met = seen[..., len(STEPS) // 2 + 2].sum(1).tolist(), loops.on_edge.sum(1).tolist()
    prints = []
    for at, (guess, (scale, x, y, a, b)) in enumerate(zip(guesses, loops.shape.tolist(), strict=True)):
        stretch = guess.size * np.array([[scale + a, b], [b, scale - a]], np.float32)
        edge_share = min(met[at] / max(in_view[at], 0.7 * RAYS), 1)
        centre = guess.point_at(x * guess.size, y * guess.size)
        prints.append(Print(centre, guess.size * scale, stretch, edge_share, ~loops.on_edge[at]))
    return prints


def innermost(prints: list[Print]) -> list[Print]:
    """Drop each loop that has another just inside it: the number is within the innermost ring."""

    def encloses(outer: Print, inner: Print) -> bool:
        smaller = (
            INNER_RING[0] < inner.radius / outer.radius < INNER_RING[1] and inner.edge_share > 0.8 * outer.edge_share
        )
        return smaller and outer.angle_to(inner) < 0.15 * outer.radius

    return [outer for outer in prints if not any(encloses(outer, inner) for inner in prints)]


def fits_beside(found: Disc, others: Sequence[Disc]) -> bool:
    """Return whether a loop can be one more print on the ball that has `others`."""
    alike = not others or abs(found.radius / others[0].radius - 1) < SAME_SIZE
    apart = all(found.angle_to(other) > 0.85 * (found.radius + other.radius) for other in others)
    return alike and apart and len(others) < MAX_PRINTS
