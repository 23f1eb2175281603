"""The cycle: read the ball in the reading pocket, dwell, turn, and announce that ball at the broadcast pocket.

All that matters is in the journal, so the same steps serve a fresh start, a restart and the recovery from a fault.
"""

import math
import time
from collections.abc import Callable
from contextlib import suppress

from numbra.device.config import Config
from numbra.device.game.commands import Desk
from numbra.device.game.inspector import Inspector
from numbra.device.game.position import index, settle
from numbra.device.hardware.carousel import Machine
from numbra.device.journal.journal import Journal
from numbra.device.journal.pictures import Evidence
from numbra.device.journal.records import Game, HoldCode, Pocket, State
from numbra.device.journal.requests import Request
from numbra.device.link.serial_link import Link
from numbra.errors import HardwareError, StationError
from numbra.reader import Reader

CLEAR_POCKETS = 3  # empty in a row with the gate shut: then none of the four holds a ball
MAX_DRAIN = 12  # stops
IDLE_S, BUSY_LINK_S = 0.02, 0.002


class Station:
    """`state` says in a few words what it is doing."""

    def __init__(self, config: Config, machine: Machine, journal: Journal, shadow: Reader | None = None) -> None:
        self._config, self._machine, self.journal = config, machine, journal
        self._evidence = Evidence(journal.db, config.evidence_mb)
        self.inspector = Inspector(machine, journal, self._evidence, config.reading, shadow)
        self._desk = Desk(journal, self.inspector.reader.numbers)
        self._link = Link(config.link, journal, self._obey) if config.link else None
        self._start = config.game.start or ("never" if config.link else "first")
        self._settled, self._faults, self._dwell_until = False, 0, -math.inf
        self._gate_shut_at: int | None = None
        self._gate_opened_at = journal.position()[0]
        self.state = "starting"

    def run(self, go_on: Callable[[], bool]) -> None:
        """Work while `go_on` says so, and leave the motors stopped and the lamps off, whatever ends the work."""
        self.journal.db.run("UPDATE requests SET answer = 'the station restarted; ask again' WHERE answer IS NULL")
        self._evidence.tidy()
        self._settled, self._faults = False, 0
        try:
            while go_on():
                try:
                    self._step()
                except HardwareError as fault:
                    self._recover(fault)
        except StationError as error:
            self.state = f"stopped: {error}"
            self._report_stop(error)
            raise
        finally:
            self._machine.stop()
            if self._link:
                with suppress(StationError):
                    self._flush(self._link)
                self._link.close()

    def _step(self) -> None:
        self._attend()
        journal, game = self.journal, self.journal.game()
        if hold := journal.hold():
            return self._wait(f"held: {hold.reason}")
        if not self._settled:
            self.state = "finding the position"
            settle(self._machine, journal, self.inspector)
            self._settled = not journal.hold()
            self._dwell_until = time.monotonic() + self._config.game.dwell_s
            return None
        stop, _ = journal.position()
        self._machine.set_gate(bool(game))
        if not journal.pocket(stop):
            return self._read(stop, game)
        return self._play(stop, game) if game else self._between_games(stop)

    def _read(self, stop: int, game: Game | None) -> None:
        self.state = "reading" if game else "draining"
        journal, recognizer = self.journal, self.inspector.reader.recognizer
        finding = self.inspector.inspect(stop, in_game=bool(game))
        self._confirm_stop()  # between two stops, the camera sees no ball
        state, number = State.EMPTY if finding.empty else State.READ if game else State.VOID, finding.number
        with journal.db.transaction():
            if game and state is State.READ and (number is None or number in journal.taken_numbers(game.game)):
                code = HoldCode.UNREADABLE if number is None else HoldCode.DUPLICATE
                journal.open_hold(stop, code, finding.reason or f"the ball reads {number}, which is already drawn")
                state, number = State.HELD, None
            source = None if number is None else f"model:{recognizer.name}"
            in_game = game.game if game else None
            journal.record_pocket(Pocket(stop, in_game, state, number, finding.confidence, source, recognizer.sha256))
        if not finding.empty:
            self._evidence.tidy()

    def _play(self, stop: int, game: Game) -> None:
        self._gate_shut_at = None
        journal, limit = self.journal, self._config.game.end_after_empty
        if game.paused:
            return self._wait("paused")
        if self._link and not self._link.is_clear:
            return (
                self._wait("telling the server", BUSY_LINK_S)
                if self._link.is_up
                else self._wait("paused: the link is down")
            )
        if time.monotonic() < self._dwell_until:
            return self._wait("showing the ball")
        empties = journal.empties_since(self._gate_opened_at)
        if empties and (0 < limit <= empties or journal.taken_numbers(game.game) >= self.inspector.reader.numbers):
            return journal.end_game(game.game)
        self._turn("turning")
        shown = journal.pocket(stop)
        self._dwell_until = time.monotonic() + self._config.game.dwell_s * bool(
            shown and shown.state is State.ANNOUNCED
        )
        return None

    def _between_games(self, stop: int) -> None:
        """Drain the carousel, then start a game if one is wanted."""
        journal = self.journal
        self._gate_shut_at = stop if self._gate_shut_at is None else self._gate_shut_at
        if journal.empties_since(self._gate_shut_at) < CLEAR_POCKETS:
            if stop - self._gate_shut_at >= MAX_DRAIN:
                raise StationError(
                    "the pockets never show empty: the gate does not shut, or the camera takes a pocket for a ball"
                )
            return self._turn("draining")
        unasked = self._start == "always" or (self._start == "first" and not journal.last_game())
        if not (unasked or journal.start_wanted):
            return self._wait("waiting for a game")
        self._gate_opened_at = stop
        return journal.start_game()

    def _turn(self, state: str) -> None:
        self.state = state
        self._confirm_stop()
        index(self._machine, self.journal)
        self._faults = 0

    def _confirm_stop(self) -> None:
        if not self._machine.at_stop():
            raise HardwareError("the carousel is off its stop, though no move was sent")

    def _recover(self, fault: HardwareError) -> None:
        """Stop everything, wait, and have the next step start from nothing but the journal."""
        self._machine.stop()
        self._settled, self._faults = False, self._faults + 1
        self.journal.tell("FAULT", "RETRYING", fault)
        if self._faults > self._config.recovery.tries:
            raise StationError(f"{fault} (it did not clear in {self._faults} tries)")
        until = time.monotonic() + self._config.recovery.wait_s
        while time.monotonic() < until:
            self._attend()
            self._wait(f"fault: {fault}")

    def _report_stop(self, error: StationError) -> None:
        try:
            self.journal.tell("FAULT", "STOPPED", error)
        except StationError:  # the journal itself is the trouble
            if self._link:
                self._link.send_once("FAULT", "STOPPED", error)

    def _attend(self) -> None:
        position_held = (hold := self.journal.hold()) and hold.code is HoldCode.POSITION
        for request in self._desk.serve():
            self._settled |= bool(position_held) and request.action in ("number", "void")
            self._evidence.tidy()
        if self._link:
            self._link.pump()

    def _obey(self, command: str) -> None:
        self._desk.carry_out(Request.model_validate({"action": command}), "server")

    def _flush(self, link: Link) -> None:
        """Give the last messages a moment to get through. The rest wait in the journal."""
        until = time.monotonic() + 1
        while link.is_up and not link.is_clear and time.monotonic() < until:
            link.pump()
            time.sleep(BUSY_LINK_S)

    def _wait(self, state: str, seconds: float = IDLE_S) -> None:
        self.state = state
        time.sleep(seconds)
