"""The things in a simulated room, each drawn once and then pasted into frames."""

from dataclasses import dataclass

import cv2
import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.stage import Highlight, Lighting, Placed, Stage
from numbra.frontend.arrays import Array, Picture

LIGHTING = Lighting(0.95, 0.4, -0.2 - 0.3j, (Highlight(-0.3 - 0.45j, 0.09 + 0.07j, 0.7, 0.8),))
PAPER, INK, SKIN = (235, 238, 238), (30, 30, 30), (115, 140, 200)


@dataclass(frozen=True)
class Sprite:
    pixels: Picture
    mask: Array

    def resized(self, radius: float) -> "Sprite":
        size = (2 * round(radius) + 1,) * 2
        return Sprite(cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA), cv2.resize(self.mask, size))

    def paste(self, frame: Picture, place: complex) -> None:
        left, top = round(place.real) - len(self.mask) // 2, round(place.imag) - len(self.mask) // 2
        window = frame[max(top, 0) : max(top + len(self.mask), 0), max(left, 0) : max(left + len(self.mask), 0)]
        part = np.s_[max(-top, 0) :, max(-left, 0) :]
        rows, columns = window.shape[:2]
        if rows and columns:
            cv2.copyTo(self.pixels[part][:rows, :columns], self.mask[part][:rows, :columns], window)


def ball_sprite(ball: Ball, pose: Array, radius: int) -> Sprite:
    stage = Stage(np.full((2 * radius + 1, 2 * radius + 1, 3), 0.3, np.float32))
    stage.add(Placed(ball, pose, radius * (1 + 1j), radius), LIGHTING)
    mask = cv2.circle(np.zeros(stage.light.shape[:2], np.uint8), (radius, radius), radius, 1, -1)
    return Sprite(cv2.convertScaleAbs(stage.light, alpha=255), mask)


def point(place: complex) -> tuple[int, int]:
    return round(place.real), round(place.imag)


def write(frame: Picture, text: str, middle: complex, scale: float, weight: int = 1) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_DUPLEX, scale, weight)
    corner = point(middle + complex(-width, height) / 2)
    cv2.putText(frame, text, corner, cv2.FONT_HERSHEY_DUPLEX, scale, INK, weight, cv2.LINE_AA)


def draw_dial(frame: Picture, middle: complex, radius: int) -> None:
    cv2.circle(frame, point(middle), radius, INK, -1, cv2.LINE_AA)
    cv2.circle(frame, point(middle), radius - 4, PAPER, -1, cv2.LINE_AA)
    for hour in range(1, 13):
        write(frame, str(hour), middle - 0.75j * radius * np.exp(2j * np.pi * hour / 12), radius / 150)


def draw_clock_hands(frame: Picture, middle: complex, radius: int, seconds: float) -> None:
    for length, weight, period_s in ((0.45, 3, 43200), (0.65, 2, 3600), (0.7, 1, 60)):
        tip = middle - 1j * length * radius * np.exp(2j * np.pi * int(seconds) / period_s)
        cv2.line(frame, point(middle), point(tip), INK, weight, cv2.LINE_AA)


def draw_card(frame: Picture, corner: complex, cell_px: int, rng: np.random.Generator) -> None:
    """Draw a 75-ball card."""
    for column in range(5):
        for row, number in enumerate(rng.permutation(15)[:5] + 15 * column + 1):
            cell = corner + cell_px * complex(column, row)
            cv2.rectangle(frame, point(cell), point(cell + cell_px * (1 + 1j)), PAPER, -1)
            cv2.rectangle(frame, point(cell), point(cell + cell_px * (1 + 1j)), INK)
            write(frame, str(number), cell + cell_px * (0.5 + 0.5j), cell_px / 55)


def draw_hand(frame: Picture, palm: complex, ball_radius: int) -> None:
    cv2.ellipse(frame, point(palm - 25j), (ball_radius + 18, ball_radius + 35), 0, 0, 360, SKIN, -1)
    cv2.line(frame, point(palm - 40j), point(palm + 40 - 400j), SKIN, 85)


def draw_finger(frame: Picture, tip: complex, towards: complex, width: float) -> None:
    root = tip + 600 * towards / abs(towards)
    cv2.line(frame, point(tip), point(root), [0.8 * level for level in SKIN], round(width), cv2.LINE_AA)
    cv2.line(frame, point(tip), point(root), SKIN, round(0.7 * width), cv2.LINE_AA)
