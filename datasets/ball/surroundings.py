"""What lies behind balls in the field, how they are lit, and what a camera makes of them."""

import cmath
from itertools import product

import cv2
import numpy as np

from numbra.datasets.ball.stage import Highlight, Lighting
from numbra.datasets.crops import pick
from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.datasets.wear import blur, clouds, compress, expose, resolve, shake, sharpen
from numbra.frontend.arrays import Array, Picture

SIDE_PX = 192
ROOM_PX = 48


def any_colour(rng: np.random.Generator) -> Array:
    grey = pick((rng.random(), rng.random(), 1, 0.04), rng)
    return np.asarray(grey + (rng.random(3) - grey) * pick((0, 0.2, 1), rng), np.float32)


def _anywhere(rng: np.random.Generator) -> tuple[int, int]:
    return int(rng.integers(SIDE_PX)), int(rng.integers(SIDE_PX))


def backdrop(table_share: float, rng: np.random.Generator) -> Array:
    """Return a plain, cloudy or cluttered picture. `table_share` of them show a table of figures."""
    shape, kind = (SIDE_PX, SIDE_PX), rng.random()
    light: Array = cv2.merge([np.full(shape, level, np.float32) for level in any_colour(rng)])
    if kind > 0.3:
        size, hues = rng.uniform(12, 120), rng.random()
        grey = clouds(shape, size, rng)
        light += cv2.merge([grey + hues * clouds(shape, size, rng) for _ in range(3)]) * np.float32(
            rng.uniform(0.02, 0.25)
        )
    for _ in range(rng.integers(3, 16) if kind > 0.65 else 0):
        colour, thing = any_colour(rng).tolist(), rng.random()
        if thing < 0.4:
            corners = np.array(_anywhere(rng)) + rng.normal(0, SIDE_PX / 4, (3, 2))
            cv2.fillConvexPoly(light, corners.astype(np.int32), colour)
        elif thing < 0.6:
            cv2.line(light, _anywhere(rng), _anywhere(rng), colour, int(rng.integers(1, 9)))
        elif thing < 0.8:
            cv2.circle(light, _anywhere(rng), int(rng.integers(3, 25)), colour, pick((-1, -1, 2), rng))
        else:
            _write(light, str(rng.integers(100)), _anywhere(rng), int(rng.integers(8, 40)), colour)
    if rng.random() < table_share:
        light = _with_card(light, rng)
    return np.asarray(np.clip(blur(light, 0.3 + 3 * rng.random() ** 2) if kind > 0.65 else light, 0, 1.1))


def _with_card(light: Array, rng: np.random.Generator) -> Array:
    """Return a picture that a table of figures fills, or in which one lies at any angle, with a coloured border."""
    card = light.copy()
    _draw_table(card, rng)
    if rng.random() < 0.4:
        return card
    cv2.rectangle(card, (0, 0), (SIDE_PX - 1, SIDE_PX - 1), any_colour(rng).tolist(), int(rng.integers(2, 40)))
    turn = cv2.getRotationMatrix2D(_anywhere(rng), rng.normal(0, 30), rng.uniform(0.4, 1.1))
    return cv2.warpAffine(card, turn, (SIDE_PX, SIDE_PX), light, borderMode=cv2.BORDER_TRANSPARENT)


def _draw_table(light: Array, rng: np.random.Generator) -> None:
    """Draw a bingo card or a Sudoku. An app tints some of its cells."""
    pitch = round(14 * 8 ** rng.random())
    ink = any_colour(rng).tolist()
    if rng.random() < 0.6:
        light[:] = rng.uniform(0.8, 1)
        ink = rng.uniform(0, pick((0.3, 0.9), rng), 3).tolist()
    lines = range(int(rng.integers(pitch)) - pitch, SIDE_PX, pitch)
    filled, most, height = rng.uniform(0.3, 1), pick((9, 90), rng), round(pitch * rng.uniform(0.35, 0.65))
    pen, tinted = int(rng.integers(1, 4)), pick((0, 0.2), rng)
    for left, top in product(lines, lines):
        corners = (left, top), (left + pitch, top + pitch)
        if rng.random() < tinted:
            cv2.rectangle(light, *corners, rng.uniform(0.65, 1, 3).tolist(), -1)
        cv2.rectangle(light, *corners, ink, pen)
        if rng.random() < filled and min(left, top) > 0:
            text = str(rng.integers(1, most + 1))
            inset = round(pitch - 0.7 * height * len(text)) // 2, (pitch - height) // 2
            _write(light, text, (left + inset[0], top + inset[1]), height, ink)


