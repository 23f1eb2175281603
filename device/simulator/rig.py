"""The whole simulated rig, running in a thread behind a pty, with faults on demand."""

import math
import os
import select
import threading
import time
import tty
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.cases import random_ball, rig_shot
from numbra.datasets.ball.make import load_make
from numbra.datasets.fonts.catalogue import Fonts
from numbra.device.simulator.board import Board
from numbra.device.simulator.mechanics import BROADCAST, READING, Mechanics
from numbra.device.simulator.optics import Optics
from numbra.device.simulator.settings import RigSettings
from numbra.frontend.arrays import Picture
from numbra.numbers import parse_numbers

PORT_NAME = "grbl"
UNPLUGGED_S = 0.2
TICK_S = 0.002


class Rig:
    """The board's port is the link `grbl` in `folder`. The public methods are what cables, eyes and hands can do."""

    def __init__(self, folder: Path, settings: RigSettings, fonts: Fonts) -> None:
        self.port, self._settings, self._fonts = folder / PORT_NAME, settings, fonts
        self._make, self._numbers = load_make(settings.make), sorted(parse_numbers(settings.numbers))
        self._balls, self._chance, mechanics, light = np.random.default_rng(settings.seed).spawn(4)
        self.mechanics = Mechanics(self.new_set, mechanics, settings.magnet_deg)
        self.board = Board(self.mechanics)
        self.optics = Optics(self.mechanics, rig_shot(light, colour=len(self._make.ball_colours) > 1), light)
        self._injected: Counter[str] = Counter()
        self._due: set[str] = set()
        self._lock, self._closing = threading.RLock(), False
        self._plug()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        self._thread.join()
        self._unplug()

    def new_set(self) -> list[Ball]:
        """Return one game's balls, mixed."""
        rng, most = self._balls, self._settings.wear
        return [
            random_ball(self._make, self._fonts, most * rng.random(), rng, int(n))
            for n in rng.permutation(self._numbers)
        ]

    def grab(self) -> None:
        with self._lock:
            self.optics.grab((self.board.lamp_a, self.board.lamp_b))

    def read(self) -> Picture:
        with self._lock:
            return self.optics.read((self.board.lamp_a, self.board.lamp_b))

    def release(self) -> None:
        """Let go of the camera, which clears the faults that a restart of it or a firm hand would."""
        self.optics.frozen, self.optics.dead_bank = False, None

    def balls_in_sight(self) -> list[int | None]:
        """Return the numbers in the reading pocket and the broadcast pocket."""
        with self._lock:
            return [self.mechanics.number_at(place) for place in (READING, BROADCAST)]

    def shown(self) -> list[int]:
        return list(self.mechanics.shown)

    def dropped(self) -> list[int]:
        """Return how many balls have dropped out uncalled, and how many of those were never put back."""
        return [self.mechanics.dropped, len(self.mechanics.on_floor)]

    def put_back(self) -> None:
        with self._lock:
            self.mechanics.put_back()

    def injected(self) -> dict[str, int]:
        return dict(self._injected)

    def disk_fills(self) -> bool:
        """Return whether the station's disk is now to be full."""
        with self._lock:
            due = "disk" in self._due
            self._due.discard("disk")
            return due

    def power_cut(self) -> bool:
        """Drop the board dead and start it again; return whether that stopped the carousel in mid-move."""
        with self._lock:
            moving = any(motion.axis == 0 for motion in self.board.motions)
            self.board.power_on()
            return moving

    def inject(self, fault: str) -> None:
        with self._lock:
            self._injected[fault] += 1
            if fault == "jam":
                self.board.jam_after = self._chance.uniform(0, 25) * (self._chance.random() < 0.7)
            elif fault == "sensor":
                self.board.missed_seeks = int(self._chance.choice([1, 1, 1, 2]))  # the way back may miss it too
            elif fault == "freeze":
                self.optics.frozen = True
            elif fault == "lamp":
                self.optics.dead_bank = int(self._chance.integers(2))
            else:
                self._due.add(fault)

    def _plug(self) -> None:
        self._master, self._slave = os.openpty()  # holding the slave keeps the pty alive while no station does
        tty.setraw(self._slave)
        os.set_blocking(self._master, False)
        self.port.unlink(missing_ok=True)
        self.port.symlink_to(os.ttyname(self._slave))

    def _unplug(self) -> None:
        self.port.unlink(missing_ok=True)
        os.close(self._master)
        os.close(self._slave)

    def _serve(self) -> None:
        clock = time.monotonic()
        while not self._closing:
            readable, _, _ = select.select([self._master], [], [], TICK_S if self.board.motions else 0.05)
            with self._lock:
                elapsed, clock = time.monotonic() - clock, time.monotonic()
                self.board.advance(elapsed * self._settings.speed)
                if readable:
                    self._hear(os.read(self._master, 1024))
                self._strike()
                if not self._settings.speed:
                    self.board.advance(math.inf)
                self._speak()

    def _hear(self, data: bytes) -> None:
        self.board.receive(data)
        commands_a_ball = 12
        if (
            self._settings.faults
            and b"\n" in data
            and self._chance.random() < self._settings.fault_rate / commands_a_ball
        ):
            self.inject(str(self._chance.choice(self._settings.faults)))

    def _strike(self) -> None:
        """Let a fault of the board's fall, part of the way into a move."""
        if not self.board.motions or not (due := self._due & {"reset", "alarm", "unplug"}):
            return
        motion, fault = self.board.motions[0], min(due)
        self._due.remove(fault)
        self.board.advance(self._chance.random() * abs(motion.remaining) * 60 / motion.feed)
        if fault == "alarm":
            self.board.raise_alarm(1)
            return
        if fault == "unplug":  # the cable powers the board too
            self._unplug()
            time.sleep(UNPLUGGED_S)
            self._plug()
        self.board.power_on()

    def _speak(self) -> None:
        output = self.board.output
        if output and "garble" in self._due:
            self._due.remove("garble")
            output[self._chance.integers(max(len(output) - 2, 1))] ^= 0x80 | int(self._chance.integers(128))
        if output:
            with suppress(BlockingIOError):  # nobody is listening
                os.write(self._master, output)
            output.clear()
