"""Call a game from a camera alone. Each ball that is shown takes the next stop, and stops are called in order.

The hall draws whether or not the station is ready. So balls are read during a hold, a pause or a break in the link too,
and wait their turn in the journal.
"""

from collections.abc import Generator, Iterable
from dataclasses import replace
from typing import Protocol

from numbra.ball.pipeline import BallTrace
from numbra.ball.watching import BallWatcher, Sighting, cut_out
from numbra.device.config import Config
from numbra.device.game.caller import Caller
from numbra.device.game.shadow import compare_with_shadow
from numbra.device.journal.journal import Journal
from numbra.device.journal.records import OPERATOR, STATION, Game, HoldCode, Pocket, State
from numbra.device.journal.requests import Request
from numbra.errors import RefusedError
from numbra.frontend.arrays import Picture
from numbra.frontend.video import Frame
from numbra.reader import Reader
from numbra.results import Code

PATIENCE_S = 3.0  # an unread ball is held after this long, though the camera goes on trying


class Camera(Protocol):
    """A `Video`, or the simulator's stand-in for one."""

    @property
    def trouble(self) -> str | None: ...

    def __iter__(self) -> Generator[Frame | None, None, None]: ...


class CameraStation(Caller):
    def __init__(self, config: Config, camera: Camera, journal: Journal, shadow: Reader | None = None) -> None:
        super().__init__(config, journal)
        self._camera, self._frames, self._shadow = camera, camera.__iter__(), shadow
        self._watcher = BallWatcher(self.reader.method)
        self._frame: Frame | None = None
        self._last: Sighting | None = None
        self._stop_of: tuple[int, int] | None = None  # the last ball that has a stop, and that stop
        self._early: Sighting | None = None  # read while there was no game
        self._reported_trouble, self._ended = False, False

    @property
    def camera_trouble(self) -> str | None:
        return self._camera.trouble

    @property
    def live_view(self) -> Picture | None:
        return self._frame.pixels if self._frame else None

    @property
    def last_ball(self) -> BallTrace | None:
        return self._last.trace if self._last else None

    def _rest(self) -> None:
        self._frames.close()

    def _work(self) -> bool:
        self._attend()
        if not self.journal.game() and self._start_if_wanted() and (early := self._early):
            self._early = None
            if early.ball == self._watcher.present:  # it may be left over from the last game, or a check of the set
                self._record(early, f"ball {early.reading.number} was in the holder before the game started")
        game = self.journal.game()
        for sighting in self._look():
            self._last = sighting
            if game:
                self._take(sighting, game)
            else:
                self._early = sighting if sighting.reading.accepted else None
        if returned := self._watcher.pop_returned():
            self._take_returned(returned, game)
        unread = self._watcher.unread_for(PATIENCE_S)
        if game and unread and self._own_pocket(unread.ball) is None:
            self._last = unread
            self._record(unread, unread.reading.reason)
        self.state = self._advance(game) if game else "waiting for a game"
        if not self._ended:
            return True
        self._wait(self.state)
        return bool(game and self.journal.pocket(self.journal.position().stop))  # some balls still wait their turn

    def _look(self) -> Iterable[Sighting]:
        try:
            frame = next(self._frames)
        except StopIteration:  # a file
            self._ended = True
            return self._watcher.finish()
        if (trouble := self._camera.trouble) and not self._reported_trouble:
            self.journal.report_fault("RETRYING", trouble)
        elif self._reported_trouble and not trouble:
            self.journal.note("camera", "the picture is back; type any ball that was shown meanwhile")
        self._reported_trouble, self._frame = bool(trouble), None if trouble else frame or self._frame
        return self._watcher.see(frame) if frame else ()

    def _own_pocket(self, ball: int | None) -> Pocket | None:
        return self.journal.pocket(self._stop_of[1]) if self._stop_of and self._stop_of[0] == ball else None

    def _take(self, sighting: Sighting, game: Game) -> None:
        journal, number, own = self.journal, sighting.reading.number, self._own_pocket(sighting.ball)
        latest = journal.latest_pocket()
        if number is None:
            # A called ball that then read as another number may have been swapped unseen.
            if not own or (own.state is not State.HELD and sighting.reading.code is Code.DISAGREEMENT):
                self._record(sighting, sighting.reading.reason)
        elif own and own.state is State.HELD:  # it has been turned since
            taken = number in journal.taken_numbers(game.game)
            self._record(sighting, _already(number) if taken else None, own.stop)
        elif own and own.number != number:
            given = "voided" if own.number is None else f"called as {own.number}"
            self._record(sighting, f"the ball that was {given} now reads {number}, unless this is another ball")
        elif own or (latest and (latest.game, latest.number) == (game.game, number)):  # as after a restart
            self._stop_of = self._stop_of if own or not latest else (sighting.ball, latest.stop)
        elif latest and latest.number == number and sighting.ball == 1:
            self._record(sighting, f"ball {number} was the last of the game before, and may have stayed in the holder")
        else:
            self._record(sighting, _already(number) if number in journal.taken_numbers(game.game) else None)

    def _take_returned(self, sighting: Sighting, game: Game | None) -> None:
        """The last ball's number, shown again, is that ball. But a new game may have drawn it first."""
        number, latest = sighting.reading.number, self.journal.latest_pocket()
        if not game:
            self._early = sighting
        elif number not in self.journal.taken_numbers(game.game) and not (latest and latest.state is State.HELD):
            self._record(sighting, f"ball {number} was shown just before, and may only have been put back")

    def _record(self, sighting: Sighting, doubt: str | None, stop: int | None = None) -> None:
        """Journal a ball with its picture: as read, or with a `doubt` as held. It may take a held ball's `stop`."""
        journal, game, recognizer = self.journal, self.journal.game(), self.reader.recognizer
        assert game
        stop = journal.next_stop() if stop is None else stop
        picture, reading = cut_out(sighting.trace, replace(sighting.reading, reason=doubt))
        hold, source = journal.holds.current(), f"model:{recognizer.name}"
        if not hold:
            self._pictures.trim()
        with journal.db.transaction():  # a look must never outlive its pocket, or the next ball would inherit it
            look = journal.looks.record(stop, reading, sum(sighting.trace.watch.milliseconds.values()))
            self._pictures.save(look, [picture])
            if hold and hold.stop == stop:
                journal.close_hold(hold, f"the camera read {reading.number}")
            read = Pocket(stop, game.game, State.READ, reading.number, reading.confidence, source)
            pocket = Pocket(stop, game.game, State.HELD) if doubt else read
            journal.record_pocket(replace(pocket, model=recognizer.sha256))
        self._stop_of = sighting.ball, stop
        compare_with_shadow(journal, self.reader, self._shadow, look, [picture], reading)

    def _advance(self, game: Game) -> str:
        """Call the balls whose turn it is, and return the station's state."""
        journal = self.journal
        while not (hold := journal.holds.current()) and (head := journal.pocket(journal.position().stop)):
            if head.state is State.HELD:
                last = journal.looks.at(head.stop)[-1]
                drawn = last.number in journal.taken_numbers(game.game)
                journal.open_hold(head.stop, HoldCode.DUPLICATE if drawn else HoldCode.UNREADABLE, last.reason or "")
            elif game.paused and head.state is State.READ:
                break
            else:
                with journal.db.transaction():  # or a kill could leave a full game open
                    journal.arrive(head.stop + 1)
                    if head.state is State.READ and len(journal.draws(game.game)) >= len(self.reader.numbers):
                        journal.end_game(game.game, STATION)
                break  # one call at a time, so that a run stops at the count that was asked for
        if hold:
            return f"held: {hold.reason}"
        return "paused" if game.paused else f"fault: {self.camera_trouble}" if self.camera_trouble else "watching"

    def _carry_out(self, request: Request) -> None:
        if request.action == "look":
            raise RefusedError("the camera is still looking; turn the ball, or type its number")
        if request.action == "call":
            return self._call_typed(request)
        hold, game = self.journal.holds.current(), self.journal.game()
        if request.action == "number" and hold and game and request.hold == hold.id:
            following = self.journal.pocket(hold.stop + 1)
            if following and following.state is State.READ and following.number == request.number:
                request = Request(action="void", hold=hold.id, reason="it was shown again, and read")
        return super()._carry_out(request)

    def _call_typed(self, request: Request) -> None:
        """Call a ball that the camera has not read. If one is in the holder, its picture goes with the call."""
        journal, latest = self.journal, self.journal.latest_pocket()
        if not (game := journal.game()) or request.game != game.game:
            raise RefusedError(f"game {request.game} is not in progress" if game else "no game is in progress")
        if latest and (latest.game, latest.number) == (game.game, request.number):
            return  # the camera was quicker, or the button was tapped twice
        if hold := journal.holds.current():
            raise RefusedError(f"hold {hold.id} waits for an answer; give that first")
        number, stop = self._commands.new_number(request.number, game.game), journal.next_stop()
        if (unread := self._watcher.unread_for(0)) and not self._own_pocket(unread.ball):
            self._record(unread, unread.reading.reason)
        journal.note(OPERATOR, request.model_dump_json(exclude_none=True))
        journal.record_pocket(Pocket(stop, game.game, State.READ, number, source=OPERATOR))


def _already(number: int) -> str:
    return f"the ball reads {number}, which is already drawn"
