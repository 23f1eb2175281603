"""A ball against a plain backdrop. Its limb is too dim for an edge, but it differs from the backdrop."""

import math
from statistics import fmean

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Picture
from numbra.frontend.image import to_grey

PLAIN_SHARE = 0.7  # of the frame's border that must have one colour
NOISE_LEVELS = 5
LIMB_SHARE = 0.07  # of the ball's contrast, at which the silhouette is cut
BRIDGE = np.ones((11, 11), np.uint8)  # rings as dark as the backdrop cut a ball into pieces this far apart
DARK_BACKDROP, SHADOW = 100, 0.35  # a grey level; the share of it that a shadow takes
RIM_POINTS = np.arange(64) / 64
ROUNDNESS = 0.03  # of the radius, by which the silhouette may leave the circle


def find_silhouettes(frame: Picture, smallest_px: float) -> list[tuple[float, float, float, float]]:
    """Return x, y, radius and the round share of each large shape; nothing if the backdrop is not plain."""
    smooth = cv2.blur(frame, (3, 3))
    border = np.concatenate([smooth[0], smooth[-1], smooth[:, 0], smooth[:, -1]])
    backdrop = np.sort(border, axis=0, kind="stable")[len(border) // 2].ravel().tolist()
    colour = np.array([*backdrop, 0, 0, 0][:4], float)
    difference = cv2.absdiff(smooth, colour)
    if difference.ndim == 3:
        blue, green, red = cv2.split(difference)
        difference = cv2.max(cv2.max(blue, green), red)
    level = max(NOISE_LEVELS, int(LIMB_SHARE * difference.max()))
    if np.count_nonzero(cv2.absdiff(border[None], colour) <= level) < PLAIN_SHARE * border.size:
        return []
    differs = difference > level
    # The ball's shadow on a dark backdrop is no part of it.
    if level < SHADOW * max(backdrop) < SHADOW * DARK_BACKDROP:
        differs &= (to_grey(smooth) >= math.ceil(fmean(backdrop))) | (difference >= math.ceil(SHADOW * max(backdrop)))
    shapes = cv2.morphologyEx(differs.view(np.uint8), cv2.MORPH_CLOSE, BRIDGE)
    contours, _ = cv2.findContours(shapes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [contour for contour in contours if min(cv2.boundingRect(contour)[2:]) > smallest_px]
    return [circle for contour in large if (circle := _fit_circle(_rim(contour)))[2] > smallest_px]


def _rim(contour: Array) -> Array:
    """Return evenly spaced points on the convex hull, which bridges the bites that dark ink takes out of the limb."""
    hull = cv2.convexHull(contour).astype(float).view(complex).ravel()
    corners = np.concatenate([hull[:1], hull, hull[:1]])
    run = np.abs(corners[1:] - corners[:-1]).cumsum()
    return np.asarray(np.interp(RIM_POINTS * run[-1], run, corners[1:]))


def _fit_circle(points: Array) -> tuple[float, float, float, float]:
    terms = weighted = np.array([points.real, points.imag, np.ones(len(points)), np.abs(points) ** 2])
    for _ in range(4):
        sums = weighted[:3] @ terms.T
        (x,), (y,), (rest,) = cv2.solve(sums[:, :3], sums[:, 3:] / 2)[1].tolist()
        radius = math.sqrt(max(2 * rest + x * x + y * y, 1))
        miss = np.abs(np.abs(points - complex(x, y)) - radius) / (radius * ROUNDNESS)
        if miss.max() < 0.7:
            break
        weighted = terms / (1 + 4 * miss**2)
    return x, y, radius, np.count_nonzero(miss < 1) / len(miss)
