"""Locate balls in a frame."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

import cv2
import numpy as np

from numbra.frontend.arrays import Picture
from numbra.frontend.ball.circles import RAY_X, RAY_Y, RAYS, fit_loops
from numbra.frontend.ball.hough import HoughAccumulator, find_edges
from numbra.frontend.ball.silhouette import find_silhouettes
from numbra.frontend.image import shrink

VOTE_SIZE_PX, FIT_SIZE_PX = 104, 224
SMALLEST, LARGE, LARGEST = 0.09, 0.25, 0.62  # radius, in lengths of the frame's longer side
SMALLEST_SILHOUETTE, ROUNDISH = 0.025, 0.4  # against a plain backdrop, a much smaller ball can be found
COARSE_PX = 45  # a smaller radius at FIT_SIZE_PX is not exact enough
STEPS = np.linspace(0.85, 1.15, 25, dtype=np.float32)
LIFT_SHADOWS = (255 * np.log1p(np.arange(256) / 30) / np.log1p(255 / 30)).astype(np.uint8)  # a limb is dim
FAINTEST_EDGE = 2.5  # grey levels over two steps
MIN_COMPLETENESS = 0.3  # worth a look for prints
WHOLE = 0.9  # a silhouette this round needs no second opinion


@dataclass(frozen=True)
class Outline:
    """A circle in frame pixels, and the share of it along which an edge shows."""

    x: float
    y: float
    radius: float
    completeness: float
    solid: bool  # it stands out from a plain backdrop, so something is there, round or not

    @property
    def prominence(self) -> float:
        return self.completeness * float(np.sqrt(self.radius))

    def distance_to(self, other: "Outline") -> float:
        return float(np.hypot(self.x - other.x, self.y - other.y))

    def holds(self, other: "Outline") -> bool:
        return other.radius < 0.85 * self.radius and self.distance_to(other) + 0.7 * other.radius < self.radius


def find_outlines(frame: Picture, close: bool = False) -> list[Outline]:
    """Return the circles that may be balls, the most prominent first. `close` frames are cut to one already."""
    fine = shrink(frame, FIT_SIZE_PX)
    side = max(fine.shape[:2])
    shapes = find_silhouettes(fine, SMALLEST_SILHOUETTE * side)
    circles = [shape for shape in shapes if shape[2] > SMALLEST * side or shape[3] >= ROUNDISH]  # else it is dirt
    solid = len(circles)
    if not circles or min(share for *_, share in circles) < WHOLE:
        circles += [circle for circle in _edge_circles(fine) if circle[3] >= MIN_COMPLETENESS]
    zoom = max(frame.shape[:2]) / max(fine.shape[:2])
    outlines = [
        Outline((x + 0.5) * zoom - 0.5, (y + 0.5) * zoom - 0.5, radius * zoom, share, index < solid)
        for index, (x, y, radius, share) in enumerate(circles)
    ]
    outlines.sort(key=lambda outline: -outline.prominence)
    if outlines and outlines[0].solid and outlines[0].radius < COARSE_PX * zoom and zoom > 1.5 and not close:
        outlines[0] = _close_up(frame, outlines[0])
    return outlines


def _close_up(frame: Picture, rough: Outline) -> Outline:
    """Return a small ball's outline as the full resolution shows it."""
    left, top, right, bottom = (
        max(int(centre + side * 1.5 * rough.radius), 0) for side in (-1, 1) for centre in (rough.x, rough.y)
    )
    closer = (
        find_outlines(frame[top : bottom + 1, left : right + 1], close=True)
        if min(right - left, bottom - top) > rough.radius
        else []
    )
    if not closer or abs(closer[0].radius / rough.radius - 1) > 0.3:
        return rough
    return replace(closer[0], x=closer[0].x + left, y=closer[0].y + top, solid=True)


def _edge_circles(fine: Picture) -> list[tuple[float, float, float, float]]:
    fine = cv2.LUT(fine, LIFT_SHADOWS)
    coarse = shrink(fine, VOTE_SIZE_PX)
    circles = _accumulator(*coarse.shape[:2]).propose(find_edges(coarse).both_ways(), weakest=0.2)
    guesses = np.reshape(list(islice(circles, 60)), (-1, 3))
    large = guesses[:, 2] > LARGE * max(coarse.shape[:2])  # prints must not crowd the ball itself out
    guesses = np.vstack([guesses[large][:7], guesses[~large][:6]])
    if not len(guesses):
        return []
    zoom = max(fine.shape[:2]) / max(coarse.shape[:2])
    x, y, radius = (guesses * zoom + np.array([1, 1, 0]) * (zoom - 1) / 2).T.astype(np.float32)
    reach = radius[:, None, None] * STEPS
    columns, rows = x[:, None, None] + reach * RAY_X[:, None], y[:, None, None] + reach * RAY_Y[:, None]
    smooth = cv2.GaussianBlur(fine, (5, 5), 0.9).astype(np.float32)
    maps = columns.reshape(-1, len(STEPS)), rows.reshape(-1, len(STEPS))
    rays = cv2.remap(smooth, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    rays = rays.reshape(len(guesses), RAYS, len(STEPS), -1)
    edges = np.abs(rays[:, :, 2:] - rays[:, :, :-2]).max(3)
    loops = fit_loops(edges, STEPS[1:-1], 3, FAINTEST_EDGE)
    size, dx, dy = loops.shape.T * radius
    return list(zip(*(part.tolist() for part in (x + dx, y + dy, size, loops.on_edge.mean(1))), strict=True))


@lru_cache(4)
def _accumulator(height: int, width: int) -> HoughAccumulator:
    side = max(height, width)
    return HoughAccumulator((height, width), (SMALLEST * side, LARGEST * side), count=30, cell_px=2)
