"""A real station on a real journal, with the simulated rig behind a real pty."""

import time
from contextlib import ExitStack, closing

import pytest

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.make import load_make
from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.device.config import GameSettings, ReadingSettings, Recovery
from numbra.device.game.station import Station
from numbra.device.hardware.carousel import Machine
from numbra.device.journal.database import Database, exclusive
from numbra.device.journal.journal import Journal
from numbra.device.journal.requests import Request, post
from numbra.device.simulator import carousel
from numbra.device.simulator.rig import Rig, RigSettings
from numbra.device.simulator.simulation import RigCapture, simulated_config

BLANK = load_make("ring-t").model_copy(update={"ink_colour": "ball"})


class Hall:
    """`balls` come out of the blower in order; a negative number is that ball with its ink worn off."""

    def __init__(self, folder, fonts, stack, balls, shadow=None, **settings):
        class PlantedRig(Rig):
            def new_set(self):
                return [Ball(abs(n), load_make("ring-t") if n > 0 else BLANK, BUILT_IN, seed=1) for n in balls]

        self.rig = stack.enter_context(closing(PlantedRig(folder, RigSettings(), fonts)))
        usual = {"game": GameSettings(dwell_s=0, start="first"), "reading": ReadingSettings(mode="fast", max_rolls=2)}
        usual["recovery"] = Recovery(tries=2, wait_s=0.15)
        self.config = simulated_config(self.rig, folder / "station.db", 0).model_copy(update=usual | settings)
        stack.enter_context(exclusive(self.config.journal))
        self.db = stack.enter_context(closing(Database(self.config.journal, create=True, simulated=True)))
        self.journal, self.shadow = Journal(self.db, linked=bool(self.config.link)), shadow
        self.machine = Machine(self.config, lambda: RigCapture(self.rig))
        self.station = Station(self.config, self.machine, self.journal, shadow)

    def run_until(self, done):
        """Start a station, as after a restart, and run it until `done()`."""
        deadline = time.monotonic() + 60
        self.station = Station(self.config, self.machine, self.journal, self.shadow)
        self.station.run(lambda: not done() and time.monotonic() < deadline)
        assert time.monotonic() < deadline, self.station.state

    def run_to_draw(self, count):
        self.run_until(lambda: len(self.numbers) >= count or self.journal.hold())

    def ask(self, action, **details):
        """Have a running station answer a request, and return the answer."""
        hold, posted = self.journal.hold(), []

        def answer():
            posted[:] = posted or [post(self.db, Request(**{"action": action, "hold": hold and hold.id, **details}))]
            return self.db.value("SELECT answer FROM requests WHERE id = ?", posted[0])

        self.run_until(answer)
        return answer()

    def events(self, kind):
        return [row[0] for row in self.db.run("SELECT detail FROM events WHERE kind = ?", kind)]

    @property
    def numbers(self):
        return [draw.number for draw in self.journal.draws()]


@pytest.fixture
def hall(tmp_path, fonts, monkeypatch):
    monkeypatch.setattr(carousel, "MISSED_FEED", 0)
    with ExitStack() as stack:
        yield lambda balls=(12, 35, 47, 58, 70), **settings: Hall(tmp_path, fonts, stack, balls, **settings)
