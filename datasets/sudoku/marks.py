"""What gets onto a Sudoku besides its digits: notes, hints, show-through, blots, cages and thumbs."""

from itertools import pairwise

import cv2
import numpy as np

from numbra.datasets.crops import pick
from numbra.datasets.fonts.catalogue import Font
from numbra.datasets.handwriting import Hand
from numbra.datasets.sudoku.artwork import CELL_PX, SIDE_PX, Colour, Look, middle_of, stamp
from numbra.datasets.sudoku.variety import bright_ink, colour, mixed
from numbra.frontend.arrays import Array, Picture

HALF = CELL_PX // 2


def write_notes(canvas: Picture, cell: int, hand: Hand, pen: Colour, beside: bool, rng: np.random.Generator) -> None:
    """Write a few small candidates in a row. If they are `beside` an entry, they keep to the top."""
    count, height = int(pick((1, 2, 2, 2, 3, 4), rng)), CELL_PX * rng.uniform(0.16, 0.27 if beside else 0.38)
    height = min(height, CELL_PX * (0.27 if count == 1 else 1.1 / count))
    room = np.maximum([HALF - 3 - 0.36 * height * count, HALF - 3 - height / 2], 0)
    at_the_top = beside or count == 1 or rng.random() < 0.6
    x, y = middle_of(cell) + room * (rng.uniform(-1, 1), rng.uniform(-1, -0.6 if at_the_top else 1))
    for index, digit in enumerate(np.sort(rng.choice(9, count, replace=False)).tolist()):
        stamp(canvas, hand.write(digit + 1, rng), (x + (index - (count - 1) / 2) * 0.72 * height, y), height, pen)


def print_centre_notes(canvas: Picture, cell: int, digits: list[int], font: Font, height: float, ink: Colour) -> None:
    """Print candidates in one row through the middle of a cell, smaller where they are many."""
    glyph = font.glyph("".join(map(str, digits)))
    x, y = middle_of(cell)
    stamp(canvas, glyph, (x, y), min(height, (CELL_PX - 8) * len(glyph) / glyph.shape[1]), ink)


def scribble(canvas: Picture, middle: Array, reach: float, pen: Colour, rng: np.random.Generator) -> None:
    points = middle + rng.uniform(-reach, reach, (int(rng.integers(7, 18)), 2))
    cv2.polylines(canvas, [points.astype(np.int32)], False, pen, int(rng.integers(2, 6)), cv2.LINE_AA)


