"""The artwork of one print, flat: ring, digits, mark and letter."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.datasets.ball.make import Make
from numbra.datasets.fonts.catalogue import Font
from numbra.frontend.arrays import Array, Grey
from numbra.numbers import half_turned, parse_numbers

TILE_PX = 128
RADIUS_PX = 46  # of the inner edge of the ring, or of the disc
OVERSAMPLE = 2
UNIT, MIDDLE = RADIUS_PX * OVERSAMPLE, TILE_PX * OVERSAMPLE // 2
NARROWEST_ADVANCE = 0.3  # digit heights: a 1 of one stroke keeps room beside it
REACH = 0.9  # print radii within which the digits' corners stay


@dataclass(frozen=True)
class Artwork:
    """Coverage from 0 to 1, a tile each."""

    disc: Array
    ring: Array
    ink: Array


def draw_print(
    number: int, make: Make, font: Font, seed: int, lost: int | None = None, flipped: bool = False
) -> Artwork:
    """Draw a print in the style that `seed` picks. It may have `lost` a digit (0 or 1), or have its mark on top."""
    rng = np.random.default_rng(seed)
    disc, ring, ink, mark = (np.zeros((2 * MIDDLE, 2 * MIDDLE), np.uint8) for _ in range(4))
    band = rng.uniform(0.06, 0.13)
    _arc(disc, (0, 0), 1.33 if make.ring == "double" else 1 + band / 2 * (make.ring != "none"), -1)
    if make.ring != "none":
        _arc(ring, (0, 0), 1 + band / 2, band, (135, 405) if make.ring == "open" else (0, 360))

    text, turned = str(number), half_turned(str(number))
    ambiguous = turned and turned != text and turned[0] != "0" and int(turned) in parse_numbers(make.numbers)
    marked = make.mark != "none" and (make.marked == "all" or ambiguous)
    rise = rng.uniform(0.03, 0.14) * bool(marked) - rng.uniform(0.08, 0.18) * make.letter
    glyphs = [font.glyph(digit) for digit in text]
    if make.mark == "arc" and font.glyph("I").mean() > 200:
        glyphs = [font.glyph("I") if digit == "1" else glyph for digit, glyph in zip(text, glyphs, strict=True)]
    spacing = rng.uniform(-0.01, 0.05) if rng.random() < 0.1 else rng.uniform(0.08, 0.2)  # some digits touch
    squeeze = rng.uniform(0.85, 1)
    widths = [glyph.shape[1] / len(glyph) * squeeze for glyph in glyphs]
    spacing += max(NARROWEST_ADVANCE - min(widths), 0)
    span = sum(widths) + spacing * (len(text) - 1)
    height = rng.uniform(min(make.digit_height), max(make.digit_height))
    while np.hypot(span * height / 2, height / 2 + abs(rise)) > REACH:
        height *= 0.97
    left = -span * height / 2
    for index, (glyph, width) in enumerate(zip(glyphs, widths, strict=True)):
        if index != lost:
            _paste(ink, glyph, left, -rise - height / 2, width * height, height)
        left += (width + spacing) * height
    if make.letter:
        letter, size = font.glyph("BINGO"[min(max(number - 1, 0) // 15, 4)]), rng.uniform(0.26, 0.34)
        width = size * letter.shape[1] / len(letter)
        _paste(mark, letter, -width / 2, -rise - height / 2 - rng.uniform(0.1, 0.15) - size, width, size)
    if marked:
        _draw_mark(mark, make.mark, height / 2 - rise + rng.uniform(0.1, 0.16), rng)
    if flipped:  # mirrored about the digits, so that it keeps its distance from them
        mark = np.roll(mark[::-1], -round(2 * rise * UNIT), axis=0)
    layers = (cv2.resize(layer, (TILE_PX, TILE_PX)) * np.float32(1 / 255) for layer in (disc, ring, ink | mark))
    return Artwork(*layers)


def _draw_mark(canvas: Grey, kind: str, top: float, rng: np.random.Generator) -> None:
    half = rng.uniform(0.3, 0.46)
    if kind == "T":
        pen, gap = rng.uniform(0.04, 0.065), rng.uniform(0.08, 0.12) * (rng.random() < 0.5)
        _bar(canvas, -half, top, -gap, top + pen)
        _bar(canvas, gap, top, half, top + pen)
        _bar(canvas, -0.7 * pen, top, 0.7 * pen, 1.02)
    elif kind == "underline":
        _bar(canvas, -half, top, half, top + rng.uniform(0.06, 0.11))
    elif kind == "arc":
        pen, radius = rng.uniform(0.08, 0.13), rng.uniform(0.45, 0.7)
        _arc(canvas, (0, top + pen / 2 - radius), radius, pen, (55, 125))
    else:
        left = -0.55
        while left < 0.5:
            pen = rng.choice([0.03, 0.03, 0.06, 0.09])
            _bar(canvas, left, top, left + pen, top + 0.42)
            left += pen + rng.choice([0.035, 0.06])


def _pixel(x: float, y: float) -> tuple[int, int]:
    return round(MIDDLE + x * UNIT), round(MIDDLE + y * UNIT)


def _bar(canvas: Grey, left: float, top: float, right: float, bottom: float) -> None:
    cv2.rectangle(canvas, _pixel(left, top), _pixel(right, bottom), 255, -1)


def _arc(
    canvas: Grey, centre: tuple[float, float], radius: float, pen: float, span: tuple[int, int] = (0, 360)
) -> None:
    cv2.ellipse(canvas, _pixel(*centre), (round(radius * UNIT),) * 2, 0, *span, 255, max(round(pen * UNIT), -1))


def _paste(canvas: Grey, glyph: Grey, left: float, top: float, width: float, height: float) -> None:
    x, y = _pixel(left, top)
    scaled = cv2.resize(glyph, (max(round(width * UNIT), 1), round(height * UNIT)))
    canvas[y : y + scaled.shape[0], x : x + scaled.shape[1]] |= scaled
