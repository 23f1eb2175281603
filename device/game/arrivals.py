"""The camera station's rule: it calls only a ball that it saw arrive during this game.

Any other ball is matched to the journal by what the camera read, or else put to the operator.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from numbra.device.journal.journal import Journal
from numbra.device.journal.records import OPERATOR, Pocket, State
from numbra.device.journal.sightings import Doubt, InView, Seen
from numbra.device.models.in_use import read_by
from numbra.reader import Reader
from numbra.results import Code
from numbra.tracking.news import News, Sighting
from numbra.tracking.stage import Stage

UNREAD = (News.SHOWN, News.OVERDUE, News.REFUSED)
NOT_SEEN = "was in view, but was not seen to arrive during this game"


def already_drawn(number: int | None) -> str:
    return f"the ball reads {number}, which is already drawn"


@dataclass
class _Game:
    """What is known of the watcher's balls in one game, by their ids."""

    game: int
    stops: dict[int, int] = field(default_factory=dict)
    arrived: set[int] = field(default_factory=set)
    on_show: set[int] = field(default_factory=set)  # unread, and with no stop
    typed: dict[int, int] = field(default_factory=dict)  # a number that was typed while the ball was on show


class Arrivals:
    """Gives balls their stops. `keep_look` journals a sighting's picture at a stop."""

    def __init__(self, journal: Journal, keep_look: Callable[[int, Sighting], None], reader: Reader) -> None:
        self._journal, self._keep_look = journal, keep_look
        self._reader = reader
        self._now = _Game(0)
        self._between_games: set[int] = set()  # the numbers that were read while no game could take them
        self._last_number: int | None = None  # the journal's last ball as the watch began; it may be in a hand

    def begin_watch(self) -> None:
        latest = self._journal.latest_pocket()
        self._last_number = latest.number if latest else None

    def note_typed(self, number: int) -> None:
        self._now.typed |= dict.fromkeys(self._now.on_show, number)

    def take(self, sighting: Sighting, stage: Stage) -> None:
        game = self._journal.game()
        if game and game.game != self._now.game:
            self._now = _Game(game.game)
        with self._journal.db.transaction():
            if sighting.news is News.LEFT:
                self._now.on_show.discard(sighting.ball)
                self._journal.sightings.vacate(sighting.place)
            elif not game:
                self._take_between_games(sighting)
            elif sighting.news in UNREAD:
                self._take_unread(sighting, stage)
            else:
                self._take_read(sighting, stage)

    def _take_between_games(self, sighting: Sighting) -> None:
        number = sighting.reading.guess
        if sighting.news in UNREAD or number is None:
            return
        if sighting.news not in (News.REPEATED, News.STILL_THERE):
            self._between_games.add(number)
        elif number not in self._between_games:
            self._journal.sightings.put_in_view(InView(sighting.place, number, self._journal.last_game(), None))

    def _take_unread(self, sighting: Sighting, stage: Stage) -> None:
        now, ball, reason = self._now, sighting.ball, sighting.reading.reason or ""
        if ball not in now.stops and ball not in now.arrived:
            self._match_unread(sighting)
        seen = self._journal.sightings.at(now.stops[ball]) if ball in now.stops else None
        is_contested = sighting.reading.code is Code.DISAGREEMENT and seen is not None and seen.number is not None
        if seen and not is_contested:
            return
        if sighting.news is News.SHOWN:
            now.on_show.add(ball)
        elif ball in now.typed:
            self._record(sighting, Doubt.UNREAD, f"{reason}; if it is the {now.typed[ball]} that was typed, say so")
        elif ball in now.arrived or is_contested:
            self._record(sighting, Doubt.UNREAD, reason)
        elif not stage.is_beside(sighting.place):
            self._record(sighting, Doubt.UNSEEN, f"a ball {NOT_SEEN}, and {reason}")

    def _match_unread(self, sighting: Sighting) -> None:
        """Note an unread ball's arrival. After a restart, that note says which ball it is."""
        now, sightings = self._now, self._journal.sightings
        known = sightings.in_view_at(sighting.place)
        if sighting.arrived:
            now.arrived.add(sighting.ball)
            if sighting.is_in_view:
                sightings.put_in_view(InView(sighting.place, None, now.game, None))
        elif known and known.number is None and known.game == now.game:
            if known.stop is None:
                now.arrived.add(sighting.ball)
            else:
                now.stops[sighting.ball] = known.stop

    def _take_read(self, sighting: Sighting, stage: Stage) -> None:
        journal, now, number = self._journal, self._now, sighting.reading.guess
        assert number is not None
        now.on_show.discard(sighting.ball)
        own = journal.pocket(now.stops[sighting.ball]) if sighting.ball in now.stops else None
        seen = journal.sightings.at(own.stop) if own else None
        if own and seen and seen.number != number:
            self._take_again(sighting, own, seen)
        elif stage.is_screen(sighting.place) and number in journal.taken_numbers(now.game):
            pass
        elif self._has_arrived(sighting):
            self._take_arrival(sighting, None)
        elif not self._is_accounted_for(sighting, stage):
            self._record(sighting, Doubt.UNSEEN, f"ball {number} {NOT_SEEN}")
        self._between_games.discard(number)
        journal.sightings.put_in_view(InView(sighting.place, number, now.game, now.stops.get(sighting.ball)))

    def _has_arrived(self, sighting: Sighting) -> bool:
        number = sighting.reading.guess
        if sighting.news not in (News.CALLED, News.READ_LATE) or number == self._last_number:
            return False
        sightings, place = self._journal.sightings, sighting.place
        known = sightings.in_view_at(place)
        lay_there = (known is not None and known.number == number) or sightings.has_lain_at(place, number)
        was_only_hidden = lay_there and sightings.stage().is_beside(place)  # the watcher's stage now includes it
        return (sighting.arrived or sighting.ball in self._now.arrived) and not was_only_hidden

    def _is_accounted_for(self, sighting: Sighting, stage: Stage) -> bool:
        """Return whether a ball that was not seen to arrive is one that has been dealt with."""
        journal, game, number = self._journal, self._now.game, sighting.reading.guess
        if number in journal.taken_numbers(game) | journal.sightings.numbers_read(game):
            return True
        is_known = number not in self._between_games
        if sighting.news is News.STILL_THERE and is_known:
            return True
        known = journal.sightings.in_view_at(sighting.place)
        has_stayed = known is not None and known.number == number
        if not stage.is_beside(sighting.place):  # here, the last game's ball may have been drawn again unseen
            return known is not None and has_stayed and known.game == game
        is_moved = (sighting.news is News.REPEATED and is_known) or number == self._last_number
        is_spare = not sighting.arrived and journal.sightings.has_lain_at(sighting.place, number)
        return has_stayed or is_moved or is_spare or stage.is_behind(sighting.place)

    def _take_arrival(self, sighting: Sighting, held: Pocket | None) -> None:
        """Take a ball that arrived and reads. It may have been `held` until now."""
        journal, number = self._journal, sighting.reading.guess
        stop = held.stop if held else None
        last = journal.last_drawn(self._now.game)
        seen = journal.sightings.at(last.stop) if last else None
        typed = self._now.typed.get(sighting.ball)
        if last and last.number == number:  # it was typed, or lifted and put back
            self._now.stops[sighting.ball] = last.stop
            if not seen:
                self._keep_look(last.stop, sighting)
                journal.sightings.record(Seen(last.stop, sighting.place, number, None))
            if held:
                journal.release(held.stop, f"the camera read {number}, which is already called")
        elif number in journal.taken_numbers(self._now.game):
            self._record(sighting, Doubt.DUPLICATE, already_drawn(number), stop)
        elif last and seen and seen.number == number:
            reason = f"the ball reads {number}, like the last one, which was called as {last.number}"
            self._record(sighting, Doubt.CONTRADICTED, reason, stop)
        elif typed is not None:
            reason = f"the ball reads {number}, but {typed} was typed while it was in view; call it, or correct that"
            self._record(sighting, Doubt.CONTRADICTED, reason, stop)
        else:
            self._record(sighting, None, None, stop)
            self._last_number = None

    def _take_again(self, sighting: Sighting, own: Pocket, seen: Seen) -> None:
        """Take a new number for a ball that has a stop."""
        number = sighting.reading.guess
        if own.state is State.HELD and (seen.doubt is Doubt.UNSEEN or sighting.news is News.REPEATED):
            self._record(sighting, Doubt.UNSEEN, f"ball {number} {NOT_SEEN}", own.stop)
        elif own.state is State.HELD:
            self._take_arrival(sighting, own)
        elif own.number == number:  # as the operator said
            self._journal.sightings.record(replace(seen, number=number))
        elif sighting.news is News.COMPLETED and own.state is State.READ and own.source != OPERATOR:
            self._record(sighting, Doubt.CONTRADICTED, sighting.reading.reason, own.stop)
        elif sighting.news is News.COMPLETED and own.number is not None:
            reason = f"{sighting.reading.reason}; answer {number} to correct the call"
            self._record(sighting, Doubt.HALF, reason, half_of=own.stop)
        elif number not in self._journal.taken_numbers(self._now.game):
            given = "voided" if own.number is None else f"called as {own.number}"
            reason = f"the ball that was {given} now reads {number}, unless this is another ball"
            self._record(sighting, Doubt.CONTRADICTED, reason)

    def _record(
        self,
        sighting: Sighting,
        doubt: Doubt | None,
        reason: str | None,
        stop: int | None = None,
        half_of: int | None = None,
    ) -> None:
        """Journal a ball with its picture: as read, or with a doubt as held. It may take a held ball's `stop`."""
        journal, game, reading = self._journal, self._now.game, sighting.reading
        stop = journal.next_stop() if stop is None else stop
        number = None if sighting.news in UNREAD else reading.guess
        self._keep_look(stop, replace(sighting, reading=replace(reading, reason=reason)))
        if (hold := journal.holds.current()) and hold.stop == stop:
            journal.close_hold(hold, f"the camera read {number}")
        pocket = Pocket(stop, game, State.HELD) if doubt else Pocket(stop, game, State.READ, number, reading.confidence)
        journal.record_pocket(read_by(self._reader, pocket))
        journal.sightings.record(Seen(stop, sighting.place, number, doubt, half_of))
        if sighting.is_in_view:
            journal.sightings.put_in_view(InView(sighting.place, number, game, stop))
        self._now.stops[sighting.ball] = stop
        self._now.on_show.discard(sighting.ball)
