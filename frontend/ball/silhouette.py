"""A ball against a plain backdrop. Its limb is too dim for an edge, but it differs from the backdrop."""

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Picture
from numbra.frontend.image import to_grey

PLAIN_SHARE = 0.7  # of the frame's border that must have one colour
NOISE_LEVELS = 5
LIMB_SHARE = 0.07  # of the ball's contrast, at which the silhouette is cut
RING_PX = 11  # rings as dark as the backdrop cut a ball into pieces this far apart
DARK_BACKDROP, SHADOW = 100, 0.35  # a grey level; the share of it that a shadow takes
ROUNDNESS = 0.03  # of the radius, by which the silhouette may leave the circle


def find_silhouettes(frame: Picture, smallest_px: float) -> list[tuple[float, float, float, float]]:
    """Return x, y, radius and the round share of each large shape; nothing if the backdrop is not plain."""
    smooth = cv2.blur(frame, (3, 3))
    border = np.concatenate([smooth[0], smooth[-1], smooth[:, 0], smooth[:, -1]])
    backdrop = np.sort(border, axis=0, kind="stable")[len(border) // 2]
    difference = cv2.absdiff(smooth, np.resize(backdrop, 4).astype(float))
    if difference.ndim == 3:
        blue, green, red = cv2.split(difference)
        difference = cv2.max(cv2.max(blue, green), red)
    level = max(NOISE_LEVELS, LIMB_SHARE * float(difference.max()))
    if np.mean(np.abs(border.astype(int) - backdrop) <= level) < PLAIN_SHARE:
        return []
    # The ball's shadow on a dark backdrop is no part of it.
    if backdrop.max() < DARK_BACKDROP:
        difference[(to_grey(smooth) < backdrop.mean()) & (difference < SHADOW * backdrop.max())] = 0
    shapes = cv2.morphologyEx(
        (difference > level).view(np.uint8), cv2.MORPH_CLOSE, np.ones((RING_PX, RING_PX), np.uint8)
    )
    contours, _ = cv2.findContours(shapes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [contour for contour in contours if min(cv2.boundingRect(contour)[2:]) > smallest_px]
    return [circle for contour in large if (circle := _fit_circle(_rim(contour)))[2] > smallest_px]


def _rim(contour: Array) -> Array:
    """Return evenly spaced points on the convex hull, which bridges the bites that dark ink takes out of the limb."""
    hull = cv2.convexHull(contour).reshape(-1, 2)
    corners = np.append(hull[:, 0] + 1j * hull[:, 1], hull[0, 0] + 1j * hull[0, 1])
    run = np.append(0, np.cumsum(np.abs(np.diff(corners))))
    return np.asarray(np.interp(np.linspace(0, run[-1], 64, endpoint=False), run, corners))


def _fit_circle(points: Array) -> tuple[float, float, float, float]:
    terms = np.stack([2 * points.real, 2 * points.imag, np.ones(len(points))])
    weights = np.ones(len(points))
    for _ in range(4):
        weighted = terms * weights
        x, y, rest = np.linalg.solve(weighted @ terms.T + 1e-6 * np.eye(3), weighted @ np.abs(points) ** 2)
        radius = np.sqrt(max(rest + x * x + y * y, 1))
        miss = np.abs(np.abs(points - complex(x, y)) / radius - 1) / ROUNDNESS
        if miss.max() < 0.7:
            break
        weights = 1 / (1 + 4 * miss**2)
    return float(x), float(y), float(radius), float(np.mean(miss < 1))
