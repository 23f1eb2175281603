"""A real station on a real journal, with the simulated rig behind a real pty."""

import time
from contextlib import ExitStack, closing

import pytest

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.make import load_make
from numbra.datasets.fonts.catalogue import BUILT_IN
from numbra.device.config import GameSettings, ReadingSettings, Recovery
from numbra.device.game.naming import name_target
from numbra.device.game.station import Station
from numbra.device.hardware.carousel import Carousel
from numbra.device.journal.journal import own_journal
from numbra.device.journal.pictures import picture_folder
from numbra.device.journal.requests import Request
from numbra.device.simulator import mechanics
from numbra.device.simulator.rig import Rig
from numbra.device.simulator.settings import RigSettings
from numbra.device.simulator.simulation import RigCapture, simulated_config

BLANK = load_make("ring-t").model_copy(update={"ink_colour": "ball"})


class Hall:
    """`balls` come out of the blower in order; a negative number is that ball with its ink worn off."""

    def __init__(self, folder, fonts, stack, balls, shadow=None, magnet_deg=6, **settings):
        class PlantedRig(Rig):
            def new_set(self):
                return [Ball(abs(n), load_make("ring-t") if n > 0 else BLANK, BUILT_IN, seed=1) for n in balls]

        self.rig = stack.enter_context(closing(PlantedRig(folder, RigSettings(magnet_deg=magnet_deg), fonts)))
        usual = {"game": GameSettings(dwell_s=0, start="first"), "reading": ReadingSettings(mode="fast", max_rolls=2)}
        usual["recovery"] = Recovery(tries=2, wait_s=0.15)
        config = simulated_config(self.rig, folder / "station.db", RigSettings())
        self.config, self.shadow = config.model_copy(update=usual | settings), shadow
        self.journal = stack.enter_context(own_journal(self.config.journal, True, linked=bool(self.config.link)))
        self.db, self.pictures = self.journal.db, picture_folder(self.config.journal)
        self.db.run("PRAGMA synchronous = OFF")  # no test here cuts the computer's power
        self.carousel = Carousel(self.config, lambda: RigCapture(self.rig))
        self.station = Station(self.config, self.carousel, self.journal, shadow)

    def run_until(self, done):
        """Start a station, as after a restart, and run it until `done()`."""
        deadline = time.monotonic() + 60
        self.station = Station(self.config, self.carousel, self.journal, self.shadow)
        self.station.run(lambda: not done() and time.monotonic() < deadline)
        assert time.monotonic() < deadline, self.station.state

    def run_to_draw(self, count):
        self.run_until(lambda: len(self.numbers) >= count or self.hold)

    def ask(self, action, **details):
        """Have a running station answer a request for the present hold or game, and return the answer."""
        request, posted = Request(action=action, **{"hold": self.hold and self.hold.id, **details}), []
        request = name_target(self.journal, request)

        def answer():
            posted[:] = posted or [self.journal.requests.post(request)]
            return self.journal.requests.answer(posted[0])

        self.run_until(answer)
        return answer()

    def turn_by_hand(self, degrees):
        for _ in range(abs(degrees)):
            self.rig.mechanics.turn(degrees / abs(degrees))

    def events(self, kind):
        return [event.detail for event in self.journal.events() if event.kind == kind]

    @property
    def hold(self):
        return self.journal.holds.current()

    @property
    def numbers(self):
        return [draw.number for draw in self.journal.draws()]


@pytest.fixture
def hall(tmp_path, fonts, monkeypatch):
    """Return a function that builds a hall. Calling it again takes the last one down first."""
    monkeypatch.setattr(mechanics, "MISSED_FEED", 0)
    with ExitStack() as stack:

        def build(balls=(12, 35, 47, 58, 70), **settings):
            stack.close()
            return Hall(tmp_path, fonts, stack, balls, **settings)

        yield build
