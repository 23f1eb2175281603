"""What a caller does with the balls before a camera: they roll in, queue, are held, turned, covered and put away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.camera import random_pose
from numbra.device.simulator.room import BUMP_PX, FPS, QUEUE_PITCH, RADIUS, SCREEN, SCREEN_PX, Room
from numbra.device.simulator.sprites import Sprite, ball_sprite, draw_finger, draw_hand
from numbra.frontend.arrays import Array, Picture

ROLL, QUICK_ROLL = (1, 0.6, 0.3, 0.08), (0.7, 0.25)  # the share of the way that is left in each frame
SWAY = 0.3  # in radii
DIM = 0.55


@dataclass(frozen=True, eq=False)
class Posed:
    ball: Ball
    pose: Array

    @cached_property
    def sprite(self) -> Sprite:
        return ball_sprite(self.ball, self.pose, RADIUS)


class HolderScene:
    """Each method yields the frames of one thing that happens.

    `shown` is the ball in the holder or the fingers, and `waiting` the one beside it. `rack` has a ball for each place.
    """

    def __init__(self, room: Room, rng: np.random.Generator) -> None:
        self.room, self._rng = room, rng
        self.shown: Posed | None = None
        self.waiting: Posed | None = None
        self.on_screen: Posed | None = None
        self.rack: dict[int, Posed] = {}
        self.in_fingers = False
        self._thumb: complex | None = None  # its tip, from the ball's centre
        self._ticks = 0

    @property
    def has_thumb(self) -> bool:
        return self._thumb is not None

    def posed(self, ball: Ball, tilt_deg: float | None) -> Posed:
        return Posed(ball, random_pose(ball, self._rng, tilt_deg))

    def wait(self, seconds: float) -> Iterator[Picture]:
        return (self._frame() for _ in range(round(seconds * FPS)))

    def roll_in(self, ball: Posed, steps: Sequence[float] = ROLL) -> Iterator[Picture]:
        """A ball that is still in the holder is pushed out."""
        last, seat = self.shown, self.room.seat
        self.shown = None
        for left in steps:
            place = seat + left * (160 + RADIUS / 2)
            pushed = seat + min(place.real - seat.real - 2 * RADIUS, 0) * (1 + 1.5 * (1 - left))
            yield cv2.blur(self._frame([(last, pushed), (ball, place)]), (1 + round(14 * left), 1))
        self.shown = ball

    def queue_up(self, ball: Posed) -> Iterator[Picture]:
        """A ball rolls up to wait beside the holder."""
        for left in ROLL:
            yield cv2.blur(self._frame([(ball, self.room.queue_place - 200 * left)]), (1 + round(14 * left), 1))
        self.waiting = ball

    def move_up(self) -> Iterator[Picture]:
        """The waiting ball rolls on into the empty holder."""
        ball, self.waiting = self.waiting, None
        assert ball
        for share in (0.25, 0.6, 0.9):
            yield self._frame([(ball, self.room.queue_place + share * QUEUE_PITCH * RADIUS)])
        self.shown = self.posed(ball.ball, None) if self._rng.random() < 0.3 else ball

    def hold_up(self, ball: Posed, thumb: bool = False) -> Iterator[Picture]:
        """Two fingers bring a ball from above, and it sways in them. A thumb may lie on one of its digits."""
        self.in_fingers = True
        self._thumb = 0.25 * RADIUS * np.exp(2j * np.pi * self._rng.random()) if thumb else None
        for left in ROLL:
            yield self._frame([(ball, self._place() - 1j * left * self.room.height / 2)])
        self.shown = ball

    def lift_thumb(self) -> Iterator[Picture]:
        while self._thumb is not None:
            self._thumb = None if abs(self._thumb) > RADIUS else 1.7 * self._thumb
            yield self._frame()

    def turn(self, tilt_deg: float) -> Iterator[Picture]:
        """Turn the ball by hand, until its first print is at a tilt."""
        assert self.shown
        ball, start = self.shown.ball, self.shown.pose
        way = cv2.Rodrigues(random_pose(ball, self._rng, tilt_deg) @ start.T)[0]
        for share in (0.3, 0.7, 1):
            self.shown = Posed(ball, np.asarray(cv2.Rodrigues(way * share)[0] @ start, np.float32))
            yield cv2.blur(self._frame(), (1, 3))

    def hand(self, stays_s: float = 0.1, takes: bool = False) -> Iterator[Picture]:
        """A hand comes down over the ball, and goes back up with or without it."""
        down = [0.3, 0.55, 0.8, *[1] * round(stays_s * FPS)]
        for index, share in enumerate([*down, 0.8, 0.55, 0.3]):
            if takes and index == len(down):
                self.shown, self.in_fingers = None, False
            yield self._frame(hand=self.room.seat - 1j * (1 - share) * self.room.height)

    def put_in_rack(self, slot: int, in_hand: bool = False) -> Iterator[Picture]:
        """The ball goes to the rack in plain view, or else in a closed hand, and then lies any way up."""
        ball, start, end = self.shown, self._place(), self.room.rack_places[slot]
        assert ball
        self.rack.pop(slot, None)
        if in_hand:
            yield from self.hand(takes=True)
            yield from self.wait(0.5)
            for share in (0.4, 0.7, 1, 1, 0.7, 0.4):
                yield self._frame(hand=end + (1 - share) * self.room.width / 2)
                if share == 1:
                    self.rack.setdefault(slot, self.posed(ball.ball, None))
            return
        self.shown, self.in_fingers = None, False
        for share in (0.15, 0.4, 0.65, 0.85):
            yield self._frame(
                [(ball, start + share * (end - start))], RADIUS + share * (self.room.rack_radius - RADIUS)
            )
        self.rack[slot] = ball

    def darken(self, seconds: float) -> Iterator[Picture]:
        """The lights go out, and come back dim or bright."""
        self.room.light = 0.0
        yield from self.wait(seconds)
        self.room.light = self._rng.uniform(DIM, 1)

    def bump(self) -> Iterator[Picture]:
        self.room.aim = complex(*self._rng.integers(-BUMP_PX, BUMP_PX, 2, endpoint=True))
        yield cv2.blur(self._frame(), (9, 9))

    def _place(self) -> complex:
        sway = complex(np.sin(0.43 * self._ticks), np.sin(0.29 * self._ticks + 1))
        return self.room.seat + SWAY * RADIUS * sway * self.in_fingers

    def _frame(
        self,
        moving: Sequence[tuple[Posed | None, complex]] = (),
        radius: float = RADIUS,
        hand: complex | None = None,
    ) -> Picture:
        room, frame, place = self.room, self.room.background(), self._place()
        self._ticks += 1
        if self.on_screen:
            self.on_screen.sprite.resized(SCREEN_PX).paste(frame, SCREEN)
        for slot, racked in self.rack.items():
            racked.sprite.resized(room.rack_radius).paste(frame, room.rack_places[slot])
        for ball, where in ((self.waiting, self.room.queue_place), (self.shown, place)):
            if ball:
                ball.sprite.paste(frame, where)
        for ball, where in moving:
            if ball:
                ball.sprite.resized(radius).paste(frame, where)
                place = where
        if self.in_fingers:
            for side in (-1, 1):
                draw_finger(frame, place + side * 1.05 * RADIUS, 0.2 * side - 1j, 0.5 * RADIUS)
            if self._thumb is not None:
                draw_finger(frame, place + self._thumb, self._thumb, 0.45 * RADIUS)
        if hand is not None:
            draw_hand(frame, hand, RADIUS)
        return room.photograph(frame)
