"""The cycle: read the ball in the reading pocket, dwell, turn, and announce that ball at the broadcast pocket.

All that matters is in the journal, so the same steps serve a fresh start, a restart and the recovery from a fault.
"""

import math
import time

from numbra.device.config import Config
from numbra.device.game.arrivals import already_drawn
from numbra.device.game.caller import BUSY_LINK_S, CHECKING, Caller
from numbra.device.game.inspector import Finding, Inspector
from numbra.device.game.position import index, settle, warn_of_dropped_ball
from numbra.device.hardware.carousel import Carousel
from numbra.device.journal.journal import Journal
from numbra.device.journal.records import OPERATOR, STATION, Game, HoldCode, Pocket, State
from numbra.device.journal.requests import POSITION_ANSWERS, Request
from numbra.device.models.in_use import read_by
from numbra.errors import HardwareError, StationError
from numbra.numbers import spell_numbers
from numbra.reader import Reader

CLEAR_POCKETS = 3  # empty in a row with the gate shut: then none of the four holds a ball
MAX_DRAIN = 12  # stops
EMPTIES_AFTER_VOIDS = 8  # a voided ball may have been a spare or gone back in, so make sure that the blower is empty
NEVER_EMPTY = (
    "the pockets never show empty: the gate does not shut, or the camera takes a pocket for a ball "
    "(`numbra station doctor` records how the empty pockets look)"
)


