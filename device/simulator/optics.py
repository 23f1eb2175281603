"""The rig's camera: the ball renderer, behind a buffer of old frames such as a real driver has."""

from collections import deque

import cv2
import numpy as np

from numbra.datasets.ball.camera import Shot, photograph
from numbra.datasets.wear import expose
from numbra.device.simulator.mechanics import Mechanics
from numbra.frontend.arrays import Array, Picture

BUFFERED_FRAMES = 3


class Optics:
    def __init__(self, mechanics: Mechanics, shot: Shot, rng: np.random.Generator) -> None:
        self._mechanics, self.shot, self._rng = mechanics, shot, rng
        self._buffer: deque[tuple[bool, bool]] = deque([(False, False)] * BUFFERED_FRAMES)
        self._spare: tuple[Array | None, Picture] | None = None  # the render's other exposure, and the pose in it
        self._last: Picture | None = None
        self.frozen = False
        self.screws = False  # the pocket has a round recess and four screws
        self.dead_bank: int | None = None

    def grab(self, lamps: tuple[bool, bool]) -> tuple[bool, bool]:
        """Expose a frame under these lamps, and return the lamps under which the oldest waiting one was exposed."""
        self._buffer.append(lamps)
        return self._buffer.popleft()

    def read(self, lamps: tuple[bool, bool]) -> Picture:
        lit = [on and bank != self.dead_bank for bank, on in enumerate(self.grab(lamps))]
        if not self.frozen or self._last is None:
            self._last = self._render(lit)
        return self._last

    def _render(self, lit: list[bool]) -> Picture:
        rider, spare, self._spare = self._mechanics.under_camera, self._spare, None
        pose = rider.pose if rider else None
        if not any(lit):
            side = self.shot.size_px
            return expose(np.full((side, side, 3) if self.shot.colour else (side, side), 0.01), 0.004, self._rng)
        if lit[1] and spare and spare[0] is pose:
            return spare[1]
        first, second = photograph(
            rider.ball if rider else None, rider.pose if rider else np.eye(3), self.shot, self._rng
        )
        if self.screws:
            first, second = (self._with_screws(frame, empty=not rider) for frame in (first, second))
        self._spare = None if lit[1] else (pose, second)
        return second if lit[1] else first

    def _with_screws(self, frame: Picture, empty: bool) -> Picture:
        side, gain = self.shot.size_px, np.ones(frame.shape, np.float32)
        if empty:
            x, y = (round((0.5 + offset) * side) for offset in self.shot.offset)
            cv2.circle(gain, (x, y), round(0.9 * self.shot.radius * side), (2.2,) * 3, -1)
            cv2.circle(gain, (x, y), side // 12, (0.3,) * 3, -1)
        for x in (side // 16, side - side // 16):
            for y in (side // 16, side - side // 16):
                cv2.circle(gain, (x, y), side // 28, (4.0,) * 3, -1)
        return np.clip(frame * cv2.blur(gain, (3, 3)), 0, 255).astype(np.uint8)
