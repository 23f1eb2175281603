"""Call a game from a camera alone. Each ball that is shown takes the next stop, and stops are called in order.

The hall draws whether or not the station is ready. So balls are read during a hold, a pause or a break in the link too,
and wait their turn in the journal.
"""

from collections.abc import Generator
from typing import Protocol

from numbra.device.config import Config
from numbra.device.game.arrivals import Arrivals, already_drawn
from numbra.device.game.caller import Caller
from numbra.device.game.camera_commands import CameraCommands
from numbra.device.game.shadow import compare_with_shadow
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


class CameraStation(Caller):
    def __init__(
        self,
        config: Config,
        camera: Camera,
        journal: Journal,
        shadow: Reader | None = None,
        detector: Detecting | None = None,
    ) -> None:
        super().__init__(config, journal)
        self._camera, self._frames, self._shadow = camera, camera.__iter__(), shadow
        method, recognizer = self.reader.method, self.reader.recognizer
        self._watcher = Watcher(detector or Detector(method), method.rules, journal.sightings.stage())
        self._arrivals = Arrivals(journal, self._keep_look, f"model:{recognizer.name}", recognizer.sha256)
        self._commands = CameraCommands(journal, self.reader.numbers, self._arrivals.note_typed)
        self._frame: Frame | None = None
        self._watch: tuple[int, int] | None = None  # the game and the connection to the camera that are being watched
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

    def _rest(self) -> None:
        self._frames.close()

    def _work(self) -> bool:
        self._attend()
        if not self.journal.game():
            self._start_if_wanted()
        sightings = self._look()
        if sightings and not self.journal.waiting_pockets():
            self._pictures.trim()
        for sighting in sightings:
            self._arrivals.take(sighting, self._watcher.stage)
        game = self.journal.game()
        self.state = self._advance(game) if game else "waiting for a game"
        if not self._has_ended:
            return True
        self._wait(self.state)
        return bool(game and self.journal.pocket(self.journal.position().stop))  # some balls still wait their turn

    def _look(self) -> list[Sighting]:
        try:
            frame = next(self._frames)
        except StopIteration:  # a file
            self._has_ended = True
            return self._watcher.finish()
        self._report_trouble()
        self._frame = frame or (None if self._trouble else self._frame)
        if not frame:
            return []
        game = self.journal.game()
        watch = game.game if game else 0, frame.connection
        if watch != self._watch:
            self._watcher.start_afresh()
            self._arrivals.begin_watch()
            self._watch = None if self._trouble else watch  # a frozen picture does not show what is there now
        return self._watcher.see(frame)

    def _report_trouble(self) -> None:
        trouble = self._camera.trouble
        if trouble and not self._trouble:
            self.journal.report_fault("RETRYING", trouble)
        elif self._trouble and not trouble:
            self.journal.note("camera", "the picture is back")
            if self.journal.game():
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
        compare_with_shadow(journal, self.reader, self._shadow, look, [picture], reading)

    def _advance(self, game: Game) -> str:
        """Call the balls whose turn it is, and return the station's state."""
        journal = self.journal
        while head := journal.pocket(journal.position().stop):
            if head.state is State.HELD and not self._release_if_drawn(head, game):
                hold = journal.holds.current() or self._open_hold(head)
                return f"held: {hold.reason}"
            if head.state is State.READ and game.paused:
                break
            with journal.db.transaction():  # or a kill could leave a full game open
                journal.arrive(head.stop + 1)
                if head.state is State.READ and len(journal.draws(game.game)) >= len(self.reader.numbers):
                    journal.end_game(game.game, STATION)
            if head.state is State.READ:
                break  # one call at a time, so that a run stops at the count that was asked for
        if game.paused:
            return "paused"
        return f"fault: {self.camera_trouble}" if self.camera_trouble else "watching"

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
            self.journal.open_hold(held.stop, HoldCode.DUPLICATE, already_drawn(seen.number))
        else:
            self.journal.open_hold(held.stop, HoldCode.UNREADABLE, self.journal.looks.at(held.stop)[-1].reason or "")
        hold = self.journal.holds.current()
        assert hold
        return hold