def show_through(canvas: Picture, font: Font, look: Look, rng: np.random.Generator) -> None:
    """Let the mirrored print of the next page show."""
    back, shift = np.full((SIDE_PX // 2, SIDE_PX // 2, 3), 255, np.uint8), rng.normal(0, pick((2, 12), rng), 2)
    for cell in rng.choice(81, 30, replace=False).tolist():
        x, y = (middle_of(cell) + shift) / 2
        stamp(back, font.glyph(str(rng.integers(1, 10)))[:, ::-1], (x, y), look.digit_height * HALF, (0, 0, 0))
    depth = rng.uniform(0.03, 0.2) * (1 - sum(look.ink) / sum(look.paper))
    through = cv2.convertScaleAbs(
        cv2.GaussianBlur(back, (0, 0), rng.uniform(0.3, 1)), alpha=depth, beta=255 - 255 * depth
    )
    cv2.multiply(canvas, cv2.resize(through, (SIDE_PX, SIDE_PX)), canvas, 1 / 255)


def draw_hints(canvas: Picture, noted: list[int], pitch_px: int, font: Font, rng: np.random.Generator) -> None:
    """Draw what a teaching app does: discs, rings and crosses on candidates, chains of arrows, and frames on cells."""
    for _ in range(rng.integers(1, 5)):
        ink, kind, pen = bright_ink(rng), rng.random(), int(rng.integers(1, 4))
        cells = rng.choice(noted or [0], int(rng.integers(2, 12)))
        digits = rng.integers(9, size=len(cells))
        spots = np.array([middle_of(cell) for cell in cells.tolist()]) + (np.c_[digits % 3, digits // 3] - 1) * pitch_px
        for (x, y), digit in zip(spots.tolist(), digits.tolist(), strict=True) if kind < 0.7 and noted else ():
            cv2.circle(canvas, (x, y), int(rng.integers(8, 13)), ink, -1 if kind < 0.2 else min(pen, 2), cv2.LINE_AA)
            stamp(canvas, font.glyph(str(digit + 1)), (x, y), 14, (255, 255, 255) if kind < 0.2 else ink)
            if rng.random() < 0.25:
                cv2.drawMarker(canvas, (x, y), bright_ink(rng), cv2.MARKER_TILTED_CROSS, 15, 2, cv2.LINE_AA)
        for start, end in pairwise(spots) if 0.35 < kind < 0.75 else ():
            dots = np.linspace(start, end, 2 if rng.random() < 0.5 else 2 + int(np.hypot(*(end - start))) // 6 * 2)
            cv2.polylines(canvas, list(dots.astype(np.int32).reshape(-1, 2, 2)), False, ink, min(pen, 2), cv2.LINE_AA)
        for cell in rng.choice(81, rng.integers(1, 5)).tolist() if kind > 0.7 else ():
            x, y = middle_of(cell)
            if kind > 0.82:
                cv2.circle(canvas, (x, y), int(rng.integers(22, 29)), ink, pen, cv2.LINE_AA)
            else:
                cv2.rectangle(canvas, (x - HALF + 2, y - HALF + 2), (x + HALF - 2, y + HALF - 2), ink, pen + 1)


def draw_cages(canvas: Picture, font: Font, look: Look, rng: np.random.Generator) -> None:
    """Draw the dashed cages of a killer puzzle, each with its sum."""
    cages, inset, height = np.arange(81).reshape(9, 9), int(rng.integers(4, 8)), rng.uniform(9, 15)
    for row, column in np.ndindex(9, 9):
        if (choice := rng.random()) < 0.65:
            cages[row, column] = cages[max(row - (choice < 0.3), 0), max(column - (choice >= 0.3), 0)]
    plan = np.pad(cages.repeat(CELL_PX, 0).repeat(CELL_PX, 1).astype(np.uint8) + 1, (SIDE_PX - 9 * CELL_PX) // 2)
    inner, outer = (
        cv2.morphologyEx(plan, cv2.MORPH_GRADIENT, np.ones((2 * at + 1,) * 2, np.uint8)) for at in (inset, inset + 1)
    )
    dashes = np.indices(plan.shape).sum(0) % int(rng.integers(5, 10)) < 4
    canvas[(inner == 0) & (outer > 0) & dashes & (plan > 0)] = look.ink
    for cell in np.unique(cages).tolist():
        x, y = middle_of(cell) - HALF + 4 + height * np.array([0.8, 0.5])
        canvas[round(y - height / 2) : round(y + height), round(x - 0.8 * height) : round(x + height)] = look.paper
        stamp(canvas, font.glyph(str(rng.integers(3, 36))), (x, y), height, look.ink)


def cover(canvas: Picture, look: Look, rng: np.random.Generator) -> Array:
    """Lay a thumb, a sticker or a scrap of paper on the grid, and return how much it hides of each cell's middle."""
    mask, kind = np.zeros((SIDE_PX, SIDE_PX), np.uint8), rng.random()
    middle = middle_of(int(rng.integers(81))) + rng.normal(0, pick((3, 15), rng), 2)
    axes, angle = (
        CELL_PX * rng.uniform(0.42, 0.6 if rng.random() < 0.5 else 1.1) * np.array([1, 1.0]),
        rng.uniform(0, 360),
    )
    if kind < 0.3:
        corners = cv2.boxPoints((middle.tolist(), (2 * axes * rng.uniform(0.85, 1.3, 2)).tolist(), angle))
        cv2.fillConvexPoly(mask, corners.astype(np.int32), 255)
    else:
        axes[0] *= pick((1, 1, 1.4, 2.5), rng)
        cv2.ellipse(mask, middle.astype(int).tolist(), axes.astype(int).tolist(), angle, 0, 360, 255, -1)
    skin = colour(rng, (0.25, 0.6), (0.35, 0.95), 0.05)
    tone = skin if kind > 0.5 else mixed(colour(rng, (0.3, 1), (0.1, 1)), look.paper, 0.4 * rng.random())
    share = cv2.GaussianBlur(mask, (0, 0), rng.uniform(0.6, 4)) * np.float32(1 / 255)
    left, top, width, height = cv2.boundingRect((share > 0.01).view(np.uint8))
    window, part = canvas[top : top + height, left : left + width], share[top : top + height, left : left + width, None]
    rounded = 1 - rng.uniform(0, 0.5) * (1 - cv2.blur(part, (25, 25)))[..., None]
    window[:] = window + part * (np.array(tone) * rounded - window)
    return share_of_middles(share)


def share_of_middles(share: Array) -> Array:
    """Return the mean of a canvas-sized mask over the part of each cell where its digit is."""
    return np.array([share[y - 14 : y + 14, x - 10 : x + 10].mean() for x, y in map(middle_of, range(81))])
