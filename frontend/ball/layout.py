"""Turn a face upright by a given angle, and sort its ink into digits, mark, letter and the rest."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.frontend.arrays import Array, Ink, Mask
from numbra.frontend.ball.face import FACE_PX, INK_LEVEL, MIDDLE, RADIUS_PX, RIM, Face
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
class Layout:
    """A face as it looks if `angle_deg` is right. `mark` and `letter` run from 0 (none) to 1 (clear)."""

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
    return cv2.warpAffine(picture, cv2.getRotationMatrix2D((MIDDLE, MIDDLE), angle_deg, 1), (FACE_PX, FACE_PX))


def lay_out(face: Face, marks: MarkScores, angle_deg: float) -> Layout | None:
    """Return the layout at this angle, or None if no row of digits lies across the middle."""
    ink = turn(face.ink, angle_deg)
    inked = (ink > INK_LEVEL) & (turn(face.marks.view(np.uint8) * np.uint8(255), angle_deg) > 0)
    bar, gap = marks.at(angle_deg)
    cut = int(MIDDLE + gap + 0.5)
    if np.count_nonzero(ink[cut] * inked[cut] > STROKE_LEVEL) > MAX_TOUCH_PX:
        bar = 0  # the foot or the bowl of a digit
    if bar > FAINT_BAR:
        inked[cut] = False  # parts the mark from digits that touch it
    labels, pieces, areas = find_pieces(inked)
    above_bar = {label: box for label, box in pieces.items() if bar <= FAINT_BAR or box.top < cut}
    row = _digit_row(above_bar)
    if not row:
        return None
    box = Box.union([pieces[label] for label in row])
    if not (SHORTEST < box.height / RADIUS_PX < TALLEST and abs(box.centre[1] - MIDDLE) < MAX_RISE * RADIUS_PX):
        return None

    rest = {label: piece for label, piece in pieces.items() if label not in row}
    under = [piece for piece in rest.values() if piece.centre[1] > box.bottom]
    over = {label: piece for label, piece in rest.items() if piece.centre[1] < box.top}
    beside = [label for label, piece in rest.items() if box.top <= piece.centre[1] <= box.bottom]
    mark = max(ramp(bar, (FAINT_BAR, CLEAR_BAR)), _underline(under, box))
    letter = max((_letter(piece, box, ink[labels == label]) for label, piece in over.items()), default=0)
    letter *= len(over) < BARCODE_PIECES  # one bar of a barcode looks like an I
    if bar > FAINT_BAR:
        ink[cut:] = 0
    area = sum(areas[label] for label in row)
    whole, stray = max(areas[label] for label in row) / area, sum(areas[label] for label in beside) / area
    parts = [pieces[label] for label in row if pieces[label].height > 0.75 * box.height]
    return Layout(angle_deg, ink, select_pieces(labels, row), box, whole, parts, mark, letter, stray)


def _digit_row(pieces: dict[int, Box]) -> list[int]:
    """Return the tall pieces near the middle, with the chips that scratches have cut from them."""
    central = {label: box for label, box in pieces.items() if abs(box.centre[1] - MIDDLE) < 0.5 * RADIUS_PX}
    if not central:
        return []
    tallest = max(box.height for box in central.values())
    row = [label for label, box in central.items() if box.height >= 0.6 * tallest]
    for _ in range(2):
        band = Box.union([pieces[label] for label in row])
        for label, box in [item for item in pieces.items() if item[0] not in row]:
            apart = max(box.left - band.right, band.left - box.right)
            clear = max(box.top - band.bottom, band.top - box.bottom)
            level = band.top <= box.centre[1] < band.bottom and apart <= max(SCRATCH_PX, 0.4 * box.height)
            stacked = clear <= SCRATCH_PX and apart < 0 and abs(box.centre[1] - MIDDLE) < 0.45 * RADIUS_PX
            underline = box.centre[1] > band.bottom - 1 and box.width > max(1.8 * box.height, 0.7 * band.width)
            if (level or stacked) and not underline:
                row.append(label)
    return row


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


def _letter(piece: Box, digits: Box, ink: Array) -> float:
    """Return how much a piece above the digits looks like a letter: small, centred, upright, in the same ink."""
    sized = 0.17 < piece.height / digits.height < 0.65 and piece.width < 1.25 * piece.height
    centred = abs(piece.centre[0] - digits.centre[0]) < 0.15 * RADIUS_PX
    free = piece.top > MIDDLE - 0.89 * RADIUS_PX  # the stem of a T runs on into the ring
    blot = piece.width > 0.6 * piece.height and len(ink) > 0.72 * piece.width * piece.height and ink.mean() < 0.7
    return ramp(float(ink.max()), (0.55, 0.75)) if sized and centred and free and not blot else 0
