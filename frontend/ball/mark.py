"""The virtual T: how well a thin bar, with or without a stem, fits under the digits at each angle."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.ball.face import MIDDLE, RADIUS_PX, Face

STEP_DEG = 3
ANGLES_DEG = np.arange(0, 360, STEP_DEG)
DEPTHS_PX = np.arange(6, RADIUS_PX + 1)  # below the centre
ALONG_PX = np.array([-10, -7, -4, 0, 4, 7, 10])
CLEARANCE_PX = 5  # paper must show within this distance on both sides of a bar
STEM_BONUS = 0.25


def _t_maps() -> tuple[Array, Array]:
    turn = np.radians(ANGLES_DEG)[:, None]
    depth, along = DEPTHS_PX[:, None, None], ALONG_PX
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
        around = np.arange(len(self.score))[:, None] + np.arange(-5, 6)
        tops = np.flatnonzero((self.score >= self.score.take(around, mode="wrap").max(1)) & (self.score >= least))
        return [float(ANGLES_DEG[top]) for top in tops[np.argsort(-self.score[tops])][:count]]


def score_marks(face: Face) -> MarkScores:
    """Score a ridge with clear sides. Sheer amount of ink would not do: digit strokes outweigh the bar."""
    ink = cv2.remap(np.minimum(face.ink, 1), *T_MAPS, cv2.INTER_LINEAR)
    window = np.ones((CLEARANCE_PX, 1), np.uint8)
    above = cv2.erode(ink, window, anchor=(0, CLEARANCE_PX - 1))
    below = cv2.erode(ink, window, anchor=(0, 0))
    shape = (len(DEPTHS_PX), len(ANGLES_DEG), len(ALONG_PX))
    ridge = np.minimum((ink - np.maximum(above, below)) * 1.6, 1).reshape(shape)
    left, right = ridge[..., :3].sum(2) / 3, ridge[..., 4:].sum(2) / 3
    bar = 0.3 * (left + right) + 0.4 * np.minimum(left, right)

    # A mark is the last thing before the ring: beyond it there may be a stem, and nothing else.
    ink = ink.reshape(shape)
    sides = (ink[..., :2].sum(2) + ink[..., -2:].sum(2)) / 4
    beyond, stem = np.zeros_like(bar), np.zeros_like(bar)
    beyond[:-5] = cv2.blur(sides, (1, 5), anchor=(0, 0))[5:]
    stem[:-2] = cv2.blur(np.maximum(ink[..., 3] - sides, 0), (1, 4), anchor=(0, 0))[2:]
    score = bar * (1 + STEM_BONUS * stem) - 0.7 * beyond
    score[(DEPTHS_PX < 0.3 * RADIUS_PX) | (DEPTHS_PX > 0.84 * RADIUS_PX)] = 0
    best, angle = score.argmax(0), np.arange(len(ANGLES_DEG))
    gaps = np.maximum(best - np.arange(1, CLEARANCE_PX + 1)[:, None], 0)
    gap = gaps[(ink[gaps, angle].sum(2) + 0.1 * (best - gaps)).argmin(0), angle]
    return MarkScores(score[best, angle], DEPTHS_PX[gap])
