"""Put a station together, real or simulated, and run it until it is done or told to stop."""

import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from numbra.cli.console import REFUSED, note, print_json
from numbra.cli.options import choose_fonts
from numbra.device.config import DEFAULT_CONFIG, Config, LinkSettings, load_config
from numbra.device.game.station import Station
from numbra.device.hardware.camera import open_capture
from numbra.device.hardware.carousel import Machine
from numbra.device.journal.database import Database, exclusive
from numbra.device.journal.journal import Journal
from numbra.errors import StationError
from numbra.reader import Reader

if TYPE_CHECKING:
    from numbra.device.simulator.rig import Rig, RigSettings

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
MAX_FRUITLESS_RESTARTS = 3


@dataclass(frozen=True)
class Overrides:
    """The options that replace settings of the config."""

    journal: Path | None = None
    mode: str | None = None
    recognizer: str | None = None
    numbers: str | None = None
    link: str | None = None

    def apply(self, config: Config) -> Config:
        given = {key: getattr(self, key) for key in ("mode", "recognizer", "numbers") if getattr(self, key)}
        link = (config.link or LinkSettings(url="")).model_copy(update={"url": self.link}) if self.link else config.link
        reading = config.reading.model_copy(update=given)
        return config.model_copy(update={"journal": self.journal or config.journal, "reading": reading, "link": link})


@dataclass(frozen=True)
class Session:
    balls: int | None
    shadow: str | None
    monitor: tuple[str, int] | None
    as_json: bool


class Commentary:
    """Prints what the journal gains: draws on stdout, and all else on stderr."""

    def __init__(self, journal: Journal, as_json: bool) -> None:
        self._journal, self._as_json, self.draws = journal, as_json, 0
        self._last_event = journal.db.value("SELECT coalesce(max(id), 0) FROM events")
        if hold := journal.hold():
            note(f"hold: {hold.reason}")

    def catch_up(self) -> None:
        for event in self._journal.db.run("SELECT * FROM events WHERE id > ? ORDER BY id", self._last_event):
            self._last_event = event["id"]
            if event["kind"] != "draw":
                note(f"{event['kind']}: {event['detail']}")
                continue
            game, sequence, number = map(int, event["detail"].split())
            self.draws += 1
            if self._as_json:
                print_json({"game": game, "sequence": sequence, "number": number})
            else:
                print(f"game {game}, draw {sequence}: {number}", flush=True)


@contextmanager
def stoppable() -> Iterator[None]:
    """End the block on the first signal to stop, and let no second one cut the cleaning up short."""

    def stop(*_: object) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    with suppress(KeyboardInterrupt):
        yield


@contextmanager
def open_journal(config: Config, simulated: bool) -> Iterator[Journal]:
    with exclusive(config.journal), closing(Database(config.journal, create=True, simulated=simulated)) as db:
        yield Journal(db, linked=bool(config.link))


def open_rig(folder: Path, settings: "RigSettings") -> "closing[Rig]":
    """Start a simulated rig whose balls are in fonts that the model was not trained on."""
    from numbra.device.simulator.rig import Rig

    _, held_out = choose_fonts(None).split()
    return closing(Rig(folder, settings, held_out))


@contextmanager
def _assemble(config: Config, machine: Machine, journal: Journal, session: Session) -> Iterator[Station]:
    shadow = Reader(session.shadow, numbers=config.reading.numbers) if session.shadow else None
    station = Station(config, machine, journal, shadow)
    with ExitStack() as stack:
        if session.monitor:
            from numbra.device.web.monitor import serve_monitor

            note(f"Monitor: {stack.enter_context(serve_monitor(station, *session.monitor))}")
        yield station


def _going_on(commentary: Commentary, session: Session, tick: Callable[[], None] = lambda: None) -> Callable[[], bool]:
    def go_on() -> bool:
        commentary.catch_up()
        tick()
        return session.balls is None or commentary.draws < session.balls

    return go_on


def run_real(path: Path | None, overrides: Overrides, session: Session) -> None:
    config = overrides.apply(load_config(path or DEFAULT_CONFIG))
    machine = Machine(config, lambda: open_capture(config.camera))
    with stoppable(), open_journal(config, False) as journal, _assemble(config, machine, journal, session) as station:
        station.run(_going_on(Commentary(journal, session.as_json), session))


def run_simulated(
    remote: Path | None, settings: "RigSettings", operator: bool, overrides: Overrides, session: Session
) -> None:
    from numbra.device.simulator.remote import RemoteRig
    from numbra.device.simulator.simulation import RigCapture, Simulation, simulated_config

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="numbra-")))
        rig = RemoteRig(remote) if remote else stack.enter_context(open_rig(scratch, settings))
        config = overrides.apply(simulated_config(rig, scratch / "station.db", settings.speed))
        journal = stack.enter_context(open_journal(config, True))
        note(f"Simulation. The journal is {config.journal}{'' if overrides.journal else ', and goes when it ends'}.")
        station = stack.enter_context(_assemble(config, Machine(config, lambda: RigCapture(rig)), journal, session))
        simulation, commentary = Simulation(rig, journal, operator), Commentary(journal, session.as_json)
        with stoppable():
            stops: list[int] = []
            while True:
                try:
                    station.run(_going_on(commentary, session, simulation.tick))
                    break
                except StationError as error:  # stand in for systemd, and for whoever frees the disk
                    stops = [*stops[1 - MAX_FRUITLESS_RESTARTS :], commentary.draws]
                    if stops.count(commentary.draws) == MAX_FRUITLESS_RESTARTS:
                        raise
                    note(f"Stopped safely: {error}. Starting again.")
                    simulation.free_the_disk()
        commentary.catch_up()
        summary = simulation.summary()
    counts = ", ".join(f"{summary[key]} {key}" for key in ("balls", "held", "wrong", "lost", "duplicated"))
    print_json(summary) if session.as_json else print(f"In simulation: {counts}.")
    raise typer.Exit(REFUSED if summary["wrong"] or summary["lost"] or summary["duplicated"] else 0)


def run_rig(folder: Path, settings: "RigSettings") -> None:
    from numbra.device.simulator.remote import serve_rig

    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with stoppable(), exclusive(folder / "rig"), open_rig(folder, settings) as rig:
        note(f"A simulated rig is running in {folder}.")
        serve_rig(rig, folder)
