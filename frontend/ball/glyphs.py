"""Propose the pieces of ink on a ball that may be glyphs, and sample each for the print network to judge."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Grey
from numbra.frontend.ball.outline import sample
from numbra.frontend.ball.sphere import MAP_MIDDLE, MAP_SCALE, Pose
from numbra.frontend.crop import find_ink_levels

STROKE_PX = 21  # on the map; wider ink is a panel or a stripe
CUTS = (0.5, 0.28, 0.72)  # of the ball's full ink: the low one joins worn strokes, the high one parts touching ones
FAINTEST = 14  # of 255
SPAN_PX = (10, 100)  # of a glyph's box, corner to corner
MOST_TILTED = 0.66 * MAP_SCALE  # 67°
LEAST_FILL = 0.17  # of a box; an arc of a ring fills less
FAN_RADII, FAN_ANGLES = np.linspace(0.06, 1.3, 16), 64  # in spans
FAN = (FAN_RADII[:, None] * np.exp(2j * np.pi * np.arange(FAN_ANGLES) / FAN_ANGLES)).astype(np.complex64)
SOFTEN_FROM_PX = 34  # a larger glyph is sampled too sparsely for a sharp map


@dataclass(frozen=True)
class Proposals:
    """Pieces of ink on a ball's map, nearest the camera first: their complex middles and their spans, in its pixels."""

    unwarped: Grey
    centres: Array
    spans: Array
    light: bool  # the ink is lighter than the ball

    def __getitem__(self, chosen: slice | Array) -> "Proposals":
        return Proposals(self.unwarped, self.centres[chosen], self.spans[chosen], self.light)

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def points(self) -> Array:
        """The middles, as points of the sphere."""
        return np.asarray((self.centres - MAP_MIDDLE) / MAP_SCALE)

    def fans(self) -> Array:
        """Return each proposal's surroundings as (proposal, radius, angle), with the ink made bright."""
        places = self.centres.astype(np.complex64)[:, None] + self.spans.astype(np.float32)[:, None] * FAN.ravel()
        patches = np.zeros(places.shape, np.uint8)
        large = self.spans > SOFTEN_FROM_PX
        if large.any():
            patches[large] = sample(cv2.blur(self.unwarped, (3, 3)), places[large])
        if not large.all():
            patches[~large] = sample(self.unwarped, places[~large])
        return (patches if self.light else ~patches).reshape(-1, *FAN.shape)


def pose_near(point: complex, span_px: float, shift: complex, size: complex) -> Pose:
    """Return the pose of a print whose middle and digit height are given from a proposal, in its spans."""
    span = span_px / MAP_SCALE
    centre = point + shift * span
    return Pose(centre, size * span / (1 + abs(centre) ** 2))


class Ink:
    """The dark or the light ink on a ball's map."""

    def __init__(self, unwarped: Grey, light: bool) -> None:
        self._unwarped, self._light = unwarped, light
        if light:
            ground = cv2.morphologyEx(unwarped, cv2.MORPH_OPEN, np.ones((STROKE_PX, STROKE_PX), np.uint8))
            self._levels = cv2.subtract(unwarped, ground)
        else:
            self._levels = find_ink_levels(unwarped, STROKE_PX)
        middle = np.sort(self._levels[16:-16:3, 16:-16:3], axis=None, kind="stable")
        self._full = max(int(middle[-len(middle) // 100]), FAINTEST)
        self._pieces: dict[float, Array] = {}

    def propose(self, cuts: Sequence[float] = CUTS) -> Proposals:
        """Return the pieces of about a glyph's size and fill that are left at some shares of the full ink."""
        left, top, width, height, area = np.concatenate([self._pieces_at(cut) for cut in cuts]).T
        centres, spans = left + (width - 1) / 2 + 1j * (top + (height - 1) / 2), np.hypot(width, height)
        tilts = np.abs(centres - MAP_MIDDLE)
        (likely,) = np.nonzero(
            (spans > SPAN_PX[0]) & (spans < SPAN_PX[1]) & (tilts < MOST_TILTED) & (area > LEAST_FILL * width * height)
        )
        if len(cuts) > 1:
            likely = likely[~_repeats(centres[likely], spans[likely])]
        order = likely[np.argsort(tilts[likely], kind="stable")]
        return Proposals(self._unwarped, centres[order], spans[order], self._light)

    def _pieces_at(self, cut: float) -> Array:
        if cut not in self._pieces:
            mask = cv2.threshold(self._levels, cut * self._full, 1, cv2.THRESH_BINARY)[1]
            self._pieces[cut] = cv2.connectedComponentsWithStats(mask, ltype=cv2.CV_16U)[2][1:]
        return self._pieces[cut]


def _repeats(centres: Array, spans: Array) -> Array:
    """Return which pieces are much like an earlier one."""
    same = np.abs(centres - centres[:, None]) + 0.6 * np.abs(spans - spans[:, None]) < 0.2 * spans
    return np.asarray(np.tril(same, -1).any(1))
