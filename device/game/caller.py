"""What every station does, however it sees the balls: it keeps the journal, obeys requests, and serves the link."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress

from numbra.device.config import Config
from numbra.device.game.commands import OperatorCommands
from numbra.device.game.shadow import Shadow
from numbra.device.game.vitals import Vitals
from numbra.device.journal.journal import Journal
from numbra.device.journal.mark import Mark
from numbra.device.journal.pictures import Pictures
from numbra.device.journal.records import SERVER
from numbra.device.journal.requests import Request
from numbra.device.link.choice import Link, open_link
from numbra.device.models.in_use import first_reader, next_reader
from numbra.device.models.kept import for_numbers
from numbra.errors import StationError
from numbra.frontend.arrays import Picture
from numbra.reader import Reader

IDLE_S, BUSY_LINK_S = 0.02, 0.002
CHECKING = "checking a claim"


class Caller(ABC):
    """`state` says in a few words what it is doing. It may name a ball that has not been called.

    `reader` is for the numbers of the last game. Those are the `usual_numbers`, unless the game chose its own.
    """

    usual_looks = 1  # that a ball needs when nothing is wrong with it

    def __init__(self, config: Config, journal: Journal, shadow: Reader | None) -> None:
        self._config, self.journal = config, journal
        self._mark = Mark(journal)
        self._mark.check()
        self.reader = first_reader(journal, config.reading)
        self.usual_numbers = self.reader.numbers
        self._follow_numbers()
        self.shadow = Shadow(shadow, journal) if shadow else None
        self.vitals = Vitals()
        if game := journal.game():
            journal.note("restart", f"the station was started during game {game.game}")
        self._pictures = Pictures(journal.db, config.evidence_mb)
        self._commands = OperatorCommands(journal, self.usual_numbers)
        self._link = open_link(config.link, journal, self._obey) if config.link else None
        self._start = config.game.start or ("never" if config.link and config.link.takes_commands else "first")
        self._said_waiting = False
        self.state = "starting"

    @property
    def link_trouble(self) -> str | None:
        return self._link.trouble if self._link and self._link.is_down else None

    @property
    def camera_trouble(self) -> str | None:
        """Why balls may be drawn that the station does not see."""
        return None

    @property
    def live_view(self) -> Picture | None:
        return None

    def run(self, go_on: Callable[[], bool]) -> None:
        """Work while `go_on` says so, and leave the hardware at rest, whatever ends the work."""
        try:
            self.journal.requests.refuse_waiting("the station restarted; ask again")
            self._pictures.take_stock()
            while go_on() and self._work():
                self._pictures.label_new_draws()
        except StationError as error:
            self._rest()
            self.state = f"stopped: {error}"
            self._report_stop(error)
            if not self.journal.db.is_in_place:
                raise StationError(f"{error}; all that it held is saved as {self.journal.db.rescue()}") from error
            raise
        finally:
            self._rest()
            with suppress(StationError):
                self._mark.update()
                if self._link:
                    self._flush(self._link)
            if self._link:
                self._link.close()

    @abstractmethod
    def _work(self) -> bool:
        """Take one short step, and return whether there can be another."""

    @abstractmethod
    def _rest(self) -> None: ...

    @abstractmethod
    def _take_up_reader(self) -> None:
        """Read with a `reader` that has changed."""

    def _follow_numbers(self) -> bool:
        """Have the reader expect the numbers of the last game, and return whether those are new to it."""
        numbers = self.journal.numbers_of(self.journal.last_game()) or self.usual_numbers
        if numbers == self.reader.numbers:
            return False
        self.reader = for_numbers(self.reader, numbers)
        return True

    def _change_model_if_due(self) -> None:
        if not (reader := next_reader(self.journal)):
            return
        if self.shadow:
            self.shadow.close_tally()  # it was against the old model
        self.reader = reader
        self._follow_numbers()
        self._take_up_reader()

    def _start_if_wanted(self) -> bool:
        journal = self.journal
        if self._start == "always" or (self._start == "first" and not journal.last_game()) or journal.start_wanted:
            self._said_waiting = False
            self._change_model_if_due()  # the server may have ended one game and asked for the next in one step
            journal.start_game()
            if self._follow_numbers():
                self._take_up_reader()
            return True
        if not self._said_waiting:
            commanded = bool(self._config.link and self._config.link.takes_commands)
            ways = "the server's START, or " * commanded + "`numbra station game start`"
            journal.note("waiting", f"for {ways}")
        self._said_waiting = True
        return False

    def _attend(self) -> list[Request]:
        """Serve the link and the waiting requests, and return those that were carried out."""
        self.vitals.beat()
        self.journal.db.check_in_place()
        done = self.journal.requests.serve(self._commands.carry_out)
        if any(request.action in ("correct", "undo", "number") for request in done):  # an answer may be a correction
            self._pictures.rewrite_labels()
        self._change_model_if_due()
        self._mark.update()
        if self._link:
            self._link.pump()
        return done

    def _obey(self, command: str, game: int | None) -> None:
        playing = self.journal.game()
        if game is None and playing and command != "start":
            game = playing.game
        self._commands.carry_out(Request.model_validate({"action": command, "game": game}), SERVER)

    def _report_stop(self, error: StationError) -> None:
        try:
            self.journal.report_fault("STOPPED", error)
        except StationError:  # the journal itself is the trouble
            if self._link:
                self._link.send_once("FAULT", "STOPPED", error)

    def _flush(self, link: Link) -> None:
        """Give the last messages a moment to get through. The rest wait in the journal."""
        until = time.monotonic() + 1
        while link.is_up and not link.is_clear and time.monotonic() < until:
            link.pump()
            time.sleep(BUSY_LINK_S)

    def _wait(self, state: str, seconds: float = IDLE_S) -> None:
        self.state = state
        time.sleep(seconds)
