"""Pass on what a journal gains, as it happens."""

from collections.abc import Callable

from numbra.device.journal.journal import Journal
from numbra.device.journal.records import Draw, Event, Hold

Listener = Callable[[Draw | Hold | Event], None]


class News:
    """The listener gets each `Draw`, each `Hold` that waits for an answer, and every other `Event`."""

    def __init__(self, journal: Journal, listener: Listener) -> None:
        self._journal, self._listener, self._seen = journal, listener, journal.count_events()
        self._hold: Hold | None = None
        self.draws = 0

    def catch_up(self) -> None:
        events, self._seen = self._journal.events(self._seen), self._journal.count_events()
        for event in events:
            if event.kind == "draw":
                self.draws += 1
                self._listener(self._journal.draws_from(event.stop or 0)[0])
            elif event.kind != "hold":
                self._listener(event)
        if (hold := self._journal.holds.current()) and hold != self._hold:
            self._hold = hold
            self._listener(hold)
