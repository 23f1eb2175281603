"""A blower's ball holder as a camera sees it: balls roll in, are turned, covered, pushed out and taken away."""

from collections.abc import Iterator
from itertools import count

import cv2
import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import random_pose
from numbra.datasets.ball.stage import Highlight, Lighting, Placed, Stage
from numbra.datasets.wear import clouds
from numbra.frontend.arrays import Array, Picture

FPS = 10
WIDTH, HEIGHT, RADIUS = 320, 240, 58
SEAT = complex(WIDTH / 2, HEIGHT / 2)
LIGHTING = Lighting(0.95, 0.4, -0.2 - 0.3j, (Highlight(-0.3 - 0.45j, 0.09 + 0.07j, 0.7, 0.8),))
SKIN = (115, 140, 200)
TUMBLING, TUMBLING_PX = 4, 18

Sprite = tuple[Picture, Array]  # pixels, and where they are the ball's


def _sprite(ball: Ball, pose: Array, radius: int) -> Sprite:
    stage = Stage(np.full((2 * radius + 1, 2 * radius + 1, 3), 0.3, np.float32))
    stage.add(Placed(ball, pose, radius * (1 + 1j), radius), LIGHTING)
    mask = cv2.circle(np.zeros(stage.light.shape[:2], np.uint8), (radius, radius), radius, 1, -1)
    return cv2.convertScaleAbs(stage.light, alpha=255), mask


def _paste(frame: Picture, sprite: Sprite, place: complex) -> None:
    pixels, mask = sprite
    left, top = round(place.real) - len(mask) // 2, round(place.imag) - len(mask) // 2
    window = frame[max(top, 0) : max(top + len(mask), 0), max(left, 0) : max(left + len(mask), 0)]
    part = np.s_[max(-top, 0) :, max(-left, 0) :]
    rows, columns = window.shape[:2]
    if rows and columns:
        cv2.copyTo(pixels[part][:rows, :columns], mask[part][:rows, :columns], window)


class HolderScene:
    """Each method yields the frames of one thing that happens. `behind` are the balls that tumble in the blower."""

    def __init__(self, behind: list[Ball], rng: np.random.Generator) -> None:
        self._rng, self._clock = rng, count()
        haze = cv2.merge([clouds((HEIGHT, WIDTH), 70, rng) for _ in range(3)])
        self._backdrop = cv2.convertScaleAbs(85 + 10 * haze + 16 * clouds((HEIGHT, WIDTH), 90, rng)[..., None])
        cv2.ellipse(self._backdrop, (WIDTH // 2, HEIGHT // 2 + RADIUS - 8), (RADIUS, 18), 0, 0, 360, (40, 38, 42), -1)
        self._behind = [_sprite(ball, random_pose(ball, rng), TUMBLING_PX) for ball in behind[:TUMBLING]]
        self._paths = rng.uniform(0.3, 0.9, (TUMBLING, 2))
        self._noise = rng.integers(0, 7, (2 * HEIGHT, WIDTH, 3), np.uint8)
        self._ball: Ball | None = None
        self._pose: Array = np.eye(3)
        self._shown: Sprite | None = None

    def place(self, ball: Ball, tilt_deg: float | None) -> None:
        self._ball, self._pose = ball, random_pose(ball, self._rng, tilt_deg)
        self._shown = _sprite(ball, self._pose, RADIUS)

    def wait(self, seconds: float) -> Iterator[Picture]:
        return (self._frame([(self._shown, SEAT)]) for _ in range(round(seconds * FPS)))

    def roll_in(self, ball: Ball, tilt_deg: float | None) -> Iterator[Picture]:
        """A ball that is still in the holder is pushed out."""
        last = self._shown
        self.place(ball, tilt_deg)
        for left in (1, 0.6, 0.3, 0.08):
            place = SEAT + left * (WIDTH / 2 + RADIUS / 2)
            pushed = SEAT + min(place.real - SEAT.real - 2 * RADIUS, 0) * (1 + 1.5 * (1 - left))
            yield cv2.blur(self._frame([(last, pushed), (self._shown, place)]), (1 + round(14 * left), 1))

    def turn(self, tilt_deg: float) -> Iterator[Picture]:
        """Turn the ball by hand, until its first print is at a tilt."""
        assert self._ball
        start = self._pose
        way = cv2.Rodrigues(random_pose(self._ball, self._rng, tilt_deg) @ start.T)[0]
        for share in (0.3, 0.7, 1):
            self._pose = np.asarray(cv2.Rodrigues(way * share)[0] @ start, np.float32)
            self._shown = _sprite(self._ball, self._pose, RADIUS)
            yield cv2.blur(self._frame([(self._shown, SEAT)]), (1, 3))

    def hand(self, stays_s: float = 0.1, takes: bool = False) -> Iterator[Picture]:
        """A hand comes down over the ball, and goes back up with or without it."""
        down = [0.3, 0.55, 0.8, *[1] * round(stays_s * FPS)]
        for index, share in enumerate([*down, 0.8, 0.55, 0.3]):
            if takes and index == len(down):
                self._ball = self._shown = None
            yield self._frame([(self._shown, SEAT)], SEAT - 1j * (1 - share) * HEIGHT)

    def _frame(self, balls: list[tuple[Sprite | None, complex]], hand: complex | None = None) -> Picture:
        frame, tick = self._backdrop.copy(), next(self._clock)
        for sprite, (across, down) in zip(self._behind, self._paths * tick, strict=False):
            _paste(frame, sprite, SEAT + complex(0.45 * WIDTH * np.sin(across), 0.45 * HEIGHT * np.sin(1.3 * down)))
        for shown, place in balls:
            if shown:
                _paste(frame, shown, place)
        if hand is not None:
            x, y = round(hand.real), round(hand.imag)
            cv2.ellipse(frame, (x, y - 25), (RADIUS + 18, RADIUS + 35), 0, 0, 360, SKIN, -1)
            cv2.line(frame, (x, y - 40), (x + 40, y - 300), SKIN, 85)
        row, flicker = self._rng.integers(HEIGHT), 1 + 0.05 * np.sin(2.2 * tick)
        return cv2.addWeighted(cv2.GaussianBlur(frame, (3, 3), 0.6), flicker, self._noise[row : row + HEIGHT], 1, -3)
