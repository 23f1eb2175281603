"""Propose the pieces of ink on a ball that may be glyphs, and sample each for the print network to judge."""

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
    """Pieces of ink, nearest the camera first: their complex middles and their spans, in pixels of the map."""

    centres: Array
    spans: Array
    light: bool  # the ink is lighter than the ball

    def __getitem__(self, chosen: slice | Array) -> "Proposals":
        return Proposals(self.centres[chosen], self.spans[chosen], self.light)

    def __len__(self) -> int:
        return len(self.spans)

    def pose(self, index: int, shift: complex, size: complex) -> Pose:
        """Return the pose of a print whose middle and digit height are given from a proposal, in its spans."""
        span = float(self.spans[index]) / MAP_SCALE
        centre = (complex(self.centres[index]) - MAP_MIDDLE) / MAP_SCALE + shift * span
        return Pose(centre, size * span / (1 + abs(centre) ** 2))


def propose_glyphs(unwarped: Grey, light: bool) -> Proposals:
    if light:
        ground = cv2.morphologyEx(unwarped, cv2.MORPH_OPEN, np.ones((STROKE_PX, STROKE_PX), np.uint8))
        ink = cv2.subtract(unwarped, ground)
    else:
        ink = find_ink_levels(unwarped, STROKE_PX)
    middle = np.sort(ink[16:-16:3, 16:-16:3], axis=None, kind="stable")
    full = max(int(middle[-len(middle) // 100]), FAINTEST)
    masks = (cv2.threshold(ink, cut * full, 1, cv2.THRESH_BINARY)[1] for cut in CUTS)
    stats = np.concatenate([cv2.connectedComponentsWithStats(mask, ltype=cv2.CV_16U)[2][1:] for mask in masks])
    left, top, width, height, area = stats.T
    centres, spans = left + (width - 1) / 2 + 1j * (top + (height - 1) / 2), np.hypot(width, height)
    tilts = np.abs(centres - MAP_MIDDLE)
    (likely,) = np.nonzero(
        (spans > SPAN_PX[0]) & (spans < SPAN_PX[1]) & (tilts < MOST_TILTED) & (area > LEAST_FILL * width * height)
    )
    centres, spans = centres[likely], spans[likely]
    same = np.abs(centres - centres[:, None]) + 0.6 * np.abs(spans - spans[:, None]) < 0.2 * spans
    (kept,) = np.nonzero(~np.tril(same, -1).any(1))
    order = kept[np.argsort(tilts[likely][kept], kind="stable")]
    return Proposals(centres[order], spans[order], light)


def fans(unwarped: Grey, proposals: Proposals) -> Array:
    """Return each proposal's surroundings as (proposal, radius, angle), with the ink made bright."""
    patches = np.zeros((len(proposals), FAN.size), np.uint8)
    large = proposals.spans > SOFTEN_FROM_PX
    for chosen, picture in ((~large, unwarped), (large, cv2.blur(unwarped, (3, 3)))):
        if chosen.any():
            centres, spans = proposals.centres[chosen].astype(np.complex64), proposals.spans[chosen].astype(np.float32)
            patches[chosen] = sample(picture, centres[:, None] + spans[:, None] * FAN.ravel())
    return (patches if proposals.light else ~patches).reshape(-1, *FAN.shape)
