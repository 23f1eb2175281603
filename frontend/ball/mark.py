"""The virtual T: how well a thin bar, with or without a stem, fits under the digits at each angle."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.ball.flat_print import MIDDLE, RADIUS_PX, FlatPrint

STEP_DEG = 6
ANGLES_DEG = np.arange(0, 360, STEP_DEG)
DEPTHS_PX = np.arange(7, RADIUS_PX - 1)  # below the centre
BARS = slice(5, len(DEPTHS_PX) - 5)  # the depths at which a bar may lie: 0.3 to 0.82 radii
NEARBY = 3  # steps on each side, which a peak must top
ALONG_PX = np.array([-10, -7, -4, 0, 4, 7, 10])
CLEARANCE_PX = 5  # paper must show within this distance on both sides of a bar
STEM_BONUS = 0.25


def _t_maps() -> tuple[Array, Array]:
    """Return where to sample: a row for each place along the bar, and in it every angle at each depth."""
    turn, depth, along = np.radians(ANGLES_DEG), DEPTHS_PX[:, None], ALONG_PX[:, None, None]
    x, y = along * np.cos(turn) - depth * np.sin(turn), along * np.sin(turn) + depth * np.cos(turn)
    columns, rows = ((axis + MIDDLE).reshape(len(ALONG_PX), -1).astype(np.float32) for axis in (x, y))
    return columns, rows


def _mean_below(start: int, count: int) -> Array:
    """Return the matrix that gives, for each depth of BARS, the mean of `count` depths from `start` below it."""
    means = cv2.blur(np.eye(len(DEPTHS_PX), dtype=np.float32), (1, count), anchor=(0, 0))
    return np.asarray(means[BARS.start + start : BARS.stop + start])


T_MAPS = _t_maps()
HALVES = np.array([[1, 1, 1, 0, 0, 0, 0], [0, 0, 0, 0, 1, 1, 1]], np.float32) * (1.6 / 3 / 255)
SIDES_AND_STEM = np.array([[1, 1, 0, 0, 0, 1, 1], [-1, -1, 0, 4, 0, -1, -1]], np.float32) / (4 * 255)
BEYOND, STEM = 0.7 * _mean_below(5, 5), STEM_BONUS * _mean_below(2, 4)


@dataclass(frozen=True)
class MarkScores:
    """For each of ANGLES_DEG the score, about 1 for a clear mark, from the `fits` (depth, angle) of a bar to `ink`."""

    score: Array
    fits: Array
    ink: Array  # (place along the bar, depth, angle)

    def at(self, angle_deg: float) -> float:
        return float(self.score[_index(angle_deg)])

    def gap_px(self, angle_deg: float) -> int:
        """Return the depth of the gap between the best bar and the digits above it."""
        bar = BARS.start + int(self.fits[:, _index(angle_deg)].argmax())
        above = self.ink[:, bar - CLEARANCE_PX : bar, _index(angle_deg)].T.tolist()[::-1]
        costs = [sum(ink) + 25 * rise for rise, ink in enumerate(above)]
        return int(DEPTHS_PX[bar - 1 - costs.index(min(costs))])

    def peaks(self, least: float) -> Iterator[float]:
        """Yield the angles of the local maxima, the best first."""
        scores = self.score.tolist()
        for top in sorted(range(len(scores)), key=scores.__getitem__, reverse=True):
            if scores[top] < least:
                return
            if scores[top] >= max((scores * 3)[len(scores) + top - NEARBY : len(scores) + top + NEARBY + 1]):
                yield float(top * STEP_DEG)


def _index(angle_deg: float) -> int:
    return round(angle_deg / STEP_DEG) % len(ANGLES_DEG)


def score_marks(flat: FlatPrint) -> MarkScores:
    """Score a ridge with clear sides. Sheer amount of ink would not do: digit strokes outweigh the bar."""
    samples = cv2.remap(cv2.convertScaleAbs(flat.ink, alpha=255), *T_MAPS, cv2.INTER_LINEAR)
    ink = samples.reshape(len(ALONG_PX), len(DEPTHS_PX), -1)
    least = np.minimum(ink[:, :-1], ink[:, 1:])
    least = np.minimum(np.minimum(least[:, :-3], least[:, 2:-1]), ink[:, 4:])  # of CLEARANCE_PX depths from each
    ridge = ink[:, BARS] - np.maximum(least[:, BARS.start - 4 : BARS.stop - 4], least[:, BARS])
    left, right = HALVES @ np.minimum(ridge.reshape(len(ink), -1).astype(np.float32), 255 / 1.6)
    bar = (0.3 * (left + right) + 0.4 * np.minimum(left, right)).reshape(-1, len(ANGLES_DEG))

    # A mark is the last thing before the ring: beyond it there may be a stem, and nothing else.
    sides, stem = np.maximum(SIDES_AND_STEM @ samples.astype(np.float32), 0).reshape(2, len(DEPTHS_PX), -1)
    fits = bar * (1 + STEM @ stem) - BEYOND @ sides
    return MarkScores(fits.max(0, initial=0), fits, ink)
