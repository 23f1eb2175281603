"""A simulated hall with a camera alone: a caller shows the balls of one set after another to the station."""

import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.cases import presented_pose, random_ball
from numbra.datasets.ball.make import load_make
from numbra.datasets.fonts.catalogue import Fonts
from numbra.device.journal.journal import Journal
from numbra.device.simulator.hall_state import HallState, load_state, save_state
from numbra.device.simulator.holder import QUICK_ROLL, ROLL, HolderScene, Posed
from numbra.device.simulator.room import FPS, Room, Situation
from numbra.device.simulator.settings import DROP, RigSettings
from numbra.frontend.arrays import Picture
from numbra.frontend.video import Frame
from numbra.numbers import parse_numbers

DROP_S = (0.3, 4)
TURNS = 3  # that the caller gives a ball that does not appear on the screen, before moving on
SHARES = {  # of the balls that meet each situation, where the room has it
    Situation.RACK: 0.6,
    Situation.QUEUE: 0.2,
    Situation.FINGERS: 0.15,
    Situation.THUMB: 0.1,
    Situation.SWAP: 0.3,
    Situation.DARK: 0.05,
    Situation.BUMP: 0.05,
    Situation.SLOW: 0.1,
}
SLOW_FPS = 2


class SimulatedHall:
    """Stands in for a `Video`, in simulated time. What it has shown is kept in a file, so that it outlives a kill.

    The caller never skips a ball for the station's sake, but does wait while the screen says that it is held or blind.
    """

    def __init__(self, journal: Journal, settings: RigSettings, fonts: Fonts) -> None:
        self._journal, self._settings, self._fonts = journal, settings, fonts
        self._make, self._numbers = load_make(settings.make), sorted(parse_numbers(settings.numbers))
        self._file = Path(f"{journal.db.path}.holder")
        self._set = lru_cache(2)(self._new_set)
        identity = [settings.seed, settings.make, self._numbers]
        kept = load_state(self._file)
        self.resumed = bool(kept and kept.settings == identity and journal.last_game())
        fresh = HallState(settings=identity, earlier=len(journal.draws()), game=journal.last_game())
        self._state = kept if kept and self.resumed else fresh
        self._rng = np.random.default_rng([settings.seed, self._state.count, 1])
        room = Room(self._set(0)[::-1], np.random.default_rng([settings.seed, 0, 2]), settings.room)
        self.scene = HolderScene(room, self._rng)
        self._counts: dict[int, int] = {}  # of the balls in the scene, by their seeds
        self._frames_apart = 1
        self.trouble: str | None = None
        self._restore()

    @property
    def earlier_draws(self) -> int:
        return self._state.earlier

    def shown(self) -> list[int]:
        sets = (self._set(index) for index in range(self._state.count // len(self._numbers) + 1))
        return [ball.number for balls in sets for ball in balls][: self._state.count]

    def injected(self) -> dict[str, int]:
        return {DROP: self._state.drops} if self._state.drops else {}

    def has_shown(self, number: int) -> bool:
        return number in self._shown_of_this_set()

    def uncalled(self) -> int | None:
        """Return the first ball of this set that has been shown, and is not in the game in which the last one was."""
        taken = self._journal.taken_numbers(self._state.game)
        return next((number for number in self._shown_of_this_set() if number not in taken), None)

    def _shown_of_this_set(self) -> list[int]:
        if not self._state.count:
            return []
        index, place = divmod(self._state.count - 1, len(self._numbers))
        return [ball.number for ball in self._set(index)[: place + 1]]

    def __iter__(self) -> Generator[Frame | None, None, None]:
        settings, room = self._settings, self.scene.room
        rate = settings.fault_rate if DROP in settings.faults else 0
        back_at = connection = 0
        for tick, pixels in enumerate(self._play(), 1):
            time.sleep(1 / FPS / settings.speed if settings.speed else 0)
            if not self.trouble and self._rng.random() < rate / (2 * FPS):
                self._state.drops += 1
                back_at = tick + round(FPS * self._rng.uniform(*DROP_S))
                connection += 1
            self.trouble = "the simulated stream dropped" if tick < back_at else None
            is_sent = not self.trouble and tick % self._frames_apart == 0
            yield Frame(pixels, tick / FPS, (0, 0, room.width, room.height), connection=connection) if is_sent else None

    def _new_set(self, index: int) -> list[Ball]:
        rng, wear = np.random.default_rng([self._settings.seed, index]), self._settings.wear
        order = rng.permutation(self._numbers).tolist()
        return [random_ball(self._make, self._fonts, wear * rng.random(), rng, number) for number in order]

    def _ball(self, count: int) -> Ball:
        index, place = divmod(count, len(self._numbers))
        ball = replace(self._set(index)[place])  # a copy, so that the set does not keep its textures
        self._counts[ball.seed] = count
        return ball

    def _restore(self) -> None:
        scene, state = self.scene, self._state
        balls = {
            name: Posed(self._ball(count), np.array(pose, np.float32)) for name, (count, pose) in state.balls.items()
        }
        if state.count and not state.is_placed:  # it was on its way
            ball = self._ball(state.count - 1)
            balls["shown"] = Posed(ball, presented_pose(ball, self._rng))
            balls.pop("waiting", None)
        scene.shown = balls.pop("shown", None)
        scene.waiting = balls.pop("waiting", None)
        scene.on_screen = balls.pop("screen", None)
        scene.rack = {int(slot): ball for slot, ball in balls.items()}
        scene.room.aim = complex(*state.aim)

    def _save(self, is_placed: bool = True) -> None:
        scene, state = self.scene, self._state
        balls = {"shown": scene.shown, "waiting": scene.waiting, "screen": scene.on_screen}
        balls |= {str(slot): ball for slot, ball in scene.rack.items()}
        state.balls = {name: (self._counts[each.ball.seed], each.pose.tolist()) for name, each in balls.items() if each}
        self._counts = {each.ball.seed: self._counts[each.ball.seed] for each in balls.values() if each}
        state.aim = scene.room.aim.real, scene.room.aim.imag
        state.is_placed = is_placed
        save_state(self._file, state)

    def _meets(self, situation: Situation) -> bool:
        return situation in self._settings.room and self._rng.random() < SHARES[situation]

    def _play(self) -> Iterator[Picture]:
        scene = self.scene
        yield from scene.wait(1)
        if scene.waiting:
            yield from self._move_up()
        if scene.shown:
            yield from self._stay()
        while True:
            self._frames_apart = FPS // SLOW_FPS if self._meets(Situation.SLOW) else 1
            yield from self._show_next()
            yield from self._stay()

    def _show_next(self) -> Iterator[Picture]:
        scene, rng = self.scene, self._rng
        is_new_set = self._state.count % len(self._numbers) == 0
        follows_on = self._is_ready() and not is_new_set and not scene.in_fingers
        queues = follows_on and self._meets(Situation.QUEUE)
        thumb = self._meets(Situation.THUMB)
        in_fingers = thumb or self._meets(Situation.FINGERS)
        swaps = self._meets(Situation.SWAP)
        pushes = follows_on and not in_fingers and (swaps or (not self._settings.room and rng.random() < 0.5))
        if not queues and not pushes:
            yield from self._clear_holder()
            if is_new_set and scene.rack:
                scene.rack.clear()
                self._save()
            yield from self._wait_until_ready()
        ball = self._draw_ball()
        if queues:
            yield from scene.queue_up(ball)
            self._save()
            yield from scene.wait(rng.uniform(0.8, 1.5))
            yield from self._move_up()
        elif in_fingers:
            yield from scene.hold_up(ball, thumb)
        else:
            yield from scene.roll_in(ball, QUICK_ROLL if swaps else ROLL)
        self._save()

    def _draw_ball(self) -> Posed:
        self._state.count += 1
        self._state.game = self._journal.last_game()
        self._save(is_placed=False)
        return self.scene.posed(self._ball(self._state.count - 1), None)

    def _move_up(self) -> Iterator[Picture]:
        yield from self._clear_holder()
        yield from self.scene.move_up()
        self._save()

    def _clear_holder(self) -> Iterator[Picture]:
        scene, rng = self.scene, self._rng
        if not scene.shown:
            return
        if self._meets(Situation.RACK):
            yield from scene.put_in_rack(self._state.count % len(scene.room.rack_places), in_hand=rng.random() < 0.5)
        else:
            yield from scene.hand(takes=True)
        self._save()
        yield from scene.wait(rng.uniform(0.1, 1))

    def _stay(self) -> Iterator[Picture]:
        scene, rng = self.scene, self._rng
        pause_s = 1.0 if self._frames_apart == 1 else 2.0
        yield from scene.wait(pause_s * rng.uniform(0.8, 1.3))
        if scene.has_thumb:
            yield from scene.lift_thumb()
            yield from scene.wait(pause_s)
        for _ in range(TURNS):
            while self.trouble:
                yield from scene.wait(1)
            if self._journal.game() and self.uncalled() is not None:
                yield from scene.turn(rng.uniform(0, 30))
                self._save()
                yield from scene.wait(pause_s)
        if Situation.SCREEN in self._settings.room and self.uncalled() is None:
            scene.on_screen = scene.shown
        yield from self._mishaps()
        self._save()
        while self._journal.holds.current():
            yield from self._idle()
        if self._settings.speed:  # time for the players to see it
            yield from scene.wait(2)

    def _mishaps(self) -> Iterator[Picture]:
        scene, rng = self.scene, self._rng
        acts = [
            (rng.random() < 0.15, scene.hand(rng.uniform(0.1, 1))),
            (rng.random() < 0.15, scene.turn(rng.uniform(0, 60))),
            (self._meets(Situation.DARK), scene.darken(rng.uniform(0.5, 6))),
            (self._meets(Situation.BUMP), scene.bump()),
        ]
        for happens, frames in acts:
            if happens:
                yield from frames
                yield from scene.wait(0.5)

    def _is_ready(self) -> bool:
        game = self._journal.game()
        return bool(game and not game.paused and not self._journal.holds.current() and not self.trouble)

    def _wait_until_ready(self) -> Iterator[Picture]:
        while not self._is_ready():
            yield from self._idle()
        yield from self.scene.wait(self._frames_apart / FPS)

    def _idle(self) -> Iterator[Picture]:
        yield from self.scene.wait(1 / FPS)
        time.sleep(0.01)
