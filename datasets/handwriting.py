"""Digits as a pen draws them: smooth strokes through jittered control points, in the forms of many countries."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from numbra.datasets.fonts.catalogue import Font
from numbra.frontend.arrays import Array, Grey

# Ways to write each digit. A way is strokes, split by "|"; a stroke is points "xy" on a 10×10 grid, y downwards.
WAYS = {
    1: """50 55 59, 50 55 59, 50 54 49, 40 55 49, 14 42 60|60 55 59, 32 50|50 55 59, 06 33 60|60 65 69,
        22 50|50 55 59|19 89, 13 50|50 55 59|09 59 98, 31 50|50 55 59|29 79, 50 55 59|29 79, 24 60|60 55 58 79,
        32 50|50 55 58|09 58 98, 41 50|50 54 58|08 49 99""",
    2: """12 40 81 64 19|19 58 99, 11 50 82 47 19 07 37 69 98, 10 50 80|80 45 19|19 59 99, 02 30 71 74 38 09|09 47 99,
        21 50 72 66 39 08 16 57 99, 13 21 50 81 73 27 19|19 99, 20 61 63 28|28 58 97, 23 11 40 71 65 29|29 48 69 98,
        11 40 62 45 18 29 68 98, 30 61 74 57 28 07 25 56 88, 01 30 61 54 18|18 49 99""",
    3: """11 50 81 63 34|34 75 87 59 08, 10 80|80 34|34 75 87 49 08, 21 50 71 43|43 84 87 39 18,
        10 50 72 44 24|24 65 77 49 19, 02 30 71 53 34|34 64 86 68 29 07, 20 60 72 54|54 76 68 29,
        11 50 71 54 35 44 75 78 39 07, 10 60 71 33|33 74 96 68 19, 22 40 70 82 55|55 76 68 39 17""",
    4: """30 13 06|06 56 95|72 65 69, 60 06|06 96|60 65 69, 10 14 45 84|80 75 79, 10 15|15 85|70 75 79,
        50 23 06 46 96|64 66 69, 20 13 15 45 73|80 65 49, 40 15|15 94|70 55 49, 69 65 60|60 33 05|05 55 95,
        20 04 35 64|60 65 69, 30 15|15 74|71 74 59, 40 23 07|07 47 96|54 57 59, 10 03 25 65 94|70 64 69""",
    5: """20 14|14 53 86 68 39 08|20 90, 90 40 21 24 64 87 49 08, 80 20|20 14|14 54 86 78 39 18,
        30 24|24 65 77 49 18|31 60 90, 90 50 31 23 55 67 39 08, 20 23 14|14 43 75 77 49 17|20 50 80,
        31 34 65 68 39 07|42 70 90, 80 30|30 13 44 76 58 19, 20 15|15 44 76 68 29|21 51 90""",
    6: """70 31 05 18 59 87 65 26 18, 60 23 17 39 78 76 36, 50 23 06 29 68 86 65 37 39, 81 50 12 06 29 69 87 74 34 06,
        40 14 18 59 87 75 46 38, 70 34 17 29 58 66 46 27, 30 13 06 28 68 96 74 56 49, 60 22 05 28 59 87 75 45 17""",
    7: """00 40 80|80 54 39, 01 40 80|80 64 49|25 95, 03 10|10 80|80 65 59, 11 41 80|80 65 49, 02 20 60 81 64 49,
        02 10|10 80|80 55 39|15 85, 10 31 70|70 55 49|25 55 84, 00 90|90 29, 13 21 80|80 65 59, 00 70|70 75 69,
        00 40 80|80 44 29|14 84, 14 11 50 81 75 69, 13 11 51 80|80 75 49""",
    8: """71 40 11 34 76 68 29 17 44 72 60, 50 21 23 54 82 50|54 16 29 69 86 54, 80 40 21 44 67 49 18 35 63 91,
        60 30 12 45 77 59 28 26 53 71 50, 40 11 23 54 73 71 40|44 15 08 49 88 75 44, 72 60 31 33 56 58 29 18 45 82,
        20 12 45 67 49 27 44 72 70 30, 70 30 22 55 67 39 17 35 71""",
    9: """81 40 02 24 63 81|81 75 69, 81 40 12 24 63 81|81 86 59 18, 71 40 12 24 53 71|71 65 39,
        82 60 21 13 45 74 82 86 69 29 08, 70 31 13 34 62|70 75 79, 60 21 04 35 73 71|71 76 89,
        64 24 02 30 71 84 67 39, 80 40 12 23 62 80|80 55 29, 61 30 02 14 54 72|72 76 58 28,
        70 40 22 33 63 71|71 65 49, 72 50 11 03 44 73|72 76 79""",
}
HEIGHT_PX = 68
STEPS = 6  # along a stroke, from one control point to the next


@dataclass(frozen=True)
class Hand:
    """One person's writing. Lengths are in digit heights. With a `font`, that gives the forms in place of `ways`."""

    ways: tuple[int, ...]
    width: float
    slant: float
    pen: float
    wobble: float
    font: Font | None = None

    @classmethod
    def random(cls, rng: np.random.Generator, fonts: tuple[Font, ...] = ()) -> "Hand":
        return cls(
            tuple(rng.integers(2**16, size=10).tolist()),
            rng.uniform(0.38, 1),
            rng.normal(0.12, 0.17),
            float(np.exp(rng.uniform(np.log(0.045), np.log(0.2)))),
            rng.uniform(0.025, 0.07),
            fonts[rng.integers(len(fonts))] if fonts and rng.random() < 0.25 else None,
        )

    def write(self, digit: int, rng: np.random.Generator) -> Grey:
        """Return the ink coverage of a digit from 1 to 9, cut to its bounds."""
        if self.font:
            return (
                replace(self.font, style=int(rng.integers(8))).glyph(str(digit))
                if self.wobble > 0.04
                else self.font.glyph(str(digit))
            )
        ways = _ways(digit)
        strokes = ways[(self.ways[digit] if rng.random() < 0.85 else rng.integers(2**16)) % len(ways)]
        wobble = rng.normal(0, self.wobble * (0.5 if digit == 1 else 1), (10, 10, 2))  # by place, so that strokes meet
        sway, width = rng.normal(0, 0.12, 4), self.width * np.exp(rng.normal(0, 0.13))
        lean = np.array([[width, rng.normal(-0.04, 0.09)], [-self.slant + rng.normal(0, 0.07), 1]])
        canvas, pen = np.zeros((2 * HEIGHT_PX, 2 * HEIGHT_PX), np.uint8), self.pen * HEIGHT_PX
        for places in strokes:
            points = places / 9 - 0.5 + wobble[places[:, 0], places[:, 1]]
            points[[0, -1]] += rng.normal(0, 0.02, (2, 2))
            x, y = (_spline(len(points)) @ points).T
            # One end of a digit is often larger than the other.
            curve = np.stack([x * (1 + 3 * sway[0] * y) + sway[1] * y * y, y + 2 * sway[2] * (y * y - 0.25)], 1)
            pixels = ((curve @ lean + 1) * (16 * HEIGHT_PX)).astype(np.int32)
            for part in (pixels[: len(pixels) // 2 + 1], pixels[len(pixels) // 2 :]):  # the pressure varies
                level, thickness = int(rng.integers(190, 256)), max(round(pen * rng.uniform(0.85, 1.15)), 2)
                cv2.polylines(canvas, [part], False, level, thickness, cv2.LINE_8, 4)
        left, top, across, down = cv2.boundingRect(canvas)
        return canvas[top : top + down, left : left + across]


def write_digit(digit: int, rng: np.random.Generator) -> Grey:
    """Return a digit that is plainly not type. A 1 in one stroke is left out, as it is also a printed 1."""
    hand = replace(Hand.random(rng), pen=rng.uniform(0.045, 0.11), wobble=rng.uniform(0.045, 0.08))
    while (written := hand.write(digit, rng)).shape[1] < 0.4 * len(written) or (digit == 1 and written.mean() < 25):
        hand = replace(Hand.random(rng), pen=hand.pen, wobble=hand.wobble)
    return written


@cache
def _ways(digit: int) -> list[list[Array]]:
    ways = (way.split("|") for way in WAYS[digit].split(","))
    return [[np.array([list(map(int, point)) for point in stroke.split()]) for stroke in way] for way in ways]


@cache
def _spline(count: int) -> Array:
    """Return the matrix that takes control points to a Catmull-Rom curve through them."""
    at = np.linspace(0, count - 1, STEPS * (count - 1) + 1)
    gap = np.abs(at[:, None] - np.arange(-1, count + 1))
    weights = np.where(gap < 1, (1.5 * gap - 2.5) * gap**2 + 1, (((2.5 - 0.5 * gap) * gap - 4) * gap + 2) * (gap < 2))
    return np.asarray(weights @ np.eye(count)[[0, *range(count), count - 1]])
