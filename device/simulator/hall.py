"""A simulated hall with a camera alone: a caller shows the balls of one set after another to the station."""

import json
import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.cases import random_ball
from numbra.datasets.ball.make import load_make
from numbra.datasets.fonts.catalogue import Fonts
from numbra.device.journal.journal import Journal
from numbra.device.simulator.holder import FPS, HEIGHT, WIDTH, HolderScene
from numbra.device.simulator.rig import DROP, RigSettings
from numbra.frontend.arrays import Picture
from numbra.frontend.video import Frame
from numbra.numbers import parse_numbers

DROP_S = (0.3, 4)
TURNS = 3  # that the caller gives a ball that does not appear on the screen, before moving on


class SimulatedHall:
    """Stands in for a `Video`, in simulated time. What it has shown is kept in a file, so that it outlives a kill.

    The caller never skips a ball for the station's sake, but does wait while the screen says that it is held or blind.
    """

    def __init__(self, journal: Journal, settings: RigSettings, fonts: Fonts) -> None:
        self._journal, self._settings, self._fonts = journal, settings, fonts
        self._make, self._numbers = load_make(settings.make), sorted(parse_numbers(settings.numbers))
        self._file = Path(f"{journal.db.path}.holder")
        self._set = lru_cache(2)(self._new_set)
        kept = json.loads(self._file.read_text()) if self._file.exists() else {}
        self.resumed = kept.get("settings") == [settings.seed, settings.make, self._numbers] and bool(
            journal.last_game()
        )
        fresh = {"count": 0, "drops": 0, "earlier": len(journal.draws()), "game": journal.last_game()}
        self._state = fresh | (kept if self.resumed else {})
        self._state["settings"] = [settings.seed, settings.make, self._numbers]
        self._rng = np.random.default_rng([settings.seed, self._state["count"], 1])
        self.trouble: str | None = None

    @property
    def earlier_draws(self) -> int:
        return int(self._state["earlier"])

    def shown(self) -> list[int]:
        sets = (self._set(index) for index in range(self._state["count"] // len(self._numbers) + 1))
        return [ball.number for balls in sets for ball in balls][: self._state["count"]]

    def injected(self) -> dict[str, int]:
        return {DROP: self._state["drops"]} if self._state["drops"] else {}

    def uncalled(self) -> int | None:
        """Return the first ball of this set that has been shown, and is not in the game in which the last one was."""
        index, place = divmod(self._state["count"] - 1, len(self._numbers))
        taken = self._journal.taken_numbers(self._state["game"])
        return next((ball.number for ball in self._set(index)[: place + 1] if ball.number not in taken), None)

    def __iter__(self) -> Generator[Frame | None, None, None]:
        now, speed, rate = 0.0, self._settings.speed, self._settings.fault_rate * (DROP in self._settings.faults)
        for pixels in self._play(HolderScene(self._set(0), self._rng)):
            if self._rng.random() < rate / (2 * FPS):
                self._state["drops"] += 1
                self.trouble, lost_s = "the simulated stream dropped", self._rng.uniform(*DROP_S)
                yield None
                time.sleep(lost_s / speed if speed else 0)
                self.trouble, now = None, now + lost_s
            time.sleep(1 / FPS / speed if speed else 0)
            yield Frame(pixels, now := now + 1 / FPS, (0, 0, WIDTH, HEIGHT))

    def _new_set(self, index: int) -> list[Ball]:
        rng, wear = np.random.default_rng([self._settings.seed, index]), self._settings.wear
        order = rng.permutation(self._numbers).tolist()
        return [random_ball(self._make, self._fonts, wear * rng.random(), rng, number) for number in order]

    def _ball(self, count: int) -> Ball:
        index, place = divmod(count, len(self._numbers))
        return replace(self._set(index)[place])  # a copy, so that the set does not keep its textures

    def _play(self, scene: HolderScene) -> Iterator[Picture]:
        rng, journal = self._rng, self._journal
        if self._state["count"]:  # the ball has stayed in the holder
            scene.place(self._ball(self._state["count"] - 1), 30)
            yield from self._stay(scene)
        while True:
            game = journal.game()
            ready = game and not game.paused and not journal.holds.current()
            if not ready or not self._state["count"] % len(self._numbers) or rng.random() < 0.5:
                yield from scene.hand(takes=True)
                yield from scene.wait(rng.uniform(0.1, 1))
            while not (game := journal.game()) or game.paused or journal.holds.current():
                yield from scene.wait(1 / FPS)
                time.sleep(0.01)
            self._state |= {"count": self._state["count"] + 1, "game": game.game}
            draft = self._file.with_suffix(".draft")
            draft.write_text(json.dumps(self._state))
            draft.replace(self._file)
            yield from scene.roll_in(self._ball(self._state["count"] - 1), None)
            yield from self._stay(scene)

    def _stay(self, scene: HolderScene) -> Iterator[Picture]:
        rng = self._rng
        yield from scene.wait(rng.uniform(0.8, 1.3))
        for _ in range(TURNS):
            if self._journal.game() and self.uncalled() is not None:
                yield from scene.turn(rng.uniform(0, 30))
                yield from scene.wait(1)
        if rng.random() < 0.15:
            yield from scene.hand(rng.uniform(0.1, 1))
            yield from scene.wait(0.5)
        if rng.random() < 0.15:
            yield from scene.turn(rng.uniform(0, 60))
            yield from scene.wait(0.5)
        while self._journal.holds.current():
            yield from scene.wait(1 / FPS)
            time.sleep(0.01)
        if self._settings.speed:  # time for the players to see it
            yield from scene.wait(2)
