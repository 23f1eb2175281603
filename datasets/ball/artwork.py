"""The artwork of one print, flat: ring, digits, mark and letter."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.datasets.ball.make import Make
from numbra.datasets.fonts.catalogue import Font
from numbra.frontend.arrays import Array, Grey
from numbra.numbers import bingo_letter, half_turned, parse_numbers

TILE_PX = 128
RADIUS_PX = 46  # of the inner edge of the ring, or of the disc
OVERSAMPLE = 2
UNIT, MIDDLE = RADIUS_PX * OVERSAMPLE, TILE_PX * OVERSAMPLE // 2
NARROWEST_ADVANCE = 0.3  # digit heights: a 1 of one stroke keeps room beside it
TRIM = "ABEGILNORSTU*"


@dataclass(frozen=True)
class Artwork:
    """Coverage from 0 to 1, a tile each, and where the glyphs lie, in print radii from the print's centre."""

    disc: Array
    ring: Array
    ink: Array
    spans: tuple[tuple[float, float], ...]  # left and right, of each glyph that is there
    top: float
    bottom: float
    marked: bool  # by anything that shows the way up, a letter included
    plain_one: bool  # a 1 is one stroke, the same both ways up


def draw_print(text: str, make: Make, font: Font, seed: int, lost: int | None = None, flipped: bool = False) -> Artwork:
    """Draw a print in the style that `seed` picks. It may have `lost` a digit (0 or 1), or have its mark on top."""
    rng = np.random.default_rng(seed)
    disc, ring, ink, mark = (np.zeros((2 * MIDDLE, 2 * MIDDLE), np.uint8) for _ in range(4))
    _draw_surround(disc, ring, make, rng)

    marked = bool(text) and make.mark != "none" and (make.marked == "all" or _is_ambiguous(text, make))
    lettered = bool(make.letter) and text.isdecimal()
    below = (marked and make.mark != "dot") or (lettered and make.letter == "below")
    rise = rng.uniform(0, 0.14) * below - rng.uniform(0.03, 0.18) * (lettered and make.letter != "below")
    one = font.glyph("I" if make.plain_one and font.glyph("I").mean() > 200 else "1")
    glyphs = [_slanted(one if character == "1" else font.glyph(character), make.slant) for character in text]
    spacing = rng.uniform(-0.01, 0.05) if rng.random() < 0.1 else rng.uniform(0.06, 0.22)  # some digits touch
    spacing += rng.uniform(0, 0.2) * (rng.random() < 0.1)
    squeeze = rng.uniform(min(make.digit_width), max(make.digit_width))
    widths = [glyph.shape[1] / len(glyph) * squeeze for glyph in glyphs]
    spacing += max(NARROWEST_ADVANCE - min(widths, default=1), 0) + rng.uniform(0, 0.15) * ("1" in text)
    spacing -= 0.5 * abs(make.slant)
    span = sum(widths) + spacing * (len(text) - 1)
    height, dotted = rng.uniform(min(make.digit_height), max(make.digit_height)), marked and make.mark == "dot"
    room = (0.2 * dotted + span / 2, 0.5 + 0.1 * below)
    reach = (1 - make.margin) * (1 + 0.15 * (make.panel == "rounded"))
    while np.hypot(room[0] * height, room[1] * height + abs(rise)) > reach:
        height *= 0.97

    left, spans = -(span + rng.choice([0, 0.3]) * dotted) * height / 2, []
    top, bottom = -rise - height / 2, -rise + height / 2
    for index, (glyph, width) in enumerate(zip(glyphs, widths, strict=True)):
        if index != lost:
            _paste(ink, glyph, left, top, width * height, height)
            spans.append((left, left + width * height))
        left += (width + spacing) * height
    if lettered:
        letter, size = font.glyph(bingo_letter(int(text))), min(rng.uniform(0.22, 0.5) * height, 0.38)
        width, gap = size * letter.shape[1] / len(letter), rng.uniform(0.07, 0.2)
        _paste(mark, letter, -width / 2, bottom + gap if make.letter == "below" else top - gap - size, width, size)
    if dotted:
        pen = rng.uniform(0.055, 0.13) * height
        _dot(mark, left - spacing * height + rng.uniform(0.05, 0.2) * height + pen, bottom - pen, pen, rng)
    elif marked:
        _draw_mark(mark, make.mark, bottom + rng.uniform(0.04, 0.2) * min(height, 1), span * height / 2, rng)
    if make.trim:
        _draw_trim(ring, font, rng)
    if flipped:  # turned about the digits, so that it keeps its distance from them
        mark = np.roll(mark[::-1, ::-1], -round(2 * rise * UNIT), axis=0)
    layers = [cv2.resize(layer, (TILE_PX, TILE_PX)) * np.float32(1 / 255) for layer in (disc, ring, ink | mark)]
    plain_one = np.abs(one.astype(int) - one[::-1, ::-1]).sum() < 0.25 * one.sum()
    return Artwork(layers[0], layers[1], layers[2], tuple(spans), top, bottom, marked or lettered, bool(plain_one))


def _is_ambiguous(text: str, make: Make) -> bool:
    turned = half_turned(text) if text.isdecimal() else None
    if not turned or turned == text or (turned[0] == "0" and not make.leading_zero):
        return False
    return int(turned) in parse_numbers(make.numbers) or text[0] == "0"


