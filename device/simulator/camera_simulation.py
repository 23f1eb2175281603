"""Join a real camera-only station or doctor to a simulated hall, and count the calls against the hall's truth."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from numbra.datasets.ball.body import Ball
from numbra.datasets.ball.cases import sturdy_fonts
from numbra.datasets.ball.make import load_make
from numbra.datasets.fonts.catalogue import Fonts, find_fonts
from numbra.device.config import CameraSettings, Config, GameSettings, Overrides, ReadingSettings
from numbra.device.game.camera_commands import draw_to_correct
from numbra.device.game.camera_station import CameraStation
from numbra.device.hardware.camera_doctor import CameraDoctor
from numbra.device.hardware.checks import Check
from numbra.device.journal.journal import Journal, own_journal
from numbra.device.journal.records import Hold
from numbra.device.journal.requests import Request
from numbra.device.running import RunOptions, assemble, run_until_done
from numbra.device.simulator.hall import SimulatedHall
from numbra.device.simulator.holder import HolderScene
from numbra.device.simulator.room import FPS, Room, Spot
from numbra.device.simulator.settings import RigSettings
from numbra.device.simulator.stand_in import StandIn, end_open_game
from numbra.device.simulator.tally import Summary, count_errors
from numbra.frontend.video import Video
from numbra.reader import Reader


def _config(journal: Path, settings: RigSettings) -> Config:
    reading, game = ReadingSettings(numbers=settings.numbers), GameSettings(start="first")
    return Config(journal=journal, evidence_mb=50, camera=CameraSettings(), reading=reading, game=game)


def simulate_camera(
    options: RunOptions,
    settings: RigSettings | None = None,
    overrides: Overrides | None = None,
    *,
    fonts: Fonts | None = None,
    operator: bool = True,
) -> Summary:
    """Run a camera-only station in a simulated hall, as `simulate` does a carousel.

    A run on the same journal, with the same seed, make and numbers, goes on with the same hall, and counts all of it.

    Example:
        >>> simulate_camera(RunOptions(balls=10)).wrong
        0
    """
    settings, overrides, halls = settings or RigSettings(), overrides or Overrides(), list[SimulatedHall]()
    with tempfile.TemporaryDirectory(prefix="numbra-", ignore_cleanup_errors=True) as scratch:
        config = overrides.apply(_config(Path(scratch) / "station.db", settings))

        def build(journal: Journal, shadow: Reader | None) -> CameraStation:
            halls.append(SimulatedHall(journal, settings, fonts or find_fonts().split()[1]))
            return CameraStation(config, halls[0], journal, shadow)

        with assemble(config, build, options, simulated=True) as (station, news):
            options.say(
                "simulation", f"the journal is {config.journal}{'' if overrides.journal else ', and is temporary'}"
            )
            journal, hall = station.journal, halls[0]
            if not hall.resumed:
                end_open_game(journal)
            earlier_holds = 0 if hall.resumed else journal.holds.count_stops()
            answer = partial(answer_hold, hall, journal)
            with suppress(KeyboardInterrupt):
                run_until_done(station, news, options.balls, StandIn(journal, answer if operator else None).tick)
            news.catch_up()
            calls, shown = [(draw.game, draw.number) for draw in journal.draws()[hall.earlier_draws :]], hall.shown()
            if len(shown) > len(calls) and (not calls or shown[-1] != calls[-1][1]):
                shown.pop()  # it is still in the holder
            corrected = sum(draw.corrected_from is not None for draw in journal.draws()[hall.earlier_draws :])
            no_ball = journal.holds.count_answers("empty")
            held = journal.holds.count_stops() - earlier_holds
            return Summary(
                len(calls),
                held,
                **count_errors(shown, calls),
                faults=hall.injected(),
                corrected=corrected,
                no_ball=no_ball,
            )


def answer_hold(hall: SimulatedHall, journal: Journal, hold: Hold) -> Request:
    """Answer as an operator would, who looks at the hold's picture and at the balls that have been drawn."""
    seen = journal.sightings.at(hold.stop)
    spot = hall.scene.room.spot_of(seen.place) if seen else Spot.HOLDER
    number = hall.uncalled() if spot is Spot.HOLDER else None
    draw = draw_to_correct(journal, hold)
    if number is not None and draw and hall.has_shown(draw.number):
        return Request(action="call", number=number, game=draw.game)
    if number is not None:
        return Request(action="number", number=number, hold=hold.id)
    return Request(action="empty" if spot is Spot.NO_BALL else "void", hold=hold.id)


def examine_simulated_camera(fonts: Fonts, journal: Path | None = None) -> Iterator[Check]:
    """Run the doctor on a sound simulated camera."""
    rng = np.random.default_rng(0)
    scene = HolderScene(Room([], rng), rng)
    scene.shown = scene.posed(Ball(47, load_make("ring-t"), sturdy_fonts(fonts)[0]), 10)
    camera = Video((index / FPS, pixels) for index, pixels in enumerate(scene.wait(3)))
    with tempfile.TemporaryDirectory(prefix="numbra-") as scratch:
        config = _config(journal or Path(scratch) / "station.db", RigSettings())
        with own_journal(config.journal, simulated=True, linked=False) as opened:
            yield from CameraDoctor(config, camera, opened).examine()
