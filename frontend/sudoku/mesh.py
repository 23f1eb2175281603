"""The map from a squared grid to the picture, cell by cell, so that it follows a curved page."""

from functools import cache

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey, Picture

BAND_PX = 72  # rows squared at a time: their coordinates then stay in the cache


class Mesh:
    """The cells between crossings (rows, columns, 2), each as a square of `cell_px`."""

    def __init__(self, crossings: Array, cell_px: int) -> None:
        self._cell_px, self._down = cell_px, _between(len(crossings), cell_px)
        # The x and y of each level line, at each column of the squared grid.
        self._lines = crossings.astype(np.float32).transpose(2, 0, 1) @ _between(crossings.shape[1], cell_px).T

    def square(self, grey: Grey) -> Grey:
        bands = (self._down[top : top + BAND_PX] @ self._lines for top in range(0, len(self._down), BAND_PX))
        return np.concatenate([_sample(grey, x, y) for x, y in bands])

    def sample(self, picture: Picture, rows: Array, columns: Array) -> Picture:
        """Return the picture's values under some pixels of the squared grid."""
        lines, drop = np.divmod(rows, self._cell_px)
        at = lines * self._lines.shape[2] + columns
        above, below = (self._lines.reshape(2, -1).take(at + step, 1) for step in (0, self._lines.shape[2]))
        return _sample(picture, *above + (below - above) * self._down[:, 1].take(drop))


@cache
def _between(lines: int, cell_px: int) -> Array:
    """Return the weights (pixel, line) that interpolate between lines."""
    places = (np.arange((lines - 1) * cell_px) + 0.5) / cell_px
    return np.asarray(np.maximum(1 - np.abs(places[:, None] - np.arange(lines)), 0), np.float32)


def _sample(picture: Picture, x: Array, y: Array) -> Picture:
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
