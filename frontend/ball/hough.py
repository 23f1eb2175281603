"""Propose circles: each edge pixel votes for the centres that lie along its normal."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Picture

HEADINGS = 128
WEAKEST, STRONG = 0.08, 0.2  # of the best circle's votes
NEIGHBOURHOOD = np.ones((5, 5), np.uint8)


@dataclass(frozen=True)
class Voted:
    """Circles, the best first: their complex centres, their radii, and their votes as shares of the best one's."""

    centres: Array
    radii: Array
    shares: Array

    def strong(self, count: int, least_share: float = STRONG) -> tuple[Array, Array]:
        """Return the centres and radii of at most `count` circles, which have a good share of the votes."""
        count = min(count, int(np.count_nonzero(self.shares > least_share)))
        return self.centres[:count], self.radii[:count]


@dataclass(frozen=True)
class Edges:
    """The flat index of each edge pixel, and the heading in which the picture brightens there."""

    pixels: Array
    headings: Array

    def within(self, mask: Array) -> "Edges":
        kept = mask.take(self.pixels) > 0
        return Edges(self.pixels[kept], self.headings[kept])

    def both_ways(self) -> "Edges":
        return Edges(np.tile(self.pixels, 2), np.append(self.headings, self.headings ^ HEADINGS // 2))


def find_edges(picture: Picture) -> Edges:
    smooth = cv2.GaussianBlur(picture, (5, 5), 0.9)
    dx, dy = cv2.Sobel(smooth, cv2.CV_16S, 1, 0), cv2.Sobel(smooth, cv2.CV_16S, 0, 1)
    level = max(int(smooth.max()), 40) / 255
    pixels = samples = np.flatnonzero(cv2.Canny(dx, dy, 18 * level, 40 * level, L2gradient=True) > 0)
    if picture.ndim == 3:
        channels = 3 * pixels[:, None] + np.arange(3)
        samples = 3 * pixels + np.hypot(dx.take(channels), dy.take(channels)).argmax(1)
    turns = np.arctan2(dy.take(samples), dx.take(samples)) * (HEADINGS / (2 * np.pi)) + HEADINGS
    return Edges(pixels, turns.astype(np.intp) & (HEADINGS - 1))


class HoughAccumulator:
    """Counts votes for the circles in pictures of one size, at `count` radii that grow by one factor.

    The planes of all radii lie side by side, with margins for the votes that fall outside the picture: OpenCV filters
    one wide picture several times faster than many narrow ones.
    """

    def __init__(self, shape: tuple[int, int], radii_px: tuple[float, float], count: int, cell_px: int) -> None:
        self._radii, self._cell_px = np.geomspace(*radii_px, count), cell_px
        reach = self._radii / cell_px
        self._margin, (rows, columns) = int(reach[-1]) + 2, (side // cell_px + 1 for side in shape)
        self._plane = columns + self._margin
        self._shape = _, stride = rows + 2 * self._margin, self._plane * count
        (row, down), (column, across) = (np.divmod(axis.ravel(), cell_px) for axis in np.indices(shape))
        self._cells, self._phases = (row + self._margin) * stride + column, (down * cell_px + across) * HEADINGS
        # From an edge's own cell to the one that it votes for, by its place within its cell, heading and radius.
        y, x, heading = np.indices((cell_px, cell_px, HEADINGS)).reshape(3, -1, 1)
        ends = ((x + 1j * y) / cell_px + reach * np.exp(2j * np.pi * (heading + 0.5) / HEADINGS)).round()
        self._steps = (ends.imag * stride + ends.real + self._plane * np.arange(count)).astype(np.intp)
        # Not quite by circumference: small circles arise by chance more often.
        weights = 256 * (reach[0] / reach[:, None]) ** 0.8 * (np.arange(self._plane) < columns)
        self._weights = weights.round().astype(np.uint16).ravel()

    def propose(self, edges: Edges) -> Voted:
        """Return the circles that the edges vote for."""
        cells = self._steps.take(self._phases.take(edges.pixels) + edges.headings, 0)
        cells += self._cells.take(edges.pixels)[:, None]
        votes = np.zeros(self._shape, np.uint16)
        np.add.at(votes.ravel(), cells.ravel(), np.uint16(1))
        votes = votes[self._margin - 1 : 1 - self._margin]
        votes *= self._weights
        votes[:: len(votes) - 1] = 0
        return self._peaks(cv2.GaussianBlur(votes, (3, 3), 0))

    def _peaks(self, votes: Array) -> Voted:
        """Return the circles whose votes top those of their neighbours in place and in radius, the best first."""
        stride, plane, radii = votes.shape[1], self._plane, self._radii
        own = cv2.dilate(votes, NEIGHBOURHOOD)
        tops = np.maximum(own, np.full(stride, WEAKEST * int(votes.max()) + 1, np.uint16))
        np.maximum(tops[:, plane:], own[:, :-plane], out=tops[:, plane:])
        np.maximum(tops[:, :-plane], own[:, plane:], out=tops[:, :-plane])
        peaks = np.flatnonzero((votes >= tops)[1:-1]) + stride
        peaks = peaks[np.argsort(-votes.take(peaks).astype(int), kind="stable")]
        steps = np.array([[1], [stride], [plane]])
        x, y, size = _summit(*(votes.take(peaks + side * steps).astype(float) for side in (-1, 0, 1)))
        ring, column = np.divmod(peaks % stride, plane)
        is_inner = (ring > 0) & (ring < len(radii) - 1)
        centres = (column + x + 1j * (peaks // stride - 1 + y)) * self._cell_px
        heights = votes.take(peaks)
        return Voted(
            centres, radii[ring] * (radii[1] / radii[0]) ** (size * is_inner), heights / heights.max(initial=1)
        )


def _summit(before: Array, top: Array, after: Array) -> Array:
    """Return where a parabola through three neighbours peaks, from the middle one."""
    return np.asarray((after - before) / np.maximum(4 * top - 2 * (before + after), 1))
