"""Turn a print upright by a given angle, and sort its ink into digits, mark, letter and the rest."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Ink, Mask
from numbra.frontend.ball.flat_print import FLAT_PX, INK_LEVEL, MIDDLE, RADIUS_PX, RIM, FlatPrint
from numbra.frontend.ball.mark import MarkScores
from numbra.frontend.ball.ramp import ramp
from numbra.frontend.crop import Box, find_pieces, select_pieces

FAINT_BAR, CLEAR_BAR = 0.25, 0.6  # T scores
STROKE_LEVEL, MAX_TOUCH_PX = 0.65, 1  # blur may join a mark to its digits, but not with full ink
SCRATCH_PX = 2  # pieces this close above or below the digits are parts of them
SHORTEST, TALLEST = 0.45, 1.6  # digit height, in print radii
BARCODE_PIECES = 4
MAX_RISE = 0.4  # of the digits' middle from the print's, in print radii


@dataclass(frozen=True)
class Turned:
    """A print turned by an angle. `bar` is the T score of a bar that stands clear of the digits, below row `cut`."""

    angle_deg: float
    ink: Ink
    inked: Mask
    bar: float
    cut: int


@dataclass(frozen=True)
class Layout:
    """A print as it looks if `angle_deg` is right. `mark` and `letter` run from 0 (none) to 1 (clear)."""

    angle_deg: float
    ink: Ink  # upright, without the mark
    digits: Mask
    box: Box
    whole: float  # the share of the digits' ink that is in their largest piece
    parts: list[Box]  # the separate pieces that are nearly as tall as the row
    mark: float  # a bar, T, arc or barcode under the digits
    letter: float  # a letter above them
    stray: float  # ink beside the digits that is no part of them, as a share of theirs


def turn(picture: Array, angle_deg: float) -> Array:
    return cv2.warpAffine(picture, cv2.getRotationMatrix2D((MIDDLE, MIDDLE), angle_deg, 1), (FLAT_PX, FLAT_PX))


def turn_print(flat: FlatPrint, marks: MarkScores, angle_deg: float) -> Turned:
    ink = turn(flat.ink, angle_deg)
    return _with_bar(angle_deg, ink, (ink > INK_LEVEL) & (turn(flat.strokes, angle_deg) > 0), marks)


def half_turn(turned: Turned, marks: MarkScores) -> Turned:
    return _with_bar((turned.angle_deg + 180) % 360, turned.ink[::-1, ::-1], turned.inked[::-1, ::-1], marks)


def _with_bar(angle_deg: float, ink: Ink, inked: Mask, marks: MarkScores) -> Turned:
    if (bar := marks.at(angle_deg)) > FAINT_BAR:
        cut = int(MIDDLE + marks.gap_px(angle_deg) + 0.5)
        if np.count_nonzero(ink[cut][inked[cut]] > STROKE_LEVEL) <= MAX_TOUCH_PX:  # else it is the foot of a digit
            return Turned(angle_deg, ink, inked, bar, cut)
    return Turned(angle_deg, ink, inked, 0, FLAT_PX)


def lay_out(turned: Turned) -> Layout | None:
    """Return the layout at this angle, or None if no row of digits lies across the middle."""
    ink, inked, bar, cut = turned.ink.copy(), turned.inked.copy(), turned.bar, turned.cut
    inked[cut : cut + 1] = False  # parts the mark from digits that touch it
    labels, pieces, areas = find_pieces(inked)
    above_bar = {label: box for label, box in pieces.items() if box.top < cut}
    row = _digit_row(above_bar)
    if not row:
        return None
    box = Box.union([pieces[label] for label in row])
    if not (SHORTEST < box.height / RADIUS_PX < TALLEST and abs(box.centre[1] - MIDDLE) < MAX_RISE * RADIUS_PX):
        return None

    under, over, beside = list[int](), list[int](), list[int]()
    for label, piece in pieces.items():
        if label not in row:
            level = piece.centre[1]
            (under if level > box.bottom else over if level < box.top else beside).append(label)
    mark = ramp(bar, (FAINT_BAR, CLEAR_BAR))
    if mark < 1:
        mark = max(mark, _underline([pieces[label] for label in under], box))
    # One bar of a barcode looks like an I.
    letters = [label for label in over if len(over) < BARCODE_PIECES and _stands_as_letter(pieces[label], box)]
    letter = max((_letter(pieces[label], ink[labels == label]) for label in letters), default=0)
    ink[cut:] = 0
    area = sum(areas[label] for label in row)
    whole, stray = max(areas[label] for label in row) / area, sum(areas[label] for label in beside) / area
    parts = [pieces[label] for label in row if pieces[label].height > 0.75 * box.height]
    return Layout(turned.angle_deg, ink, select_pieces(labels, row), box, whole, parts, mark, letter, stray)


def _digit_row(pieces: dict[int, Box]) -> list[int]:
    """Return the tall pieces near the middle, with the chips that scratches have cut from them."""
    heights = {label: box.height for label, box in pieces.items() if abs(box.centre[1] - MIDDLE) < 0.5 * RADIUS_PX}
    tall = 0.6 * max(heights.values(), default=0)
    row = [label for label, height in heights.items() if height >= tall]
    for _ in range(2 if 0 < len(row) < len(pieces) else 0):
        band = Box.union([pieces[label] for label in row])
        chips = [label for label, box in pieces.items() if label not in row and _is_chip(box, band)]
        if not chips:
            break
        row += chips
    return row


def _is_chip(box: Box, band: Box) -> bool:
    clear = max(box.top - band.bottom, band.top - box.bottom)
    if clear > SCRATCH_PX:
        return False
    apart, middle = max(box.left - band.right, band.left - box.right), box.centre[1]
    level = band.top <= middle < band.bottom and apart <= max(SCRATCH_PX, 0.4 * box.height)
    stacked = apart < 0 and abs(middle - MIDDLE) < 0.45 * RADIUS_PX
    underline = middle > band.bottom - 1 and box.width > max(1.8 * box.height, 0.7 * band.width)
    return (level or stacked) and not underline


def _underline(pieces: list[Box], digits: Box) -> float:
    """Return how much the pieces under the digits look like an arc or a barcode: wide, flat and centred."""
    near = [box for box in pieces if box.top < min(digits.bottom + 0.4 * digits.height, MIDDLE + RIM * RADIUS_PX)]
    if not near:
        return 0
    whole = Box.union(near)
    covered = min(sum(box.width for box in near) * (2 if len(near) >= BARCODE_PIECES else 1), whole.width)
    if whole.width < 1.8 * whole.height or abs(whole.centre[0] - MIDDLE) > 0.25 * RADIUS_PX:
        return 0
    return ramp(covered / digits.height, (0.3, 0.5))


def _stands_as_letter(piece: Box, digits: Box) -> bool:
    """Return whether a piece above the digits is small, centred and upright."""
    sized = 0.17 < piece.height / digits.height < 0.65 and piece.width < 1.25 * piece.height
    free = piece.top > MIDDLE - 0.89 * RADIUS_PX  # the stem of a T runs on into the ring
    return sized and free and abs(piece.centre[0] - digits.centre[0]) < 0.15 * RADIUS_PX


def _letter(piece: Box, ink: Array) -> float:
    """Return how much a piece's ink is that of a letter, and not of a smudge."""
    blot = piece.width > 0.6 * piece.height and len(ink) > 0.72 * piece.width * piece.height and ink.mean() < 0.7
    return 0 if blot else ramp(float(ink.max()), (0.55, 0.75))
