"""Tell an empty pocket from one that holds something, whatever the sensor's noise and the lens's shading."""

from functools import cache

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Picture

GRIDS = 24, 64  # cells a side: coarse ones average noise away from a faint ball, fine ones show a small ball
SHADING_DEGREE = 6  # a polynomial of this degree follows vignetting and uneven lamps, but not a ball's edge
NOISE_SPREADS = 4  # noise alone goes this far in one cell of 16,000
FAINTEST_LEVELS = 2.5  # a six-bit camera turns smooth shading into steps of 4
FEWEST_CELLS = 7  # the smallest ball that is looked for covers 8 fine cells; fewer are a speck of dust
MEDIAN_STEP = 0.954  # between two samples of Gaussian noise, in spreads


def is_empty(exposures: list[Picture]) -> bool:
    """Return whether no exposure shows more than smooth shading and noise.

    Each is judged by itself, as a black ball on a black backdrop may show only by its hot spots.
    """
    return all(_cells_standing_out(exposure, side) < FEWEST_CELLS for side in GRIDS for exposure in exposures)


def _cells_standing_out(exposure: Picture, side: int) -> int:
    cells = cv2.resize(exposure.astype(np.float32), (side, side), interpolation=cv2.INTER_AREA)
    channels, smoothing = np.atleast_3d(cells).transpose(2, 0, 1), _smoothing(side)
    detail = channels - smoothing @ channels @ smoothing
    noise = max(float(np.median(np.abs(np.diff(detail, axis=axis)))) for axis in (1, 2)) / MEDIAN_STEP
    return int(np.count_nonzero(np.abs(detail).max(0) > max(NOISE_SPREADS * noise, FAINTEST_LEVELS)))


@cache
def _smoothing(side: int) -> Array:
    """Return the symmetric matrix that takes a row of cells to the polynomial that fits it best."""
    basis, _ = np.linalg.qr(np.vander(np.linspace(-1, 1, side), SHADING_DEGREE + 1))
    return np.asarray(basis @ basis.T, np.float32)