def _write(light: Array, text: str, corner: tuple[int, int], height: int, colour: list[float]) -> None:
    glyph = BUILT_IN.glyph(text)
    cover = cv2.resize(glyph, (max(glyph.shape[1] * height // len(glyph), 1), height), interpolation=cv2.INTER_AREA)
    window = light[corner[1] :, corner[0] :][:height, : cover.shape[1]]
    window += cover[: window.shape[0], : window.shape[1], None] / 255 * (colour - window)


def random_lighting(rng: np.random.Generator) -> Lighting:
    lamp = cmath.rect(0.85 * rng.random(), rng.uniform(0, 2 * np.pi))
    highlights: list[Highlight] = []
    for _ in range(pick((0, 1, 1, 2, 2, 3, 6), rng)):
        centre = 0.55 * lamp + complex(*rng.normal(0, 0.25, 2))
        if rng.random() < 0.3 and len(highlights) < 2:
            size = complex(*rng.uniform(0.2, 0.8, 2))
            highlights.append(Highlight(centre, size, rng.uniform(0.08, 0.45), rng.uniform(0.1, 1), rng.random() < 0.2))
        else:
            size = rng.uniform(0.03, 0.15) * complex(*np.exp(rng.normal(0, 0.3, 2)))
            highlights.append(Highlight(centre, size, rng.uniform(0.4, 1.2), rng.uniform(0.2, 1), rng.random() < 0.3))
    gain = rng.uniform(0.75, 1.2) if rng.random() < 0.7 else rng.uniform(0.35, 1.6)
    sheen, room = rng.uniform(0, 0.4) * (rng.random() < 0.4), _room(rng) if rng.random() < 0.3 else None
    return Lighting(gain, rng.uniform(0.03, 0.9), lamp, tuple(highlights), sheen, room)


def _room(rng: np.random.Generator) -> Array:
    """Return what a polished ball mirrors: the dim shapes of a room, and rows of ceiling lamps."""
    shapes = np.clip((clouds((ROOM_PX, ROOM_PX), rng.uniform(5, 16), rng) - rng.uniform(0, 1.2)) * 4, 0, 1)
    room = shapes * np.float32(rng.uniform(0.03, 0.25))
    for _ in range(rng.integers(0, 5)):
        start, step, length = rng.uniform(4, ROOM_PX - 4, 2), rng.normal(0, 3, 2), rng.normal(0, 1.2, 2)
        for at in range(rng.integers(1, 5)):
            ends = np.rint([start + at * step, start + at * step + length]).astype(np.int32)
            cv2.polylines(room, [ends], False, rng.uniform(0.25, 0.8))
    return np.asarray(room)


def cast_shadow(light: Array, centre: complex, radius: float, depth: float) -> None:
    rows, columns = np.ogrid[:24, :24]
    apart = np.abs((columns + 0.5 + 1j * (rows + 0.5)) * (SIDE_PX / 24) - centre) / radius
    through = cv2.resize((1 - depth * np.clip((1.25 - apart) * 2.5, 0, 1)).astype(np.float32), (SIDE_PX, SIDE_PX))
    light *= cv2.merge([through] * 3)


def develop(light: Array, rng: np.random.Generator) -> Picture:
    if rng.random() < 0.3:  # the soft shadows of things outside the picture
        shade = np.clip(1 + rng.uniform(0.1, 0.35) * clouds(light.shape, rng.uniform(40, 120), rng), 0.15, 1.3)
        light = light * shade[..., None]
    light = blur(light, 0.3 + (3 if rng.random() < 0.15 else 1) * rng.random() ** 1.5)
    if rng.random() < 0.08:
        light = shake(light, rng.uniform(-5, 5, 2))
    if rng.random() < 0.2:  # colour and contrast turned up, until they clip
        grey = cv2.cvtColor(cv2.cvtColor(light, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        contrast, colour = rng.uniform(1, 1.8, 2).tolist()
        light = cv2.addWeighted(light, contrast * colour, grey, contrast * (1 - colour), 0.4 * (1 - contrast))
    if rng.random() < 0.4:
        light = resolve(light, int(rng.integers(76, SIDE_PX)))
    if rng.random() < 0.15:
        light = sharpen(light, rng.uniform(0.3, 1.2))
    if rng.random() < 0.15:
        light = cv2.cvtColor(light, cv2.COLOR_BGR2GRAY)
    haze, gamma = rng.uniform(0, 0.3) * (rng.random() < 0.25), np.exp(rng.normal(0, 0.25))
    curve = 255 * (haze + (1 - haze) * np.linspace(0, 1, 256) ** gamma)
    pixels = cv2.LUT(expose(light, 0.03 * rng.random() ** 3, rng), curve.astype(np.uint8))
    return compress(pixels, int(rng.integers(35, 95))) if rng.random() < 0.6 else pixels
