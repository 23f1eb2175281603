"""The rig's camera: the ball renderer, behind a buffer of old frames such as a real driver has."""

from collections import deque

import numpy as np

from numbra.datasets.ball.camera import Shot, photograph
from numbra.datasets.wear import expose
from numbra.device.simulator.carousel import Carousel
from numbra.frontend.arrays import Array, Picture

BUFFERED_FRAMES = 3


class Optics:
    def __init__(self, carousel: Carousel, shot: Shot, rng: np.random.Generator) -> None:
        self._carousel, self.shot, self._rng = carousel, shot, rng
        self._buffer: deque[tuple[bool, bool]] = deque([(False, False)] * BUFFERED_FRAMES)
        self._spare: tuple[Array | None, Picture] | None = None  # the render's other exposure, and the pose in it
        self._last: Picture | None = None
        self.frozen = False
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
        rider, spare, self._spare = self._carousel.under_camera, self._spare, None
        pose = rider.pose if rider else None
        if not any(lit):
            side = self.shot.size_px
            return expose(np.full((side, side, 3) if self.shot.colour else (side, side), 0.01), 0.004, self._rng)
        if lit[1] and spare and spare[0] is pose:
            return spare[1]
        first, second = photograph(
            rider.ball if rider else None, rider.pose if rider else np.eye(3), self.shot, self._rng
        )
        self._spare = None if lit[1] else (pose, second)
        return second if lit[1] else first
