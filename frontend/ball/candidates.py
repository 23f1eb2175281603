"""The ways to read a print: each is an angle and a split into one or two digits."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from numbra.frontend.arrays import Grey
from numbra.frontend.ball.flat_print import MIDDLE, RADIUS_PX, FlatPrint
from numbra.frontend.ball.layout import FAINT_BAR, Layout, half_turn, lay_out, turn_print
from numbra.frontend.ball.mark import MarkScores
from numbra.frontend.ball.split import split_digits
from numbra.frontend.crop import Box, make_crop

SWEEP_DEG = tuple(map(float, range(0, 180, 15)))  # recognizers cope with half this step
SAME_DEG = 6  # closer angles give the same reading
PLAIN_BAR = 0.45  # a T score
UNDERNEATH = 0.85  # within 32° of straight down
WIDE_GAP = 0.87  # the chord of a missing arc of 60°; scratches leave shorter ones


@dataclass(frozen=True)
class Candidate:
    """Crops, left to right, with the geometry that a recognizer does not see."""

    layout: Layout
    crops: tuple[Grey, ...]
    tilts_deg: tuple[float, ...]  # of the surface under each digit
    bridge: float  # the ink that the split cut through, in digit heights
    clipped: bool  # the digits reach a part of the print whose ring is missing, so something may cover them
    offset: float  # of the digits' middle, right of the print's, in digit heights
    upright: float  # 1 where a mark or letter says that this way is up, -1 where it says down, 0 where none does


def marked_angles(marks: MarkScores) -> list[float]:
    """Return the angles that the T scores suggest, without those that are half turns of one another."""
    return new_angles(islice(marks.peaks(FAINT_BAR), 3), [])


def new_angles(angles_deg: Iterable[float], known_deg: list[float]) -> list[float]:
    """Return the angles that, either way up, are neither a known one nor an earlier one of their own."""
    new: list[float] = []
    for angle in angles_deg:
        if all(abs((angle - other + 90) % 180 - 90) > SAME_DEG for other in known_deg + new):
            new.append(angle)
    return new


def find_candidates(flat: FlatPrint, marks: MarkScores, angles_deg: list[float]) -> list[Candidate]:
    """Return every plausible split at each angle and at its half turn."""
    candidates = []
    for angle in angles_deg:
        turned = turn_print(flat, marks, angle)
        one, other = lay_out(turned), lay_out(half_turn(turned, marks))
        upright = _upright(one, other)
        for layout, sign in ((one, 1), (other, -1)):
            if layout:
                candidates += [_candidate(flat, layout, *split, sign * upright) for split in split_digits(layout)]
    return candidates


def obvious_candidates(flat: FlatPrint, marks: MarkScores) -> list[Candidate]:
    """Return only the obvious candidate, if there is one: digits that split cleanly above a plain bar."""
    for angle in islice(marks.peaks(PLAIN_BAR), 2):
        turned = turn_print(flat, marks, angle)
        layout = lay_out(turned) if turned.bar else None
        if layout and (clean := [split for split in split_digits(layout) if not split[1]]):
            opposite = half_turn(turned, marks)
            other = lay_out(opposite) if opposite.bar else None
            return [_candidate(flat, layout, *clean[0], _upright(layout, other))]
    return []


def _candidate(flat: FlatPrint, layout: Layout, boxes: tuple[Box, ...], bridge: float, upright: float) -> Candidate:
    crops, tilts = tuple(make_crop(layout.ink, box) for box in boxes), tuple(_tilt(flat, layout, box) for box in boxes)
    offset = (layout.box.centre[0] - MIDDLE) / layout.box.height
    return Candidate(layout, crops, tilts, bridge, _reaches_gap(flat, layout), offset, upright)


def _tilt(flat: FlatPrint, layout: Layout, box: Box) -> float:
    point = complex(box.centre[0] - MIDDLE, box.centre[1] - MIDDLE) * cmath.rect(
        1 / RADIUS_PX, math.radians(layout.angle_deg)
    )
    return flat.place.tilt_at(point.real, point.imag)


def _reaches_gap(flat: FlatPrint, layout: Layout) -> bool:
    heading, chord = flat.place.gap
    if chord >= WIDE_GAP:
        return False
    heading -= math.radians(layout.angle_deg)
    if layout.mark and math.sin(heading) > UNDERNEATH:
        return False  # an open ring, with its mark in view in the gap
    box = layout.box
    across = max((x - MIDDLE) * math.cos(heading) for x in (box.left, box.right))
    down = max((y - MIDDLE) * math.sin(heading) for y in (box.top, box.bottom))
    return across + down > chord * RADIUS_PX


def _upright(one: Layout | None, other: Layout | None) -> float:
    """Weigh the signs for one layout against those for its half turn. Upside down, a mark can pass for a letter."""
    (mark, letter), (other_mark, other_letter) = ((side.mark, side.letter) if side else (0, 0) for side in (one, other))
    return mark - other_mark + (letter - other_letter) * (1 - max(mark, other_mark)) ** 2
