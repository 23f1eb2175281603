"""Propose circles: each edge pixel votes for the centres that lie along its normal."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Picture

HEADINGS = 128
NEIGHBOURHOOD = np.ones((5, 5), np.uint8)

Circle = tuple[float, float, float]  # x, y and radius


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
        self._radii, self._cell_px = np.geomspace(*radii_px, count).tolist(), cell_px
        reach = np.array(self._radii) / cell_px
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

    def propose(self, edges: Edges, weakest: float) -> Iterator[Circle]:
        """Yield the best circle that is bright inside, then those with more than `weakest` times its votes."""
        cells = self._steps.take(self._phases.take(edges.pixels) + edges.headings, 0)
        cells += self._cells.take(edges.pixels)[:, None]
        votes = np.zeros(self._shape, np.uint16)
        np.add.at(votes.ravel(), cells.ravel(), np.uint16(1))
        votes = votes[self._margin - 1 : 1 - self._margin]
        votes *= self._weights
        votes[:: len(votes) - 1] = 0
        return self._peaks(cv2.GaussianBlur(votes, (3, 3), 0), weakest)

    def _peaks(self, votes: Array, weakest: float) -> Iterator[Circle]:
        """Yield the circles whose votes top those of their neighbours in place and in radius, the best first."""
        stride, plane, radii, height = votes.shape[1], self._plane, self._radii, votes.item
        own = cv2.dilate(votes, NEIGHBOURHOOD)
        tops = np.maximum(own, np.full(stride, weakest * int(votes.max()) + 1, np.uint16))
        np.maximum(tops[:, plane:], own[:, :-plane], out=tops[:, plane:])
        np.maximum(tops[:, :-plane], own[:, plane:], out=tops[:, :-plane])
        (peaks,) = (votes >= tops)[1:-1].ravel().nonzero()
        for peak in sorted((peaks + stride).tolist(), key=height, reverse=True):
            row, (ring, column) = peak // stride - 1, divmod(peak % stride, plane)
            x, y, size = (_summit(height(peak - by), height(peak), height(peak + by)) for by in (1, stride, plane))
            radius = radii[ring] * (radii[1] / radii[0]) ** (size * (0 < ring < len(radii) - 1))
            yield (column + x) * self._cell_px, (row + y) * self._cell_px, radius


def _summit(before: int, top: int, after: int) -> float:
    """Return where a parabola through three neighbours peaks, from the middle one."""
    return (after - before) / max(4 * top - 2 * (before + after), 1)
