"""Call a game from a camera alone. Each ball that is shown takes the next stop, and stops are called in order.

The hall draws whether or not the station is ready. So balls are read during a hold, a pause or a break in the link too,
and wait their turn in the journal.
"""

from collections.abc import Generator
from functools import partial
from typing import NamedTuple, Protocol

from numbra.ball.calling import is_fit_to_call
from numbra.device.config import Config
from numbra.device.game.arrivals import Arrivals, already_drawn
from numbra.device.game.caller import CHECKING, Caller
from numbra.device.game.camera_commands import CameraCommands
from numbra.device.game.showing import shown_for_claim
from numbra.device.game.vitals import TimedDetector
from numbra.device.journal.journal import Journal
from numbra.device.journal.records import STATION, Game, Hold, HoldCode, Pocket, State
from numbra.device.journal.sightings import Doubt
from numbra.frontend.arrays import Picture
from numbra.frontend.video import Frame
from numbra.reader import Reader
from numbra.tracking.detecting import Detector
from numbra.tracking.looks import Detecting
from numbra.tracking.news import Sighting
from numbra.tracking.watcher import Watcher, cut_out

MISSED = "balls may have been missed; compare the rack with the board, and type any that is not there"


class Camera(Protocol):
    """A `Video`, or the simulator's stand-in for one."""

    @property
    def trouble(self) -> str | None: ...

    def __iter__(self) -> Generator[Frame | None, None, None]: ...


class Watch(NamedTuple):
    """When any of these changes, whatever is in view was not seen to arrive."""

    game: int
    is_checking: bool
    connection: int


class CameraStation(Caller):
    def __init__(
        self,
        config: Config,
        camera: Camera,
        journal: Journal,
        shadow: Reader | None = None,
        detector: Detecting | None = None,
    ) -> None:
        super().__init__(config, journal, shadow)
        self._camera, self._frames, self._detector = camera, camera.__iter__(), detector
        self._take_up_reader()
        self._frame: Frame | None = None
        self._trouble: str | None = None  # as last reported
        self._has_ended = False
        if journal.game():
            journal.notify(f"The station was restarted during a game, so {MISSED}.")

    @property
    def camera_trouble(self) -> str | None:
        return self._camera.trouble

    @property
    def live_view(self) -> Picture | None:
        return self._frame.pixels if self._frame else None

    def forget_places(self) -> None:
        """Learn afresh where balls are shown, as the camera's view has changed."""
        self.journal.sightings.forget_places(self.journal.next_stop())
        self._take_up_reader()

    def _take_up_reader(self) -> None:
        journal, method = self.journal, self.reader.method
        detector = TimedDetector(self._detector or Detector(method), self.vitals)
        may_call = partial(is_fit_to_call, threshold=method.rules.threshold)
        self._watcher = Watcher(detector, method.rules, journal.sightings.stage(), may_call)
        self._arrivals = Arrivals(journal, self._keep_look, self.reader)
        self._commands = CameraCommands(journal, self.usual_numbers, self._arrivals.note_typed)
        self._watch: Watch | None = None

    def _rest(self) -> None:
        self._frames.close()

    def _work(self) -> bool:
        self._attend()
        game = self.journal.game()
        if not game and self._start_if_wanted():
            game = self.journal.game()
        sightings = self._look(game)
        if sightings and not self.journal.waiting_pockets():
            self._pictures.trim()
        for sighting in sightings:
            self._take(sighting, game)
        self.state = self._advance(game) if game else "waiting for a game"
        if not self._has_ended:
            return True
        self._wait(self.state)
        return bool(game and self.journal.pocket(self.journal.position().stop))  # some balls still wait their turn

    def _look(self, game: Game | None) -> list[Sighting]:
        try:
            frame = next(self._frames)
        except StopIteration:  # a file
            self._has_ended = True
            return self._watcher.finish()
        self._report_trouble(game)
        self._frame = frame or (None if self._trouble else self._frame)
        if not frame:
            return []
        self.vitals.note_frame()
        watch = Watch(game.game if game else 0, bool(game and game.checking), frame.connection)
        if watch != self._watch:
            self._watcher.start_afresh()
            self._arrivals.begin_watch()
            self._watch = None if self._trouble else watch  # a frozen picture does not show what is there now
        return self._watcher.see(frame)

    def _take(self, sighting: Sighting, game: Game | None) -> None:
        stage = self._watcher.stage
        news = shown_for_claim(self.journal, game.game, sighting, stage) if game and game.checking else sighting
        if news:
            self._arrivals.take(news, stage)

    def _report_trouble(self, game: Game | None) -> None:
        trouble = self._camera.trouble
        if trouble and not self._trouble:
            self.journal.report_fault("RETRYING", trouble)
        elif self._trouble and not trouble:
            self.journal.note("camera", "the picture is back")
            if game:
                self.journal.notify(f"The camera's picture was lost for a time, so {MISSED}.")
        self._trouble = trouble

    def _keep_look(self, stop: int, sighting: Sighting) -> None:
        journal, trace = self.journal, sighting.trace
        if not trace:
            journal.looks.record(stop, sighting.reading, 0)
            return
        picture, reading = cut_out(sighting)
        look = journal.looks.record(stop, reading, sum(trace.watch.milliseconds.values()))
        self._pictures.save(look, [picture])
        if self.shadow:
            self.shadow.compare(self.reader, look, [picture], reading)

    def _advance(self, game: Game) -> str:
        """Call the balls whose turn it is, and return the station's state."""
        journal = self.journal
        if game.checking:
            return CHECKING
        while head := journal.pocket(journal.position().stop):
            if head.state is State.HELD and not self._release_if_drawn(head, game):
                hold = journal.holds.current() or self._open_hold(head)
                return f"held: {hold.reason}"
            if head.state is State.READ and game.paused:
                break
            with journal.db.transaction():  # or a kill could leave a full game open
                journal.arrive(head.stop + 1)
                if head.state is State.READ and self._is_over(game):
                    journal.end_game(game.game, STATION)
            if head.state is State.READ:
                break  # one call at a time, so that a run stops at the count that was asked for
        if game.paused:
            return "paused"
        return f"fault: {self.camera_trouble}" if self.camera_trouble else "watching"

    def _is_over(self, game: Game) -> bool:
        """A game with stages waits for its claim, which the very last ball may bring."""
        return not game.stage and len(self.journal.draws(game.game)) >= len(self.reader.numbers)

    def _release_if_drawn(self, held: Pocket, game: Game) -> bool:
        """Let a held ball go if its number has been called since: typed, corrected, or read on a second showing."""
        seen = self.journal.sightings.at(held.stop)
        if not seen or seen.doubt is Doubt.DUPLICATE or seen.number not in self.journal.taken_numbers(game.game):
            return False
        self.journal.release(held.stop, f"it is ball {seen.number}, which has a call of its own")
        return True

    def _open_hold(self, held: Pocket) -> Hold:
        seen = self.journal.sightings.at(held.stop)
        if seen and seen.doubt is Doubt.DUPLICATE:
            return self.journal.open_hold(held.stop, HoldCode.DUPLICATE, already_drawn(seen.number))
        return self.journal.open_hold(held.stop, HoldCode.UNREADABLE, self.journal.looks.at(held.stop)[-1].reason or "")