def _slanted(glyph: Grey, slant: float) -> Grey:
    if not slant:
        return glyph
    height, width = glyph.shape
    shear = np.array([[1, -slant, max(slant, 0) * height], [0, 1, 0]])
    leaning = cv2.warpAffine(glyph, shear, (width + round(abs(slant) * height) + 1, height))
    left, _, across, _ = cv2.boundingRect(leaning)
    return leaning[:, left : left + max(across, 1)]


def _draw_surround(disc: Grey, ring: Grey, make: Make, rng: np.random.Generator) -> None:
    """Draw the disc or panel, and the ring around the digits."""
    band = rng.uniform(0.03, 0.14)
    turn = np.linspace(0, 2 * np.pi, 120)
    power = {"disc": 1, "oval": 1, "rounded": rng.uniform(0.35, 0.7)}[make.panel]
    across, down = (np.sign(wave) * np.abs(wave) ** power for wave in (np.cos(turn), np.sin(turn)))
    if make.panel != "disc":
        across, down = across * rng.uniform(1, 1.25), down * rng.uniform(0.8, 0.95)

    def edge(scale: float) -> Array:
        return np.asarray(np.rint(MIDDLE + UNIT * scale * np.c_[across, down]), np.int32)

    outer = rng.uniform(1.18, 1.33) if make.ring == "double" else 1 + band / 2 * (make.ring != "none")
    cv2.fillPoly(disc, [edge(outer)], 255)
    if make.ring == "notched":  # as on tournament pool balls: a heavy rim, with points or ticks that reach inwards
        band, count = rng.uniform(0.06, 0.3), int(rng.choice([2, 2, 2, 4, 4, 6]))
        base = rng.uniform(0.06, 0.22) * 1j
        point = np.array([1.05 - base, rng.uniform(0.68, 0.9), 1.05 + base])
        for corners in point * np.exp(2j * np.pi * (np.arange(count) + 0.5 * (rng.random() < 0.2)) / count)[:, None]:
            cv2.fillConvexPoly(ring, np.array([_pixel(at.real, at.imag) for at in corners], np.int32), 255)
        if rng.random() < 0.5:
            cv2.fillPoly(disc, [edge(rng.uniform(1.25, 1.38))], 255)
    lines = [edge(1 + band / 2)] * (make.ring != "none")
    if make.ring == "open":
        lines = [np.roll(lines[0], -30, axis=0)[15:-15]]
    elif make.ring == "twin":
        lines.append(edge(1 + band / 2 + min(band + rng.uniform(0.04, 0.12), 0.24)))
    elif make.ring == "broken":
        gap = int(rng.integers(2, 5))
        lines = [part[gap:-gap] for part in np.split(lines[0], rng.choice([2, 3, 4, 6, 8]))]
    cv2.polylines(ring, lines, False, 255, max(round(band * UNIT), 1))
    if make.ring == "notched" and rng.random() < 0.3:  # a fine line runs through the rim
        cv2.polylines(ring, [edge(1 + band / 2)], False, 0, max(round(0.25 * band * UNIT), 1))


def _draw_trim(canvas: Grey, font: Font, rng: np.random.Generator) -> None:
    """Draw a word along the edge of the print."""
    size, heading, reach = rng.uniform(0.12, 0.2), rng.uniform(0, 2 * np.pi), rng.uniform(1.08, 1.22)
    for at, character in enumerate(rng.choice(list(TRIM), rng.integers(4, 14))):
        place = reach * np.exp(1j * (heading + at * size))
        _paste(canvas, font.glyph(str(character)), place.real - size / 3, place.imag - size / 2, size * 0.7, size)


def _dot(canvas: Grey, x: float, y: float, radius: float, rng: np.random.Generator) -> None:
    if rng.random() < 0.25:
        _bar(canvas, x - 0.9 * radius, y - 0.9 * radius, x + 0.9 * radius, y + 0.9 * radius)
    else:
        _arc(canvas, (x, y), radius, -1)


def _draw_mark(canvas: Grey, kind: str, top: float, half_span: float, rng: np.random.Generator) -> None:
    half = rng.uniform(0.25, 0.46) if rng.random() < 0.5 else max(half_span * rng.uniform(0.8, 1.3), 0.22)
    if kind == "T":
        half, pen = min(half, 0.5), rng.uniform(0.04, 0.08)
        gap = rng.uniform(0.08, 0.12) * (rng.random() < 0.5)
        _bar(canvas, -half, top, -gap, top + pen)
        _bar(canvas, gap, top, half, top + pen)
        _bar(canvas, -0.7 * pen, top, 0.7 * pen, 1.02)
    elif kind == "underline":
        _bar(canvas, -half, top, half, top + rng.uniform(0.04, 0.15))
    elif kind == "arc":
        pen, radius = rng.uniform(0.08, 0.15), rng.uniform(0.45, 0.7)
        _arc(canvas, (0, top + 0.04 + pen / 2 - radius), radius, pen, (55, 125))
    elif kind == "dot-below":
        radius = rng.uniform(0.07, 0.14)
        _dot(canvas, 0, top + radius, radius, rng)
    else:
        half, depth = rng.uniform(0.4, 0.65), rng.uniform(0.25, 0.5)
        left = -half
        while left < half - 0.05:
            pen = rng.choice([0.03, 0.03, 0.06, 0.09])
            _bar(canvas, left, top, left + pen, top + depth)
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
    scaled = cv2.resize(glyph, (max(round(width * UNIT), 1), round(height * UNIT)))[max(-y, 0) :, max(-x, 0) :]
    window = canvas[max(y, 0) :, max(x, 0) :][: scaled.shape[0], : scaled.shape[1]]
    window |= scaled[: window.shape[0], : window.shape[1]]
