"""The cycle: read the ball in the reading pocket, dwell, turn, and announce that ball at the broadcast pocket.

All that matters is in the journal, so the same steps serve a fresh start, a restart and the recovery from a fault.
"""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from numbra.device.config import Config
from numbra.device.game.commands import OperatorCommands
from numbra.device.game.inspector import Finding, Inspector
from numbra.device.game.position import index, settle
from numbra.device.hardware.carousel import Carousel
from numbra.device.journal.journal import Journal
from numbra.device.journal.pictures import Pictures
from numbra.device.journal.records import OPERATOR, SERVER, STATION, Game, HoldCode, Pocket, State
from numbra.device.journal.requests import POSITION_ANSWERS, Request
from numbra.device.link.serial_link import Link
from numbra.errors import HardwareError, StationError
from numbra.reader import Reader

CLEAR_POCKETS = 3  # empty in a row with the gate shut: then none of the four holds a ball
MAX_DRAIN = 12  # stops
EMPTIES_AFTER_VOIDS = 8  # a voided ball may have been a spare or gone back in, so make sure that the blower is empty
IDLE_S, BUSY_LINK_S = 0.02, 0.002
NEVER_EMPTY = (
    "the pockets never show empty: the gate does not shut, or the camera takes a pocket for a ball "
    "(`numbra station doctor` records how the empty pockets look)"
)


class Station:
    """`state` says in a few words what it is doing. It may name a ball that has not been called."""

    def __init__(self, config: Config, carousel: Carousel, journal: Journal, shadow: Reader | None = None) -> None:
        self._config, self._carousel, self.journal = config, carousel, journal
        self._pictures = Pictures(journal.db, config.evidence_mb)
        self.inspector = Inspector(carousel, journal, self._pictures, config.reading, shadow)
        self._commands = OperatorCommands(journal, self.inspector.reader.numbers)
        self._link = Link(config.link, journal, self._obey) if config.link else None
        self._start = config.game.start or ("never" if config.link else "first")
        self._settled, self._faults, self._dwell_until = False, 0, -math.inf
        self._gate_shut_at: int | None = None
        self._gate_opened_at = journal.position().stop
        self._said_waiting = False
        self.state = "starting"

    @property
    def link_trouble(self) -> str | None:
        return self._link.trouble if self._link and self._link.is_down else None

    def run(self, go_on: Callable[[], bool]) -> None:
        """Work while `go_on` says so, and leave the motors stopped and the lamps off, whatever ends the work."""
        self._settled, self._faults = False, 0
        try:
            self.journal.requests.refuse_waiting("the station restarted; ask again")
            self._pictures.take_stock()
            while go_on():
                try:
                    self._step()
                except HardwareError as fault:
                    self._recover(fault)
                self._pictures.label_new_draws()
        except StationError as error:
            self._carousel.stop()
            self.state = f"stopped: {error}"
            self._report_stop(error)
            if not self.journal.db.is_in_place:
                raise StationError(f"{error}; all that it held is saved as {self.journal.db.rescue()}") from error
            raise
        finally:
            self._carousel.stop()
            if self._link:
                with suppress(StationError):
                    self._flush(self._link)
                self._link.close()

    def _step(self) -> None:
        self._attend()
        journal, game, position = self.journal, self.journal.game(), self.journal.position()
        if hold := journal.holds.current():
            return self._wait(f"held: {hold.reason}")
        if not self._settled:
            return self._settle()
        if position.most < 0:
            journal.note("position", "the carousel slipped back; a ball may have left the entry pocket uncalled")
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
        journal, recognizer = self.journal, self.inspector.reader.recognizer
        finding = self.inspector.inspect(stop, in_game=bool(game))
        self._confirm_stop()  # between two stops, the camera sees no ball
        state, number = State.EMPTY if finding.empty else State.READ if game else State.VOID, finding.number
        hold = self._cause_to_hold(stop, game, finding)
        self._pictures.finish_pocket(bool(hold))
        with journal.db.transaction():
            if hold:
                journal.open_hold(stop, *hold)
                state, number = State.HELD, None
            source = None if number is None else f"model:{recognizer.name}"
            in_game = game.game if game else None
            journal.record_pocket(Pocket(stop, in_game, state, number, finding.confidence, source, recognizer.sha256))

    def _cause_to_hold(self, stop: int, game: Game | None, finding: Finding) -> tuple[HoldCode, str] | None:
        if finding.empty:
            return None
        if not game:
            endless = self._gate_shut_at is not None and stop - self._gate_shut_at >= MAX_DRAIN
            return (HoldCode.UNREADABLE, NEVER_EMPTY) if endless else None
        if finding.number is None:
            return HoldCode.UNREADABLE, finding.reason
        if finding.number in self.journal.taken_numbers(game.game):
            return HoldCode.DUPLICATE, f"the ball reads {finding.number}, which is already drawn"
        return None

    def _play(self, stop: int, game: Game) -> None:
        self._gate_shut_at = None
        if game.paused:
            return self._wait("paused")
        if self._link and not self._link.is_up:
            return self._wait("paused: the link is down")
        if self._link and not self._link.is_clear:
            return self._wait("telling the server", BUSY_LINK_S)
        if time.monotonic() < self._dwell_until:
            return self._wait("showing the ball")
        if self._has_run_out(game):
            return self.journal.end_game(game.game, STATION)
        self._turn("turning")
        shown = self.journal.pocket(stop)
        if shown and shown.state is State.ANNOUNCED:
            self._dwell_until = time.monotonic() + self._config.game.dwell_s
        return None

    def _has_run_out(self, game: Game) -> bool:
        journal = self.journal
        if not (empties := journal.empties_since(self._gate_opened_at)):
            return False
        uncalled = len(self.inspector.reader.numbers - journal.taken_numbers(game.game))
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
        unasked = self._start == "always" or (self._start == "first" and not journal.last_game())
        if not (unasked or journal.start_wanted):
            if not self._said_waiting:
                ways = "the server's START, or " * bool(self._link) + "`numbra station game start`"
                journal.note("waiting", f"for {ways}")
            self._said_waiting = True
            return self._wait("waiting for a game")
        self._gate_opened_at, self._said_waiting = stop, False
        return journal.start_game()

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

    def _report_stop(self, error: StationError) -> None:
        try:
            self.journal.report_fault("STOPPED", error)
        except StationError:  # the journal itself is the trouble
            if self._link:
                self._link.send_once("FAULT", "STOPPED", error)

    def _attend(self) -> None:
        self.journal.db.check_in_place()
        held = self.journal.holds.current()
        for request in self.journal.requests.serve(self._commands.carry_out):
            if request.action in POSITION_ANSWERS and held and request.hold == held.id:
                self._settled = True
            elif request.action == "correct":
                self._pictures.rewrite_labels()
        if self._link:
            self._link.pump()

    def _obey(self, command: str, game: int | None) -> None:
        playing = self.journal.game()
        if game is None and playing and command != "start":
            game = playing.game
        self._commands.carry_out(Request.model_validate({"action": command, "game": game}), SERVER)

    def _flush(self, link: Link) -> None:
        """Give the last messages a moment to get through. The rest wait in the journal."""
        until = time.monotonic() + 1
        while link.is_up and not link.is_clear and time.monotonic() < until:
            link.pump()
            time.sleep(BUSY_LINK_S)

    def _wait(self, state: str, seconds: float = IDLE_S) -> None:
        self.state = state
        time.sleep(seconds)
