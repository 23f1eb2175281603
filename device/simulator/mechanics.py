"""The modelled machine: blower, gate, four pockets, magnets and roller. It alone knows the truth."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.cases import presented_pose
from numbra.frontend.arrays import Array

MAGNET_DEG = 6.0  # of the turn, for which a magnet holds the sensor on
SEATED_DEG = 2.9  # past a magnet's leading edge, where a forward seek halts; the installer aims the camera there
IN_VIEW_DEG = 4.0  # to either side of that
GATE_TRAVEL = 90.0
MISSED_FEED = 0.03  # the chance that the blower leaves a pocket empty
ENTRY, READING, BROADCAST, EXIT = range(4)


@dataclass
class Rider:
    ball: Ball
    pose: Array
    shown: bool = False


class Mechanics:
    """`shown` lists the numbers that reached the broadcast pocket with the gate open: those that must be called.

    `on_floor` are the balls that have dropped out before they were shown, and `dropped` counts all that ever did.
    """

    def __init__(
        self, new_set: Callable[[], list[Ball]], rng: np.random.Generator, magnet_deg: float = MAGNET_DEG
    ) -> None:
        self._new_set, self._rng, self.magnet_deg = new_set, rng, magnet_deg
        self.angle, self.gate = float(rng.uniform(0, 360)), 0.0
        self.shown: list[int] = []
        self.on_floor: list[Ball] = []
        self.dropped = 0
        self._pockets: list[Rider | None] = [None] * 4
        self._blower: deque[Ball] = deque()
        self._was_shut = True

    @property
    def at_magnet(self) -> bool:
        return abs(self._off_magnet) <= self.magnet_deg / 2

    @property
    def _off_magnet(self) -> float:
        return (self.angle + 45) % 90 - 45

    @property
    def off_seat(self) -> float:
        """The degrees by which the pockets stand past the place at which the camera is aimed."""
        return self._off_magnet + self.magnet_deg / 2 - SEATED_DEG

    def to_next_edge(self, direction: float) -> float:
        """Return the degrees to turn, forward or back, until the sensor next comes on."""
        return (-self.magnet_deg / 2 - math.copysign(1, direction) * self._off_magnet) % 90

    def number_at(self, place: int) -> int | None:
        rider = self._pockets[self._pocket_at(place)]
        return rider.ball.number if rider else None

    def _pocket_at(self, place: int) -> int:
        return (place - round(self.angle / 90)) % 4

    @property
    def under_camera(self) -> Rider | None:
        return self._pockets[self._pocket_at(READING)] if abs(self.off_seat) <= IN_VIEW_DEG else None

    def place(self, ball: Ball) -> None:
        """Turn to the nearest stop, and put a ball in the reading pocket, as an installer does."""
        self.angle -= self.off_seat
        self._pockets[self._pocket_at(READING)] = Rider(ball, presented_pose(ball, self._rng))

    def turn(self, degrees: float) -> None:
        """Turn by less than a magnet's width."""
        was_at_magnet = self.at_magnet
        self.angle += degrees
        if self.at_magnet and not was_at_magnet:
            self._empty_exit()
            if (rider := self._pockets[self._pocket_at(BROADCAST)]) and not rider.shown:
                rider.shown = True
                self.shown += [rider.ball.number] * (self.gate > GATE_TRAVEL / 2)
            self._feed()

    def _empty_exit(self) -> None:
        rider = self._pockets[self._pocket_at(EXIT)]
        self._pockets[self._pocket_at(EXIT)] = None
        if rider and not rider.shown and self.gate_is(opened=True):
            self.on_floor.append(rider.ball)
            self.dropped += 1

    def put_back(self) -> None:
        """Put the balls on the floor back in the blower."""
        self._blower.extend(self.on_floor)
        self.on_floor = []

    def roll(self) -> None:
        if rider := self.under_camera:
            rider.pose = presented_pose(rider.ball, self._rng)

    def gate_is(self, opened: bool) -> bool:
        return abs(self.gate - GATE_TRAVEL * opened) < 1

    def move_gate(self, distance: float) -> None:
        self.gate = min(max(self.gate + distance, 0), GATE_TRAVEL)
        if self.gate_is(opened=False):
            self._was_shut = True
        elif self.gate_is(opened=True) and self._was_shut:  # the balls went back in while it was shut
            self._was_shut, self._blower = False, deque(self._new_set())

    def _feed(self) -> None:
        pocket = self._pocket_at(ENTRY)
        if (
            self.gate_is(opened=True)
            and self._blower
            and not self._pockets[pocket]
            and self._rng.random() > MISSED_FEED
        ):
            ball = self._blower.popleft()
            self._pockets[pocket] = Rider(ball, presented_pose(ball, self._rng))
