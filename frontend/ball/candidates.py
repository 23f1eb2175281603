"""The ways to read a face: each is an angle and a split into one or two digits."""

from dataclasses import dataclass

import numpy as np

from numbra.frontend.arrays import Grey
from numbra.frontend.ball.face import MIDDLE, Face
from numbra.frontend.ball.layout import FAINT_BAR, Layout, lay_out
from numbra.frontend.ball.mark import MarkScores
from numbra.frontend.crop import Box, make_crop

SWEEP_DEG = tuple(range(0, 180, 15))  # recognizers cope with half this step
WIDEST_DIGIT, NARROWEST_PAIR, WIDEST_PAIR = 1.1, 0.4, 2.3  # in digit heights
TOUCHING_PAIR = 0.85  # narrower ink in one piece is one digit: the tips of a 3 would pass for a 1
MAX_BRIDGE = 0.4  # of the digit height: a cut through more ink than this does not run between two digits
MIN_HEIGHT_RATIO = 0.72  # of the two digits of a pair


@dataclass(frozen=True)
class Candidate:
    """Crops, left to right, with the geometry that a recognizer does not see."""

    layout: Layout
    crops: tuple[Grey, ...]
    offset: float  # of the digits' middle, right of the print's, in digit heights
    upright: float  # 1 where a mark or letter says that this way is up, -1 where it says down, 0 where none does


def marked_angles(marks: MarkScores) -> list[float]:
    """Return the angles that the T scores suggest, without those that are half turns of one another."""
    angles: list[float] = []
    for angle in marks.peaks(3, FAINT_BAR):
        if all(abs((angle - other + 90) % 180 - 90) > 6 for other in angles):
            angles.append(angle)
    return angles


def find_candidates(face: Face, marks: MarkScores, angles_deg: list[float]) -> list[Candidate]:
    """Return every plausible split at each angle and at its half turn."""
    candidates = []
    for angle in angles_deg:
        one, other = lay_out(face, marks, angle), lay_out(face, marks, (angle + 180) % 360)
        upright = _upright(one, other)
        for layout, sign in ((one, 1), (other, -1)):
            if layout:
                offset = (layout.box.centre[0] - MIDDLE) / layout.box.height
                for boxes in split_digits(layout):
                    crops = tuple(make_crop(layout.ink, box) for box in boxes)
                    candidates.append(Candidate(layout, crops, offset, sign * upright))
    return candidates


def _upright(one: Layout | None, other: Layout | None) -> float:
    """Weigh the signs for one layout against those for its half turn. Upside down, a mark can pass for a letter."""
    (mark, letter), (other_mark, other_letter) = ((side.mark, side.letter) if side else (0, 0) for side in (one, other))
    return mark - other_mark + (letter - other_letter) * (1 - max(mark, other_mark)) ** 2


def split_digits(layout: Layout) -> list[tuple[Box, ...]]:
    """Return the row as one digit, as two, or both ways."""
    box = layout.box
    splits: list[tuple[Box, ...]] = [(box,)] if layout.parts < 2 and box.width < WIDEST_DIGIT * box.height else []
    if NARROWEST_PAIR < box.width / box.height < WIDEST_PAIR:
        window = np.s_[box.top : box.bottom, box.left : box.right]
        across = np.linspace(-1, 1, box.width)
        columns = layout.digits[window].sum(0) / box.height
        cost = columns + 0.3 * layout.ink[window].mean(0) + 0.3 * across**2 + (np.abs(across) > 0.62)
        cut = box.left + int(cost.argmin())
        left, right = Box.around(layout.digits[:, :cut]), Box.around(layout.digits[:, cut + 1 :], cut + 1)
        bridge = columns[cut - box.left]
        if left and right and _level(left, right, box):
            if not bridge:
                return [(left, right)]
            if bridge < MAX_BRIDGE and (layout.parts > 1 or box.width > TOUCHING_PAIR * box.height):
                splits.append((left, right))
    return splits


def _level(left: Box, right: Box, both: Box) -> bool:
    tall = min(left.height, right.height) > MIN_HEIGHT_RATIO * both.height
    return tall and max(left.width, right.width) < 1.2 * both.height
