"""Fit closed edges along rays from guessed centres. The ball's outline is one, and so is each print."""

from dataclasses import dataclass

import numpy as np

from numbra.frontend.arrays import Array

RAYS = 48
RAY_ANGLES = np.arange(RAYS) * (2 * np.pi / RAYS)
RAY_X, RAY_Y = np.cos(RAY_ANGLES).astype(np.float32), np.sin(RAY_ANGLES).astype(np.float32)
HARMONICS = np.stack([np.ones(RAYS), RAY_X, RAY_Y, np.cos(2 * RAY_ANGLES), np.sin(2 * RAY_ANGLES)], 1, dtype=np.float32)
STIFFNESS = np.diag(np.array([0.01, 0.3, 0.3, 1.5, 1.5], np.float32))
SETTLED = 0.9  # of the rays on the edge: narrowing further would change nothing
NARROWING = (0.4, 0.25, 0.14, 0.09)  # how far from the last fit an edge still pulls, as shares of the search range


@dataclass(frozen=True)
class Loops:
    """Closed edges near several guessed circles, in units of each guess's radius.

    A row of `shape` holds the radius, the centre's x and y, and, for ellipses, the cos 2θ and sin 2θ terms.
    `on_edge` says, for each ray, whether it met an edge on the loop.
    """

    shape: Array
    on_edge: Array


def fit_loops(edges: Array, steps: Array, terms: int, faintest: float) -> Loops:
    """Fit a circle (3 terms) or an ellipse (5) to edge strengths sampled as (guess, ray, step along the ray)."""
    basis, stiffness, pitch = HARMONICS[:, :terms], STIFFNESS[:terms, :terms], float(steps[1] - steps[0])
    flat, ridges = edges.ravel(), np.zeros(edges.shape, np.float32)
    ridges.ravel()[1:-1] = flat[1:-1] * (flat[1:-1] >= np.maximum(np.maximum(flat[:-2], flat[2:]), faintest))
    ridges[..., :: len(steps) - 1] = 0
    first = np.arange(0, edges.size, len(steps)).reshape(-1, RAYS)
    strength = np.sort(ridges.take(first + ridges.argmax(2)))[:, RAYS * 2 // 3, None, None] + 1e-6
    ridges = np.minimum(ridges / strength, 1)  # a strong digit must not outweigh a faint ring
    shape = np.zeros((len(edges), terms), np.float32)
    shape[:, 0] = 1
    expected, reach = shape @ basis.T, float(steps[-1] - steps[0]) / 2
    for width in NARROWING:
        distance = np.square(steps - expected[..., None]) * (width * reach) ** -2 + 1
        pull = ridges / np.square(distance)
        nearest = pull.argmax(2)
        met, nearest = steps.take(nearest), first + nearest
        weighted = basis.T * pull.take(nearest)[:, None]
        shape += np.linalg.solve(weighted @ basis + stiffness, weighted @ (met - expected)[..., None])[..., 0]
        expected = shape @ basis.T
        on_edge = (np.abs(met - expected) < 1.3 * pitch) & (ridges.take(nearest) > 0.12)
        if np.count_nonzero(on_edge) > SETTLED * on_edge.size:
            break
    return Loops(shape, on_edge)
