"""Propose the circles in a frame that may be balls, and sample each for the print network to judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Picture
from numbra.frontend.ball.hough import HoughAccumulator, Voted, find_edges
from numbra.frontend.image import resize, shrink, to_colour

VOTE_PX, CROWD_VOTE_PX = 80, 128  # the frame's longer side, when looking for one large ball, and for several
LARGE = (0.11, 0.62)  # their radius, in lengths of that side
SMALL_PX = (9, 19)  # the radii looked for in each of the finer pictures, which double in size
SMALLEST_PX, SMALLEST = 20, 0.03  # a circle's radius: in the frame's pixels, and in lengths of its longer side
LIFT_SHADOWS = (255 * np.log1p(np.arange(256) / 30) / np.log1p(255 / 30)).astype(np.uint8)  # a limb is dim
RING_RADII, RING_ANGLES = np.linspace(0.3, 1.44, 20), 32  # in radii of the circle
RING = (RING_RADII[:, None] * np.exp(2j * np.pi * np.arange(RING_ANGLES) / RING_ANGLES)).astype(np.complex64)
NEAREST_BALLS = 0.9  # in radii of the larger, between their centres
SAMPLED_RADIUS_PX = 15  # a circle is sampled from the smallest picture in which it is still this large


@dataclass(frozen=True)
class Outline:
    """A ball's circle in frame pixels. `belief` is the chance that it is one, and `visible` the share of it in view."""

    x: float
    y: float
    radius: float
    belief: float = 1.0
    visible: float = 1.0

    @cached_property
    def centre(self) -> complex:
        return complex(self.x, self.y)

    def touches(self, other: "Outline") -> bool:
        return abs(self.centre - other.centre) < self.radius + other.radius

    def crosses(self, other: "Outline") -> bool:
        """Return whether two circles share some of the picture, but are too far apart to be one ball."""
        return self.touches(other) and not overlap(self, other)

    def radii_from(self, other: "Outline") -> float:
        """Return how far another circle is from this one in place and size together, in the other's radii."""
        return (abs(self.centre - other.centre) + abs(self.radius - other.radius)) / other.radius


def overlap(one: Outline, other: Outline) -> bool:
    """Return whether two circles are too close to be two balls."""
    return abs(one.centre - other.centre) < NEAREST_BALLS * max(one.radius, other.radius)


class Circles:
    """The circles of one frame. A set of them is a pair of arrays: complex centres, x + iy, and radii."""

    def __init__(self, frame: Picture) -> None:
        self._frame, self._side = frame, max(frame.shape[:2])
        self._pyramid = [frame]
        self._mask: Array | None = None

    def filling(self) -> tuple[Array, Array]:
        """Return the one circle that fills the frame, as a ball in a rig does."""
        height, width = self._frame.shape[:2]
        return np.array([complex(width - 1, height - 1) / 2]), np.array([0.42 * min(width, height)])

    def vote_only_in(self, mask: Array) -> None:
        """Ignore the edges outside a mask, which may be coarser than the frame."""
        self._mask = mask

    def large(self, count: int) -> tuple[Array, Array]:
        """Return the circle that fills the frame, and the `count` large ones that most edges vote for."""
        return joined([self.filling(), self._large(VOTE_PX).strong(count)])

    def small(self, least_px: float = SMALLEST_PX) -> tuple[Array, Array]:
        """Return circles of every smaller size, about as many as could lie side by side."""
        return joined([self._small(side).strong(side * side // 400) for side in self._finer_sides(least_px)])

    def of_each_size(self) -> list[Voted]:
        """Return all the circles that edges vote for, in groups from the largest to the smallest."""
        return [self._large(CROWD_VOTE_PX), *map(self._small, self._finer_sides(SMALLEST_PX))]

    def _finer_sides(self, least_px: float) -> Iterator[int]:
        side = VOTE_PX
        while SMALL_PX[0] / side > max(SMALLEST, least_px / self._side):
            side *= 2
            yield side

    def _large(self, side: int) -> Voted:
        return self._voted(side, (LARGE[0] * side, LARGE[1] * side), 20)

    def _small(self, side: int) -> Voted:
        return self._voted(side, SMALL_PX, 8)

    def rings(self, centres: Array, radii: Array, grid: Array = RING) -> Array:
        """Return each circle's surroundings in colour, as (circle, radius, angle, channel)."""
        rings = np.zeros((len(radii), *RING.shape, 3), np.uint8)
        levels = np.maximum(np.log2(radii / SAMPLED_RADIUS_PX), 0).astype(int)
        for level in set(levels.tolist()):
            chosen, picture = levels == level, self._level(level)
            scale = max(picture.shape[:2]) / self._side
            middle = ((centres[chosen] + 0.5 + 0.5j) * scale - 0.5 - 0.5j).astype(np.complex64)
            places = middle[:, None] + (radii[chosen] * scale).astype(np.float32)[:, None] * grid.ravel()
            rings[chosen] = to_colour(sample(picture, places)).reshape(-1, *RING.shape, 3)
        return rings

    def _level(self, level: int) -> Picture:
        while len(self._pyramid) <= level:
            self._pyramid.append(shrink(self._pyramid[-1], max(self._pyramid[-1].shape[:2]) / 2))
        return self._pyramid[level]

    def _voted(self, side: int, radii_px: tuple[float, float], steps: int) -> Voted:
        source = self._level(max(int(np.log2(self._side / side)), 0))
        scale = side / max(source.shape[:2])
        size = [max(round(length * scale), 4) for length in source.shape[1::-1]]
        coarse = cv2.LUT(resize(source, size), LIFT_SHADOWS)
        edges = find_edges(coarse)
        if self._mask is not None:
            edges = edges.within(cv2.resize(self._mask, size, interpolation=cv2.INTER_NEAREST))
        voted = _accumulator(coarse.shape[:2], radii_px, steps).propose(edges.both_ways())
        zoom = self._side / side
        return Voted((voted.centres + 0.5 + 0.5j) * zoom - 0.5 - 0.5j, voted.radii * zoom, voted.shares)


def joined(sets: Sequence[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Return several sets of circles as one."""
    centres, radii = zip((np.zeros(0, complex), np.zeros(0)), *sets, strict=True)
    return np.concatenate(centres), np.concatenate(radii)


def sample(picture: Picture, places: Array) -> Picture:
    """Return the picture at a table of complex places. Outside it all is black."""
    pairs = np.ascontiguousarray(places, np.complex64).view(np.float32).reshape(*places.shape, 2)
    return cv2.remap(picture, pairs, None, cv2.INTER_LINEAR)


@lru_cache(8)
def _accumulator(shape: tuple[int, int], radii_px: tuple[float, float], steps: int) -> HoughAccumulator:
    return HoughAccumulator(shape, radii_px, steps, cell_px=2)
