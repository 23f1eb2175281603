"""The room behind a simulated ball holder, and the camera that looks at both."""

from collections.abc import Collection, Sequence
from enum import Enum, StrEnum, auto
from itertools import count

import cv2
import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import random_pose
from numbra.datasets.wear import clouds
from numbra.device.simulator.sprites import ball_sprite, draw_card, draw_clock_hands, draw_dial, point
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.outline import Outline

FPS = 10
RADIUS = 58
CLOSE_VIEW, WIDE_VIEW = (320, 240), (640, 340)
TUMBLING, TUMBLING_PX = 4, 18
QUEUE_PITCH = 2.12  # in radii
CLOCK, CLOCK_PX = 68 + 68j, 50
CARD, CARD_CELL_PX = 135 + 236j, 19
SPARE, SPARE_PX = 70 + 270j, 50
SCREEN, SCREEN_PX = 560 + 78j, 48
RACK = (400 + 150j, 625 + 330j)  # its corners
RACK_RADII = (0.6, 0.95)  # of a ball in it, by how far back the rack stands
BUMP_PX = 16  # how far the camera may point off, each way


class Situation(StrEnum):
    """What a room can hold, and what can happen in it, besides a ball that rolls into a holder."""

    SPARE = "spare"
    RACK = "rack"
    CLUTTER = "clutter"
    SCREEN = "screen"
    QUEUE = "queue"
    FINGERS = "fingers"
    THUMB = "thumb"
    SWAP = "swap"
    DARK = "dark"
    BUMP = "bump"
    SLOW = "slow"


class Spot(Enum):
    HOLDER = auto()  # with the place where the next ball waits
    ASIDE = auto()  # the rack, or the spare ball
    NO_BALL = auto()


class Room:
    """`behind` are the balls that tumble in the blower. A room with any situation is seen in a wider view.

    `light` and `aim` may be changed between frames.
    """

    def __init__(self, behind: Sequence[Ball], rng: np.random.Generator, situations: Collection[Situation] = ()):
        self.situations = situations
        self.width, self.height = WIDE_VIEW if situations else CLOSE_VIEW
        self.seat = complex(self.width, self.height) / 2
        self.queue_place = self.seat - QUEUE_PITCH * RADIUS
        self.light = 1.0
        self.aim = 0j
        self._rng, self._clock = rng, count()
        shape = self.height, self.width
        haze = cv2.merge([clouds(shape, 70, rng) for _ in range(3)])
        self._backdrop = cv2.convertScaleAbs(85 + 10 * haze + 16 * clouds(shape, 90, rng)[..., None])
        cv2.ellipse(self._backdrop, point(self.seat + (RADIUS - 8) * 1j), (RADIUS, 18), 0, 0, 360, (40, 38, 42), -1)
        self._behind = [ball_sprite(ball, random_pose(ball, rng), TUMBLING_PX) for ball in behind[:TUMBLING]]
        self._paths = rng.uniform(0.3, 0.9, (TUMBLING, 2))
        self._noise = rng.integers(0, 7, (2 * self.height, self.width, 3), np.uint8)
        if situations:
            self._furnish(behind[-1], rng)

    def _furnish(self, spare: Ball, rng: np.random.Generator) -> None:
        self.rack_radius = round(RADIUS * rng.uniform(*RACK_RADII))
        first, last = RACK[0] + self.rack_radius * (1 + 1j), RACK[1] - self.rack_radius * (1 + 1j)
        pitch = 2 * self.rack_radius + 3
        self.rack_places = [
            complex(x, y)
            for y in np.arange(last.imag, first.imag, -pitch)
            for x in np.arange(last.real, first.real, -pitch)
        ]
        if Situation.CLUTTER in self.situations:
            draw_dial(self._backdrop, CLOCK, CLOCK_PX)
            draw_card(self._backdrop, CARD, CARD_CELL_PX, rng)
        if Situation.SCREEN in self.situations:
            reach = (SCREEN_PX + 12) * (1 + 1j)
            cv2.rectangle(self._backdrop, point(SCREEN - reach), point(SCREEN + reach), (45, 22, 16), -1)
        if Situation.SPARE in self.situations:
            self._spare = ball_sprite(spare, random_pose(spare, rng, 20), SPARE_PX)

    def spot_of(self, circle: Outline) -> Spot:
        """Return which place for a ball a circle in the camera's picture fits, if any."""
        spots = [(Spot.HOLDER, self.seat, RADIUS), (Spot.HOLDER, self.queue_place, RADIUS)]
        if self.situations:
            spots += [(Spot.ASIDE, SPARE, SPARE_PX), *((Spot.ASIDE, at, self.rack_radius) for at in self.rack_places)]
        for spot, place, radius in spots:
            if abs(circle.centre - self.aim - place) < radius and abs(circle.radius / radius - 1) < 0.25:
                return spot
        return Spot.NO_BALL

    def background(self) -> Picture:
        """Return the next frame, with all that lies behind the holder."""
        frame: Picture = self._backdrop.copy()
        self._tick = next(self._clock)
        if Situation.CLUTTER in self.situations:
            draw_clock_hands(frame, CLOCK, CLOCK_PX, 36500 + self._tick / FPS)
        reach = 0.45 * complex(*CLOSE_VIEW)
        for sprite, (across, down) in zip(self._behind, self._paths * self._tick, strict=False):
            sprite.paste(frame, self.seat + complex(reach.real * np.sin(across), reach.imag * np.sin(1.3 * down)))
        if Situation.SPARE in self.situations:
            self._spare.paste(frame, SPARE)
        return frame

    def photograph(self, frame: Picture) -> Picture:
        """Return a frame as the camera gives it: aimed off, a little soft, flickering and noisy."""
        if self.aim:
            shift = np.array([[1, 0, self.aim.real], [0, 1, self.aim.imag]])
            frame = cv2.warpAffine(frame, shift, (self.width, self.height), None, cv2.INTER_NEAREST, cv2.BORDER_REFLECT)
        row = self._rng.integers(self.height)
        gain = self.light * (1 + 0.05 * np.sin(2.2 * self._tick))
        return cv2.addWeighted(cv2.GaussianBlur(frame, (3, 3), 0.6), gain, self._noise[row : row + self.height], 1, -3)
