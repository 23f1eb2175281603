"""Put a station together, and run it or check it."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from numbra.device.config import Config
from numbra.device.game.caller import Caller
from numbra.device.game.camera_station import CameraStation
from numbra.device.game.news import Listener, News
from numbra.device.game.station import Station
from numbra.device.hardware.camera import hall_camera, open_capture
from numbra.device.hardware.camera_doctor import CameraDoctor
from numbra.device.hardware.carousel import Carousel
from numbra.device.hardware.checks import Check
from numbra.device.hardware.doctor import Doctor, Question
from numbra.device.journal.database import now
from numbra.device.journal.journal import Journal, own_journal
from numbra.device.journal.records import Event
from numbra.device.models.kept import describe, reader_for
from numbra.errors import StationError
from numbra.reader import Reader

LAST_CALL_S = 3.0


@dataclass(frozen=True)
class RunOptions:
    """Stop after `balls` draws, read with a `shadow` recognizer too, and serve the `monitor` on a host and port.

    `host_names` are further names under which the monitor may be opened.
    """

    balls: int | None = None
    shadow: str | None = None
    monitor: tuple[str, int] | None = None
    listener: Listener = lambda _: None
    host_names: tuple[str, ...] = ()

    def say(self, kind: str, detail: str) -> None:
        """Tell the listener something that does not belong in the journal."""
        self.listener(Event(now(), None, kind, detail))


@contextmanager
def assemble(
    config: Config, build: Callable[[Journal, Reader | None], Caller], options: RunOptions, simulated: bool
) -> Iterator[tuple[Caller, News]]:
    """Yield the station that `build` makes from the journal and the shadow reader."""
    shadow = reader_for(options.shadow, config.reading) if options.shadow else None
    with ExitStack() as stack:
        journal = stack.enter_context(own_journal(config.journal, simulated, linked=bool(config.link)))
        news = News(journal, options.listener)
        station = build(journal, shadow)
        if options.monitor:
            from numbra.device.web.monitor import serve_monitor

            address = stack.enter_context(serve_monitor(station, *options.monitor, options.host_names))
            options.say("Monitor", address)
            options.say("Flashboard", f"{address.partition('#')[0]}board")
        options.say("Model", describe(station.reader))
        try:
            yield station, news
        finally:
            if station.shadow:
                options.say("Tally", station.shadow.tally)
                with suppress(StationError):  # the journal may be why the station has stopped
                    station.shadow.close_tally()
        if options.monitor and (draws := journal.draws(journal.last_game())):  # or the flashboard would miss the last
            shown_s = (datetime.now(UTC) - datetime.fromisoformat(draws[-1].time)).total_seconds()
            time.sleep(min(max(LAST_CALL_S - shown_s, 0), LAST_CALL_S))


def run_until_done(station: Caller, news: News, balls: int | None, tick: Callable[[], None] = lambda: None) -> None:
    def go_on() -> bool:
        news.catch_up()
        tick()
        return balls is None or news.draws < balls

    station.run(go_on)


def examine(config: Config, confirm: Callable[[Question, str], bool]) -> Iterator[Check]:
    """Run the doctor on the real station. `confirm` puts a question to the installer, after the reason for it."""
    with own_journal(config.journal, simulated=False, linked=bool(config.link)) as journal:
        if config.board:
            yield from Doctor(config, Carousel(config, lambda: open_capture(config.camera)), journal, confirm).examine()
        else:
            yield from CameraDoctor(config, hall_camera(config.camera, patient=False), journal).examine()


def run_station(config: Config, options: RunOptions | None = None) -> None:
    """Run a real station until it has called `options.balls` balls, its video file ends, or `KeyboardInterrupt`.

    Example:
        >>> run_station(load_config("station.toml"), RunOptions(listener=print))
    """
    options = options or RunOptions()

    def build(journal: Journal, shadow: Reader | None) -> Caller:
        if config.board:
            return Station(config, Carousel(config, lambda: open_capture(config.camera)), journal, shadow)
        return CameraStation(config, hall_camera(config.camera, patient=True), journal, shadow)

    with assemble(config, build, options, simulated=False) as (station, news):
        with suppress(KeyboardInterrupt):
            run_until_done(station, news, options.balls)
        news.catch_up()
