"""A simulated caller for `numbra hall`, who follows whatever games the operator starts."""

import time
from collections.abc import Generator, Iterator
from pathlib import Path

import numpy as np

from numbra.datasets.ball.cases import random_ball
from numbra.datasets.ball.make import load_make
from numbra.datasets.fonts.catalogue import Fonts
from numbra.device.journal.journal import Journal, open_journal
from numbra.device.simulator.holder import HolderScene, Posed
from numbra.device.simulator.room import FPS, Room
from numbra.frontend.arrays import Picture
from numbra.frontend.video import Frame
from numbra.numbers import DEFAULT_NUMBERS, parse_numbers

WEAR = 0.2
TILT_DEG = 15  # at which the caller holds a print to the camera
SHOWN_S = 2.5
TEST_BALL = 47


class SimulatedCaller:
    """Stands in for a camera, in real time. It shows a test ball until the first game, and then each game's balls."""

    trouble = None

    def __init__(self, journal: Path, fonts: Fonts) -> None:
        self._path, self._fonts = journal, fonts
        self._make, self._rng = load_make("ring-t"), np.random.default_rng()
        self._scene = HolderScene(Room([], self._rng), self._rng)

    def __iter__(self) -> Generator[Frame | None, None, None]:
        room = self._scene.room
        with open_journal(self._path) as journal:
            for tick, pixels in enumerate(self._play(journal)):
                time.sleep(1 / FPS)
                yield Frame(pixels, tick / FPS, (0, 0, room.width, room.height))

    def _play(self, journal: Journal) -> Iterator[Picture]:
        scene = self._scene
        if not journal.last_game():
            scene.shown = self._ball(TEST_BALL)
        while not (journal.last_game() or journal.start_wanted):
            yield from scene.wait(1 / FPS)
        while True:
            scene.shown = None
            yield from scene.wait(1)
            if (number := self._draw(journal)) is not None:
                yield from scene.roll_in(self._ball(number))
                yield from scene.wait(SHOWN_S)
                yield from scene.hand(takes=True)

    def _draw(self, journal: Journal) -> int | None:
        """Return a ball from the blower, unless the game waits."""
        game = journal.game()
        if not game or game.paused or journal.waiting_pockets():
            return None
        left = (journal.numbers_of(game.game) or parse_numbers(DEFAULT_NUMBERS)) - journal.taken_numbers(game.game)
        return int(self._rng.choice(sorted(left))) if left else None

    def _ball(self, number: int) -> Posed:
        return self._scene.posed(random_ball(self._make, self._fonts, WEAR, self._rng, number), TILT_DEG)
