"""The virtual T: how well a thin bar, with or without a stem, fits under the digits at each angle."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.ball.face import MIDDLE, RADIUS_PX, Face

STEP_DEG = 4
ANGLES_DEG = np.arange(0, 360, STEP_DEG)
DEPTHS_PX = np.arange(7, RADIUS_PX - 1)  # below the centre
BARS = slice(5, len(DEPTHS_PX) - 5)  # the depths at which a bar may lie: 0.3 to 0.82 radii
NEARBY = (np.arange(len(ANGLES_DEG)) + np.arange(-4, 5)[:, None]) % len(ANGLES_DEG)
ALONG_PX = np.array([-10, -7, -4, 0, 4, 7, 10])
CLEARANCE_PX = 5  # paper must show within this distance on both sides of a bar
STEM_BONUS = 0.25


def _t_maps() -> tuple[Array, Array]:
    """Return where to sample, with a row for each depth, and the angles side by side for each place along the bar."""
    turn, depth, along = np.radians(ANGLES_DEG), DEPTHS_PX[:, None, None], ALONG_PX[:, None]
    x, y = along * np.cos(turn) - depth * np.sin(turn), along * np.sin(turn) + depth * np.cos(turn)
    columns, rows = ((axis + MIDDLE).reshape(len(DEPTHS_PX), -1).astype(np.float32) for axis in (x, y))
    return columns, rows


T_MAPS = _t_maps()


@dataclass(frozen=True)
class MarkScores:
    """For each of ANGLES_DEG: the score, about 1 for a clear mark, and the depth of the gap above the best bar."""

    score: Array
    gap_px: Array

    def at(self, angle_deg: float) -> tuple[float, int]:
        index = round(angle_deg / STEP_DEG) % len(ANGLES_DEG)
        return float(self.score[index]), int(self.gap_px[index])

    def peaks(self, count: int, least: float) -> list[float]:
        """Return the angles of the best local maxima."""
        tops = np.flatnonzero((self.score >= self.score.take(NEARBY).max(0)) & (self.score >= least))
        return [float(ANGLES_DEG[top]) for top in tops[np.argsort(-self.score[tops])][:count]]


def score_marks(face: Face) -> MarkScores:
    """Score a ridge with clear sides. Sheer amount of ink would not do: digit strokes outweigh the bar."""
    ink = cv2.remap(cv2.convertScaleAbs(face.ink, alpha=255), *T_MAPS, cv2.INTER_LINEAR)
    window = np.ones((CLEARANCE_PX, 1), np.uint8)
    above, below = (cv2.erode(ink, window, anchor=(0, end)) for end in (CLEARANCE_PX - 1, 0))
    ridge = _by_place(cv2.convertScaleAbs(cv2.subtract(ink, cv2.max(above, below)), alpha=1.6))
    left, right = ridge[0] + ridge[1] + ridge[2], ridge[4] + ridge[5] + ridge[6]
    bar = (0.3 * (left + right) + 0.4 * np.minimum(left, right)) / (3 * 255)

    # A mark is the last thing before the ring: beyond it there may be a stem, and nothing else.
    ink = _by_place(ink)
    sides = (ink[0] + ink[1] + ink[5] + ink[6]) / 4
    beyond = cv2.blur(sides, (1, 5), anchor=(0, 0))[BARS.start + 5 : BARS.stop + 5]
    stem = cv2.blur(np.maximum(ink[3] - sides, 0), (1, 4), anchor=(0, 0))[BARS.start + 2 : BARS.stop + 2]
    score = bar[BARS] * (1 + STEM_BONUS / 255 * stem) - 0.7 / 255 * beyond
    best, angle = score.argmax(0), np.arange(len(ANGLES_DEG))
    rise = np.arange(1, CLEARANCE_PX + 1)[:, None]
    gap = best + BARS.start - 1 - (ink.sum(0)[best + BARS.start - rise, angle] + 25 * rise).argmin(0)
    return MarkScores(np.maximum(score[best, angle], 0), DEPTHS_PX[gap])


def _by_place(samples: Array) -> Array:
    """Return samples as (place along the bar, depth, angle)."""
    return samples.reshape(len(DEPTHS_PX), len(ALONG_PX), -1).swapaxes(0, 1).astype(np.float32, order="C")
