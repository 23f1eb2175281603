"""What a station with a camera alone has read, and where."""

from dataclasses import dataclass
from enum import StrEnum

from numbra.device.journal.database import Database
from numbra.frontend.ball.outline import Outline
from numbra.tracking.stage import REMEMBERED, Stage

SAME_PLACE = 1.0  # in radii


class Doubt(StrEnum):
    """Why a ball is held."""

    UNREAD = "unread"
    UNSEEN = "unseen"  # it was not seen to arrive in this game
    DUPLICATE = "duplicate"
    CONTRADICTED = "contradicted"  # the operator may have given it another number
    HALF = "half"  # it was called by one of its digits


@dataclass(frozen=True)
class Seen:
    """The ball at a stop. `number` is what the camera read."""

    stop: int
    place: Outline
    number: int | None
    doubt: Doubt | None
    half_of: int | None = None


@dataclass(frozen=True)
class InView:
    place: Outline
    number: int | None
    game: int
    stop: int | None


class Sightings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, seen: Seen) -> None:
        insert = "INSERT OR REPLACE INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._db.run(insert, seen.stop, *_numbers(seen.place), seen.number, seen.doubt, seen.half_of)

    def at(self, stop: int) -> Seen | None:
        for row in self._db.run("SELECT * FROM sightings WHERE stop = ?", stop):
            place = Outline(row["x"], row["y"], row["radius"])
            return Seen(stop, place, row["number"], row["doubt"] and Doubt(row["doubt"]), row["half_of"])
        return None

    def stage(self) -> Stage:
        """Return the places of the last balls that were drawn, or that arrived and wait for a reading."""
        select = """
            SELECT x, y, radius FROM sightings JOIN pockets USING (stop)
            WHERE stop >= (SELECT view_from FROM station)
                AND (state IN ('read', 'announced') OR (state = 'held' AND doubt = 'unread'))
            ORDER BY stop DESC LIMIT ?
        """
        unread = self._db.run("SELECT x, y, radius FROM in_view WHERE number IS NULL AND stop IS NULL AND NOT is_lost")
        rows = [*reversed(self._db.run(select, REMEMBERED)), *unread]
        return Stage(tuple(Outline(*row) for row in rows[-REMEMBERED:]))

    def forget_places(self, next_stop: int) -> None:
        """The camera's view has changed, so no place that it saw before a stop means anything now."""
        with self._db.transaction():
            self._db.run("UPDATE station SET view_from = ?", next_stop)
            self._db.run("DELETE FROM in_view")

    def numbers_read(self, game: int) -> set[int]:
        """Return what the camera read on the balls of a game that are drawn or held, whatever they were called as."""
        select = """
            SELECT coalesce(sightings.number, pockets.called) FROM pockets LEFT JOIN sightings USING (stop)
            WHERE game = ? AND state IN ('held', 'read', 'announced')
        """
        return {number for (number,) in self._db.run(select, game) if number is not None}

    def in_view_at(self, place: Outline) -> InView | None:
        for row in self._db.run(f"SELECT * FROM in_view WHERE {_NEAR} AND NOT is_lost", *_reach(place)):
            return InView(Outline(row["x"], row["y"], row["radius"]), row["number"], row["game"], row["stop"])
        return None

    def has_lain_at(self, place: Outline, number: int | None) -> bool:
        """Return whether the last ball at a place had this number and was not drawn there, as a spare ball is not."""
        select = f"""
            SELECT 1 FROM in_view LEFT JOIN pockets USING (stop)
            WHERE {_NEAR} AND in_view.number = ?4 AND coalesce(state, 'void') = 'void'
        """
        return bool(self._db.run(select, *_reach(place), number))

    def put_in_view(self, ball: InView) -> None:
        with self._db.transaction():
            self._db.run(f"DELETE FROM in_view WHERE {_NEAR}", *_reach(ball.place))
            insert = "INSERT INTO in_view (x, y, radius, number, game, stop) VALUES (?, ?, ?, ?, ?, ?)"
            self._db.run(insert, *_numbers(ball.place), ball.number, ball.game, ball.stop)

    def vacate(self, place: Outline) -> None:
        self._db.run(f"UPDATE in_view SET is_lost = 1 WHERE {_NEAR}", *_reach(place))


_NEAR = "(x - ?1) * (x - ?1) + (y - ?2) * (y - ?2) < ?3 * ?3"


def _numbers(place: Outline) -> tuple[float, float, float]:
    return round(float(place.x), 1), round(float(place.y), 1), round(float(place.radius), 1)


def _reach(place: Outline) -> tuple[float, float, float]:
    return float(place.x), float(place.y), SAME_PLACE * float(place.radius)
