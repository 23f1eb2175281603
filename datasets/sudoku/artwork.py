"""The artwork of a Sudoku grid, flat, as a newspaper or an app draws it."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.datasets.fonts.catalogue import Font
from numbra.datasets.handwriting import write_digit
from numbra.frontend.arrays import Grey, Picture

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
    canvas = np.full((SIDE_PX, SIDE_PX, 3), look.paper, np.uint8)
    for cell in filling.shaded:
        x, y = _middle(cell)
        canvas[y - CELL_PX // 2 : y + CELL_PX // 2, x - CELL_PX // 2 : x + CELL_PX // 2] = look.shade
    for index in range(10):
        width = look.border_px if index in (0, 9) else look.thin_px if index % 3 else look.thick_px
        start = MARGIN_PX + index * CELL_PX - width // 2
        canvas[start : start + width, MARGIN_PX:-MARGIN_PX] = look.lines
        canvas[MARGIN_PX:-MARGIN_PX, start : start + width] = look.lines
    height = look.digit_height * CELL_PX
    for digits, colour in ((filling.givens, look.ink), (filling.typed, look.entry)):
        for cell, digit in digits.items():
            stamp(canvas, font.glyph(str(digit)), _middle(cell), height, colour)
    for cell, digit in filling.handwritten.items():
        x, y = _middle(cell) + rng.integers(-6, 7, 2)
        stamp(canvas, write_digit(digit, rng), (x, y), CELL_PX * rng.uniform(0.45, 0.72), look.pen)
    for cell in filling.notes:
        for digit in rng.choice(9, rng.integers(1, 5), replace=False):
            x, y = _middle(cell) + (np.array([digit % 3, digit // 3]) - 1) * 17
            stamp(canvas, font.glyph(str(digit + 1)), (x, y), 12, look.pen)
    return canvas


def stamp(canvas: Picture, glyph: Grey, middle: tuple[int, int], height: float, colour: Colour) -> None:
    """Print a glyph of the given height on the canvas, as far as it fits."""
    size = max(round(glyph.shape[1] * height / len(glyph)), 1), round(height)
    left, top = max(middle[0] - size[0] // 2, 0), max(middle[1] - size[1] // 2, 0)
    window = canvas[top : top + size[1], left : left + size[0]]
    cover = cv2.resize(glyph, size, interpolation=cv2.INTER_AREA)[: len(window), : window.shape[1], None] / 255
    window[:] = window + cover * (np.array(colour) - window)


def _middle(cell: int) -> tuple[int, int]:
    return MARGIN_PX + cell % 9 * CELL_PX + CELL_PX // 2, MARGIN_PX + cell // 9 * CELL_PX + CELL_PX // 2