class Station(Caller):
    """A station with a carousel."""

    def __init__(self, config: Config, carousel: Carousel, journal: Journal, shadow: Reader | None = None) -> None:
        super().__init__(config, journal, shadow)
        self._carousel = carousel
        self._take_up_reader()
        self.usual_looks = config.reading.agreeing_looks
        self._settled, self._faults, self._dwell_until = False, 0, -math.inf
        self._gate_shut_at: int | None = None
        self._gate_opened_at = journal.position().stop

    def _take_up_reader(self) -> None:
        settings = self._config.reading
        self.inspector = Inspector(
            self._carousel, self.journal, self._pictures, settings, self.reader, self.shadow, self.vitals
        )

    def _work(self) -> bool:
        try:
            self._step()
        except HardwareError as fault:
            self._recover(fault)
        return True

    def _rest(self) -> None:
        """Stop the motors and the lamps. A later run starts from nothing but the journal."""
        self._carousel.stop()
        self._settled, self._faults = False, 0

    def _step(self) -> None:
        self._attend()
        journal, game, position = self.journal, self.journal.game(), self.journal.position()
        if hold := journal.holds.current():
            return self._wait(f"held: {hold.reason}")
        if not self._settled:
            return self._settle()
        if position.most < 0:
            journal.note("position", "the carousel slipped back")
            warn_of_dropped_ball(journal)
            self._turn("turning on to its last stop")
            self._settled = False
            return None
        self._carousel.set_gate(bool(game))
        if not journal.pocket(position.stop):
            return self._read(position.stop, game)
        return self._play(position.stop, game) if game else self._between_games(position.stop)

    def _settle(self) -> None:
        self.state = "finding the position"
        settle(self._carousel, self.journal, self.inspector)
        held = bool(self.journal.holds.current())
        self._pictures.finish_pocket(held)
        self._settled, self._gate_shut_at = not held, None
        self._dwell_until = time.monotonic() + self._config.game.dwell_s

    def _read(self, stop: int, game: Game | None) -> None:
        self.state = "reading" if game else "draining"
        journal = self.journal
        finding = self.inspector.inspect(stop, in_game=bool(game))
        self._confirm_stop()  # between two stops, the camera sees no ball
        state, number = State.EMPTY if finding.empty else State.READ if game else State.VOID, finding.number
        hold = self._cause_to_hold(stop, game, finding)
        self._pictures.finish_pocket(bool(hold))
        with journal.db.transaction():
            if hold:
                journal.open_hold(stop, *hold)
                state, number = State.HELD, None
            in_game = game.game if game else None
            journal.record_pocket(read_by(self.reader, Pocket(stop, in_game, state, number, finding.confidence)))

    def _cause_to_hold(self, stop: int, game: Game | None, finding: Finding) -> tuple[HoldCode, str] | None:
        if finding.empty:
            return None
        if not game:
            endless = self._gate_shut_at is not None and stop - self._gate_shut_at >= MAX_DRAIN
            return (HoldCode.UNREADABLE, NEVER_EMPTY) if endless else None
        if finding.number is None:
            return HoldCode.UNREADABLE, finding.reason
        if finding.number in self.journal.taken_numbers(game.game):
            return HoldCode.DUPLICATE, already_drawn(finding.number)
        return None

    def _play(self, stop: int, game: Game) -> None:
        self._gate_shut_at = None
        if game.paused:
            return self._wait(CHECKING if game.checking else "paused")
        if self._link and not self._link.is_up:
            return self._wait("paused: the link is down")
        if self._link and not self._link.is_clear:
            return self._wait("telling the server", BUSY_LINK_S)
        if time.monotonic() < self._dwell_until:
            return self._wait("showing the ball")
        if self._has_run_out(game):
            return self._wait("no ball is left; waiting for a claim") if game.stage else self._end(game)
        self._turn("turning")
        shown = self.journal.pocket(stop)
        if shown and shown.state is State.ANNOUNCED:
            self._dwell_until = time.monotonic() + self._config.game.dwell_s
        return None

    def _end(self, game: Game) -> None:
        journal = self.journal
        missing = self.reader.numbers - journal.taken_numbers(game.game)
        with journal.db.transaction():
            journal.end_game(game.game, STATION)
            if missing:
                journal.notify(
                    f"The blower ran out with {len(missing)} of game {game.game}'s numbers not called: "
                    f"{spell_numbers(missing)}. Find those balls before the next game."
                )

    def _has_run_out(self, game: Game) -> bool:
        journal = self.journal
        if not (empties := journal.empties_since(self._gate_opened_at)):
            return False
        uncalled = len(self.reader.numbers - journal.taken_numbers(game.game))
        all_voided = uncalled <= journal.count_voids(game.game) and empties >= EMPTIES_AFTER_VOIDS
        return not uncalled or all_voided or 0 < self._config.game.end_after_empty <= empties

    def _between_games(self, stop: int) -> None:
        """Drain the carousel, then start a game if one is wanted."""
        journal = self.journal
        self._gate_shut_at = stop if self._gate_shut_at is None else self._gate_shut_at
        pocket = journal.pocket(stop)
        declared_clear = pocket and (pocket.game, pocket.state, pocket.source) == (None, State.EMPTY, OPERATOR)
        if not declared_clear and journal.empties_since(self._gate_shut_at) < CLEAR_POCKETS:
            return self._turn("draining")
        if not self._start_if_wanted():
            return self._wait("waiting for a game")
        self._gate_opened_at = stop
        return None

    def _turn(self, state: str) -> None:
        self.state = state
        self._confirm_stop()
        index(self._carousel, self.journal)
        self._faults = 0

    def _confirm_stop(self) -> None:
        if not self._carousel.at_stop():
            raise HardwareError("the carousel is off its stop, though no move was sent")

    def _recover(self, fault: HardwareError) -> None:
        """Stop everything, wait, and have the next step start from nothing but the journal."""
        self._carousel.stop()
        self._settled, self._faults = False, self._faults + 1
        self.journal.report_fault("RETRYING", fault)
        if self._faults > self._config.recovery.tries:
            raise StationError(f"{fault} (it did not clear in {self._faults} tries)")
        until = time.monotonic() + self._config.recovery.wait_s
        while time.monotonic() < until:
            self._attend()
            self._wait(f"fault: {fault}")

    def _attend(self) -> list[Request]:
        held, done = self.journal.holds.current(), super()._attend()
        self._settled |= any(each.action in POSITION_ANSWERS and bool(held and each.hold == held.id) for each in done)
        return done
