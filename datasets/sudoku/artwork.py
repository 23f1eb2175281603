"""The artwork of a Sudoku grid, flat, as a newspaper or an app draws it."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from numbra.datasets.fonts.catalogue import Font
from numbra.datasets.handwriting import Hand
from numbra.frontend.arrays import Array, Grey, Picture

Colour = tuple[int, int, int]  # BGR
CELL_PX, MARGIN_PX = 60, 10
SIDE_PX = 9 * CELL_PX + 2 * MARGIN_PX


@dataclass(frozen=True)
class Look:
    """The style of a grid. Widths are in pixels of a 60-pixel cell; a border of 0 is none."""

    paper: Colour = (236, 240, 242)
    ink: Colour = (30, 30, 30)
    lines: Colour = (40, 40, 40)
    shade: Colour = (200, 205, 205)
    entry: Colour = (200, 90, 30)
    pen: Colour = (95, 90, 90)
    thin_px: int = 1
    thick_px: int = 4
    border_px: int = 5
    digit_height: float = 0.55  # of the cell
    digit_width: float = 1.0  # of the font's own
    offset: tuple[float, float] = (0, 0)  # of the digits from the middle of their cells, in pixels
    thin_strength: float = 1.0  # of the thin lines, against the thick ones
    dashed: bool = False
    gap_px: int = 0  # by which thin lines stop short of each crossing
    discs: bool = False  # shades are round, and do not fill their cells


LIGHT_THEME = Look(
    (255, 255, 255), (60, 45, 40), (150, 140, 135), (250, 225, 200), (210, 100, 20), (140, 140, 140), 1, 3, 3
)
DARK_THEME = Look(
    (34, 30, 28), (235, 235, 235), (110, 105, 100), (90, 65, 40), (250, 170, 90), (160, 160, 160), 1, 3, 3
)


@dataclass(frozen=True)
class Filling:
    """What is in the cells, by index from 0 to 80."""

    givens: dict[int, int]
    typed: dict[int, int]
    handwritten: dict[int, int]
    notes: tuple[int, ...] = ()
    shaded: tuple[int, ...] = ()


def draw_grid(filling: Filling, look: Look, font: Font, rng: np.random.Generator) -> Picture:
    canvas, hand = draw_lines(look, dict.fromkeys(filling.shaded, look.shade)), replace(Hand.random(rng), pen=0.08)
    for digits, colour in ((filling.givens, look.ink), (filling.typed, look.entry)):
        for cell, digit in digits.items():
            print_digit(canvas, cell, str(digit), font, look, colour)
    for cell, digit in filling.handwritten.items():
        x, y = middle_of(cell) + rng.integers(-6, 7, 2)
        stamp(canvas, hand.write(digit, rng), (x, y), CELL_PX * rng.uniform(0.45, 0.72), look.pen)
    for cell in filling.notes:
        print_notes(canvas, cell, rng.choice(9, rng.integers(1, 5), replace=False).tolist(), font, 12, look.pen)
    return canvas


def draw_lines(look: Look, shades: dict[int, Colour], size: int = 9, box: tuple[int, int] = (3, 3)) -> Picture:
    """Return an empty grid of `size` cells a side, whose boxes are `box` wide and high."""
    side = size * CELL_PX + 2 * MARGIN_PX
    canvas = cv2.rectangle(np.empty((side, side, 3), np.uint8), (0, 0), (side, side), look.paper, -1)
    for cell, shade in shades.items():
        x, y = middle_of(cell, size) - CELL_PX // 2
        if look.discs:
            cv2.circle(canvas, middle_of(cell, size).tolist(), CELL_PX // 2 - 3, shade, -1, cv2.LINE_AA)
        else:
            cv2.rectangle(canvas, (x, y), (x + CELL_PX - 1, y + CELL_PX - 1), shade, -1)
    thin = np.array(look.paper) + look.thin_strength * (np.array(look.lines) - look.paper)
    along = np.arange(MARGIN_PX, side - MARGIN_PX)
    to_crossing = np.abs((along - MARGIN_PX + CELL_PX // 2) % CELL_PX - CELL_PX // 2)
    is_inked = (to_crossing >= look.gap_px) & (along % 10 < (6 if look.dashed else 10))
    for heavy in (False, True):
        for view, period in ((canvas, box[1]), (canvas.swapaxes(0, 1), box[0])):
            for index in (index for index in range(size + 1) if heavy != bool(index % period)):
                width = look.thin_px if not heavy else look.thick_px if index % size else look.border_px
                start = MARGIN_PX + index * CELL_PX - width // 2
                view[start : start + width, along if heavy else along[is_inked]] = look.lines if heavy else thin
    return canvas


def print_digit(canvas: Picture, cell: int, text: str, font: Font, look: Look, colour: Colour, size: int = 9) -> None:
    """Print a glyph on its font's own line, so that old-style figures rise and drop."""
    glyph, scale = font.glyph(text), look.digit_height * CELL_PX / font.digit_height
    x, y = middle_of(cell, size) + look.offset
    stamp(canvas, glyph, (x, y + scale * font.drop(text)), scale * len(glyph), colour, look.digit_width)


def print_notes(canvas: Picture, cell: int, places: list[int], font: Font, height: float, colour: Colour) -> None:
    """Print candidates as apps do, each from 0 to 8 in a place of its own."""
    for place in places:
        x, y = middle_of(cell) + (np.array([place % 3, place // 3]) - 1) * max(18, 1.2 * height)
        stamp(canvas, font.glyph(str(place + 1)), (x, y), height, colour)


def stamp(
    canvas: Picture, glyph: Grey, middle: tuple[float, float], height: float, colour: Colour, stretch: float = 1
) -> None:
    """Print a glyph of the given height on the canvas, as far as it fits."""
    size = max(round(glyph.shape[1] * stretch * height / len(glyph)), 1), max(round(height), 1)
    left, top = max(round(middle[0]) - size[0] // 2, 0), max(round(middle[1]) - size[1] // 2, 0)
    window = canvas[top : top + size[1], left : left + size[0]]
    cover = cv2.resize(glyph, size, interpolation=cv2.INTER_AREA)[: len(window), : window.shape[1], None]
    window[:] = window + cover * np.float32(1 / 255) * (np.array(colour, np.float32) - window)


def middle_of(cell: int, size: int = 9) -> Array:
    return np.array([line * CELL_PX + MARGIN_PX + CELL_PX // 2 for line in (cell % size, cell // size)])
