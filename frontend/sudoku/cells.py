"""Find the four-sided patches that ruled lines enclose."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey

SMALLEST_CELL_PX = 7
LINE_REACH_PX = 11  # a line is darker than the mean of a square this wide
HEAVY_INK = 4  # times the faintest line
MIN_FILL = 0.86  # of its hull by the quadrilateral; a circle gives 0.64
MIN_SOLIDITY = 0.6  # a digit that touches a line takes a bite out of its cell
MAX_ASPECT = 3.2


@dataclass(frozen=True)
class Quads:
    """Centres (N, 2), and for each the vectors (N, 2, 2) of its two sides, the second clockwise of the first."""

    centres: Array
    sides: Array

    @property
    def areas(self) -> Array:
        return np.abs(_cross(self.sides))

    def scaled(self, zoom: Array) -> "Quads":
        return Quads((self.centres + 0.5) * zoom - 0.5, self.sides * zoom)


def _cross(sides: Array) -> Array:
    return np.asarray(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0])


def draw_edges(grey: Grey) -> Grey:
    """Return every edge as a dark line of much the same strength: apps rule cells in light, dark or no lines."""
    steps = cv2.morphologyEx(cv2.GaussianBlur(grey, (3, 3), 0), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return cv2.LUT(steps, (255 - 6 * np.minimum(np.arange(256), 12)).astype(np.uint8))


def find_lines(grey: Grey, faintest: int) -> Grey:
    """Return 255 where the picture is darker than its surroundings by at least `faintest` levels."""
    smooth = cv2.GaussianBlur(grey, (3, 3), 0)
    # Heavy ink would pull the mean down, and cut each faint line where it meets a thick one.
    paper = cv2.dilate(smooth, np.ones((7, 7), np.uint8))
    around = cv2.blur(
        cv2.max(smooth, cv2.subtract(paper, np.array([HEAVY_INK * faintest, 0, 0, 0], float))), (LINE_REACH_PX,) * 2
    )
    return cv2.threshold(cv2.subtract(around, smooth), faintest - 1, 255, cv2.THRESH_BINARY)[1]


def find_quads(lines: Grey, gap_px: int = 1) -> Quads:
    mended = cv2.dilate(lines, np.ones((gap_px + 1,) * 2, np.uint8))
    contours, tree = cv2.findContours(mended, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    quads = []
    for index in np.flatnonzero(tree[0, :, 3] >= 0).tolist() if contours else ():  # the holes
        area = cv2.contourArea(contours[index])
        if area < SMALLEST_CELL_PX**2:
            continue
        hull = cv2.convexHull(contours[index])
        hull_area = cv2.contourArea(hull)
        if len(hull) >= 4 and area > MIN_SOLIDITY * hull_area:
            quad = cv2.approxPolyN(hull, 4, ensure_convex=False)
            if quad.size == 8 and hull_area > MIN_FILL * cv2.contourArea(quad):
                quads.append(quad)
    a, b, c, d = np.array(quads, float).reshape(-1, 4, 2).transpose(1, 0, 2)
    sides = np.concatenate([b - a + c - d, d - a + c - b], 1).reshape(-1, 2, 2) / 2
    sides[:, 1] *= np.sign(_cross(sides))[:, None]
    one, other = np.hypot(*sides.T)
    short, long = np.minimum(one, other), np.maximum(one, other)
    parallel = np.hypot(*(a - b + c - d).T) < 0.35 * short
    keep = parallel & (long < MAX_ASPECT * short) & (_cross(sides) > 0.55 * short * long)
    return Quads((a + b + c + d)[keep] / 4 - 0.5, sides[keep])
