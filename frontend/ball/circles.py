"""Find circles by their edges. The ball's outline is one, and on the unwarped ball so is each print."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Picture

RAYS = 48
RAY_ANGLES = np.arange(RAYS) * (2 * np.pi / RAYS)
RAY_X, RAY_Y = np.cos(RAY_ANGLES).astype(np.float32), np.sin(RAY_ANGLES).astype(np.float32)
HARMONICS = np.stack([np.ones(RAYS), RAY_X, RAY_Y, np.cos(2 * RAY_ANGLES), np.sin(2 * RAY_ANGLES)], 1)
VOTE_CELL_PX = 2
NARROWING = (0.4, 0.25, 0.14, 0.09)  # how far from the last fit an edge still pulls, as shares of the search range


@dataclass(frozen=True)
class Loops:
    """Closed edges near several guessed circles, in units of each guess's radius.

    A row of `shape` holds the radius, the centre's x and y, and, for ellipses, the cos 2θ and sin 2θ terms.
    `on_edge` says, for each ray, whether it met an edge on the loop.
    """

    shape: Array
    on_edge: Array


def propose_circles(picture: Picture, radii: Array, count: int, weakest: float, bright_inside: bool) -> Array:
    """Return up to `count` rows of x, y and radius: each edge pixel votes along its normal.

    A circle needs `weakest` times the votes of the best one.
    """
    smooth = cv2.GaussianBlur(picture, (5, 5), 0.9)
    dx, dy = cv2.Sobel(smooth, cv2.CV_16S, 1, 0), cv2.Sobel(smooth, cv2.CV_16S, 0, 1)
    level = max(float(smooth.max()), 40) / 255
    edges = np.flatnonzero(cv2.Canny(dx, dy, 18 * level, 40 * level, L2gradient=True) > 0)
    height, width = picture.shape[:2]
    across, down = np.array([axis.reshape(height * width, -1)[edges] for axis in (dx, dy)], np.float32)
    steepness = np.sqrt(across * across + down * down) + 1e-6
    channel = np.s_[:, 0] if picture.ndim == 2 else np.s_[np.arange(len(edges)), steepness.argmax(1)]
    across, down = across[channel] / steepness[channel], down[channel] / steepness[channel]
    y, x = np.array(np.divmod(edges, width), np.float32)
    if not bright_inside:
        x, y, across, down = (np.concatenate(pair) for pair in ((x, x), (y, y), (across, -across), (down, -down)))

    # One plane of votes for each radius, with a margin that soaks up the votes outside the picture.
    rows, columns = height // VOTE_CELL_PX + 5, width // VOTE_CELL_PX + 5
    reach = radii.astype(np.float32)[:, None] / VOTE_CELL_PX
    column = (reach * across + (x / VOTE_CELL_PX + 2.5)).clip(0, columns - 1).astype(np.int32)
    row = (reach * down + (y / VOTE_CELL_PX + 2.5)).clip(0, rows - 1).astype(np.int32)
    cells = (np.arange(len(radii), dtype=np.int32)[:, None] * rows + row) * columns + column
    votes = np.bincount(cells.ravel(), minlength=len(radii) * rows * columns).astype(np.float32)
    planes = votes.reshape(len(radii), rows, columns)
    planes[:, [0, -1]] = planes[:, :, [0, -1]] = 0
    planes /= reach[..., None] ** 0.8  # not quite by circumference: small circles arise by chance more often
    flat = cv2.GaussianBlur(planes.reshape(-1, columns), (3, 3), 0.9)
    tops = cv2.dilate(flat, np.ones((5, 5), np.uint8)).reshape(planes.shape)
    nearby = tops.copy()
    np.maximum(nearby[1:], tops[:-1], out=nearby[1:])
    np.maximum(nearby[:-1], tops[1:], out=nearby[:-1])
    peaks = np.flatnonzero((flat.ravel() >= nearby.ravel()) & (flat.ravel() > weakest * flat.max()))
    plane, top, left = np.unravel_index(peaks[np.argsort(-flat.ravel()[peaks])[:count]], planes.shape)
    return np.stack([(left - 2) * VOTE_CELL_PX, (top - 2) * VOTE_CELL_PX, radii[plane]], 1)


def fit_loops(edges: Array, steps: Array, terms: int, faintest: float) -> Loops:
    """Fit a circle (3 terms) or an ellipse (5) to edge strengths sampled as (guess, ray, step along the ray)."""
    basis, pitch = HARMONICS[:, :terms], float(steps[1] - steps[0])
    inner = edges[..., 1:-1]
    ridges = inner * ((inner >= edges[..., :-2]) & (inner >= edges[..., 2:]) & (inner > faintest))
    steps, first = steps[1:-1], np.arange(len(edges) * RAYS).reshape(-1, RAYS) * (len(steps) - 2)
    strength = np.sort(ridges.take(first + ridges.argmax(2)), axis=1)[:, RAYS * 2 // 3, None, None] + 1e-6
    ridges = np.minimum(ridges / strength, 1)  # a strong digit must not outweigh a faint ring
    stiffness = np.diag([0.01, 0.3, 0.3, 1.5, 1.5][:terms])
    shape = np.zeros((len(edges), terms))
    shape[:, 0] = 1
    for width in NARROWING:
        spread = np.float32(width * (steps[-1] - steps[0] + 2 * pitch) / 2)
        expected = shape @ basis.T
        distance = np.square(steps / spread - (expected / spread).astype(np.float32)[..., None]) + 1
        pull = ridges / np.square(distance, out=distance)
        nearest = pull.argmax(2)
        weighted = basis.T * pull.take(first + nearest)[:, None]
        shape += np.linalg.solve(weighted @ basis + stiffness, weighted @ (steps[nearest] - expected)[..., None])[
            ..., 0
        ]
    return Loops(
        shape, (np.abs(steps[nearest] - shape @ basis.T) < 1.3 * pitch) & (ridges.take(first + nearest) > 0.12)
    )
