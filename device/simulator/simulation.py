"""Join a real station or doctor to a simulated rig, and count the calls against the rig's truth."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

from numbra.datasets.fonts.catalogue import Fonts, find_fonts
from numbra.device.config import BoardSettings, Config, GameSettings, Overrides, ReadingSettings, Recovery
from numbra.device.game.position import DROPPED
from numbra.device.game.restarts import run_with_restarts
from numbra.device.game.station import Station
from numbra.device.hardware.carousel import Carousel
from numbra.device.hardware.checks import Check
from numbra.device.hardware.doctor import Doctor
from numbra.device.journal.journal import Journal, own_journal
from numbra.device.journal.records import Phase, State
from numbra.device.running import RunOptions, assemble, run_until_done
from numbra.device.simulator.remote import RemoteRig
from numbra.device.simulator.rig import Rig
from numbra.device.simulator.settings import RigSettings
from numbra.device.simulator.stand_in import StandIn, answer_doctor, answer_hold, end_open_game
from numbra.device.simulator.tally import Summary, count_errors
from numbra.errors import StationError
from numbra.frontend.arrays import Picture
from numbra.reader import Reader

DWELL_S = 3.0
RUN_OUT = 8  # empty pockets in a row


def simulated_config(rig: Rig | RemoteRig, journal: Path, settings: RigSettings) -> Config:
    dwell_s = min(DWELL_S / settings.speed, 3600) if settings.speed else 0
    return Config(
        journal=journal,
        evidence_mb=50,
        board=BoardSettings(port=str(rig.port), timeout_s=1),
        reading=ReadingSettings(numbers=settings.numbers),
        game=GameSettings(dwell_s=dwell_s, start="first", end_after_empty=RUN_OUT),
        recovery=Recovery(tries=6, wait_s=0.1),
    )


class RigCapture:
    """The rig's camera as OpenCV would offer it."""

    def __init__(self, rig: Rig | RemoteRig) -> None:
        self._rig = rig

    def grab(self) -> bool:
        self._rig.grab()
        return True

    def read(self) -> tuple[bool, Picture]:
        return True, self._rig.read()

    def release(self) -> None:
        self._rig.release()


class Simulation:
    """Call `tick` between the station's steps. With `operator`, it answers holds by looking at the carousel."""

    def __init__(self, rig: Rig | RemoteRig, journal: Journal, operator: bool) -> None:
        self._rig, self._journal, self._has_operator = rig, journal, operator
        self._stand_in = StandIn(journal, partial(answer_hold, rig, journal) if operator else None)
        self._earlier_draws = self._earlier_holds = 0
        if isinstance(rig, Rig):
            end_open_game(journal)
            self._earlier_draws, self._earlier_holds = len(journal.draws()), journal.holds.count_stops()

    def tick(self) -> None:
        if self._rig.disk_fills():
            self._journal.db.simulate_full_disk(True)
        self._stand_in.tick()
        for notice in self._journal.notices.current() if self._has_operator else ():
            if notice.text == DROPPED and self._journal.position().phase is Phase.STOPPED:
                self._rig.put_back()
                self._journal.notices.dismiss(notice.id)

    def summary(self) -> Summary:
        journal, shown = self._journal, self._rig.shown()
        calls = [(draw.game, draw.number) for draw in journal.draws()[self._earlier_draws :]]
        last = journal.pocket(journal.position().stop)
        if len(shown) > len(calls) and last and last.state is State.READ and shown[-1] == last.number:
            shown.pop()  # stopped just as it arrived; a restart announces it
        held = journal.holds.count_stops() - self._earlier_holds
        no_ball = journal.holds.count_answers("empty")
        dropped, on_floor = self._rig.dropped()
        errors = count_errors(shown, calls)
        errors["lost"] += on_floor
        return Summary(len(calls), held, **errors, faults=self._rig.injected(), no_ball=no_ball, dropped=dropped)


def simulate(
    options: RunOptions,
    settings: RigSettings | None = None,
    overrides: Overrides | None = None,
    *,
    fonts: Fonts | None = None,
    remote: Path | None = None,
    operator: bool = True,
) -> Summary:
    """Run a station on a simulated rig until it has called `options.balls` balls, or until `KeyboardInterrupt`.

    The balls are printed in `fonts`: by default, those at hand that the model was not trained on. With `remote`, the
    rig is the one that `run_rig` runs in that folder.

    Example:
        >>> simulate(RunOptions(balls=10), RigSettings(faults=("jam",))).wrong
        0
    """
    settings, overrides = settings or RigSettings(), overrides or Overrides()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="numbra-")))
        rig: Rig | RemoteRig
        if remote:
            rig = RemoteRig(remote)
        else:
            rig = stack.enter_context(closing(Rig(scratch, settings, fonts or find_fonts().split()[1])))
        config = overrides.apply(simulated_config(rig, scratch / "station.db", settings))

        def build(journal: Journal, shadow: Reader | None) -> Station:
            return Station(config, Carousel(config, lambda: RigCapture(rig)), journal, shadow)

        station, news = stack.enter_context(assemble(config, build, options, simulated=True))
        options.say("simulation", f"the journal is {config.journal}{'' if overrides.journal else ', and is temporary'}")
        simulation = Simulation(rig, station.journal, operator)

        def before_restart(error: StationError) -> None:
            if not station.journal.db.is_in_place:
                raise error
            station.journal.db.simulate_full_disk(False)
            options.say("simulation", f"starting again after a safe stop: {error}")

        with suppress(KeyboardInterrupt):
            run_with_restarts(
                lambda: run_until_done(station, news, options.balls, simulation.tick),
                lambda: news.draws,
                before_restart,
            )
        news.catch_up()
        return simulation.summary()


def examine_simulated(fonts: Fonts, journal: Path | None = None) -> Iterator[Check]:
    """Run the doctor on a sound simulated rig."""
    settings = RigSettings(wear=0)
    with tempfile.TemporaryDirectory(prefix="numbra-") as scratch, closing(Rig(Path(scratch), settings, fonts)) as rig:
        rig.mechanics.place(rig.new_set()[0])
        config = simulated_config(rig, journal or Path(scratch) / "station.db", settings)
        with own_journal(config.journal, simulated=True, linked=False) as opened:
            carousel = Carousel(config, lambda: RigCapture(rig))
            yield from Doctor(config, carousel, opened, lambda question, _: answer_doctor(rig, question)).examine()
