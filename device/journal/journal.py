"""The course of the games. Whatever the hall is told is written here first, in the transaction that queues it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, replace
from datetime import datetime
from pathlib import Path

from numbra.device.hall.stages import Plan, Stage
from numbra.device.journal.claims import Claims
from numbra.device.journal.database import Database, now
from numbra.device.journal.feed import Feed
from numbra.device.journal.game_numbers import unused_game_number
from numbra.device.journal.holds import Holds
from numbra.device.journal.lock import exclusive
from numbra.device.journal.looks import Looks
from numbra.device.journal.models import Models
from numbra.device.journal.notices import Notices
from numbra.device.journal.outbox import Outbox
from numbra.device.journal.records import (
    Draw,
    Event,
    Game,
    Hold,
    HoldCode,
    Phase,
    Pocket,
    Position,
    State,
)
from numbra.device.journal.requests import Requests
from numbra.device.journal.sightings import Sightings
from numbra.device.journal.stages import Stages
from numbra.device.link.protocol import join_fields

DRAWS = """
    SELECT game, sequence, number, announced AS time, confidence, source, model, stop, called AS corrected_from,
        threshold, (SELECT count(*) FROM looks WHERE stop = pockets.stop) AS looks, (
            SELECT group_concat(name || '_a.png' || iif(exposures > 1, ' ' || name || '_b.png', ''), ' ')
            FROM looks WHERE stop = pockets.stop AND frame_bytes > 0
        ) AS pictures
    FROM pockets WHERE state = 'announced'
"""


class Journal:
    """With `linked`, messages for the hall's server wait in the outbox until it acknowledges them."""

    def __init__(self, db: Database, linked: bool = False) -> None:
        self.db, self._linked = db, linked
        self.holds, self.looks, self.outbox, self.requests = Holds(db), Looks(db), Outbox(db), Requests(db)
        self.feed, self.notices, self.sightings = Feed(db), Notices(db), Sightings(db)
        self.stages, self.claims, self.models = Stages(db), Claims(db), Models(db)

    def position(self) -> Position:
        for stop, phase, least, most in self.db.run(
            "SELECT stop, phase, least, most FROM moves ORDER BY id DESC LIMIT 1"
        ):
            return Position(stop, Phase(phase), least, most)
        return Position(0, Phase.UNKNOWN)

    def record_move(self, position: Position) -> None:
        insert = "INSERT INTO moves (time, stop, phase, least, most) VALUES (?, ?, ?, ?, ?)"
        self.db.run(insert, now(), *astuple(position))

    def arrive(self, stop: int) -> None:
        """Record a confirmed stop, and announce the ball that it has brought to the broadcast pocket."""
        with self.db.transaction():
            self.record_move(Position(stop, Phase.STOPPED))
            ball = self.pocket(stop - 1)
            if ball and ball.game and ball.state is State.READ:
                sequence = self.last_sequence(ball.game) + 1
                update = "UPDATE pockets SET state = 'announced', sequence = ?, announced = ? WHERE stop = ?"
                self.db.run(update, sequence, now(), ball.stop)
                self.tell("DRAW", ball.game, sequence, ball.number, stop=ball.stop)

    def last_sequence(self, game: int) -> int:
        """Return the last sequence that a game has used. That of an undone draw is not used again."""
        select = """
            SELECT max(sequence_used, (SELECT coalesce(max(sequence), 0) FROM pockets WHERE game = ?1))
            FROM games WHERE game = ?1
        """
        return int(self.db.value(select, game) or 0)

    def pocket(self, stop: int) -> Pocket | None:
        select = "SELECT game, state, number, confidence, source, model, threshold FROM pockets WHERE stop = ?"
        for row in self.db.run(select, stop):
            return Pocket(stop, row["game"], State(row["state"]), *row[2:])
        return None

    def latest_pocket(self) -> Pocket | None:
        """Return the last pocket that was not found empty or voided."""
        select = "SELECT stop FROM pockets WHERE state NOT IN ('empty', 'void') ORDER BY stop DESC LIMIT 1"
        return None if (stop := self.db.value(select)) is None else self.pocket(stop)

    def last_drawn(self, game: int, before: int | None = None) -> Pocket | None:
        """Return the last pocket of a game that has a number, or the last before a stop."""
        select = """
            SELECT max(stop) FROM pockets
            WHERE game = ?1 AND state IN ('read', 'announced') AND (?2 IS NULL OR stop < ?2)
        """
        return None if (stop := self.db.value(select, game, before)) is None else self.pocket(stop)

    def waiting_pockets(self) -> list[Pocket]:
        """Return the balls that are read or held, and have not been called."""
        select = "SELECT stop FROM pockets WHERE stop >= ? AND state IN ('read', 'held') ORDER BY stop"
        pockets = (self.pocket(stop) for (stop,) in self.db.run(select, self.position().stop))
        return [pocket for pocket in pockets if pocket]

    def next_stop(self) -> int:
        """Return the first stop that has no pocket yet."""
        return max(self.position().stop, int(self.db.value("SELECT coalesce(max(stop), -1) + 1 FROM pockets")))

    def record_pocket(self, pocket: Pocket) -> None:
        self.db.run(
            """INSERT INTO pockets (stop, game, state, number, confidence, source, model, threshold)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (stop)
            DO UPDATE SET (game, state, number, confidence, source, model, threshold) = (?2, ?3, ?4, ?5, ?6, ?7, ?8)""",
            *astuple(pocket),
        )

    def forget_pocket(self, stop: int) -> None:
        """Have a ball that is not called yet read afresh. Its looks stay."""
        self.db.run("DELETE FROM pockets WHERE stop = ? AND state IN ('held', 'read')", stop)

    def release(self, stop: int, answer: str | None) -> None:
        """Give up a stop whose ball has turned out to have another, and close its hold with an answer."""
        with self.db.transaction():
            self.db.run("UPDATE pockets SET state = 'empty', number = NULL WHERE stop = ?", stop)
            if (hold := self.holds.current()) and hold.stop == stop:
                self.close_hold(hold, answer)

    def empties_since(self, stop: int) -> int:
        """Return how many pockets in a row, after a stop and up to the last one read, were empty."""
        select = "SELECT stop FROM pockets WHERE stop > ? AND state != 'empty' ORDER BY stop DESC LIMIT 1"
        return int(self.db.value("SELECT count(*) FROM pockets WHERE stop > ?", self.db.value(select, stop) or stop))

    def game(self) -> Game | None:
        """Return the game in progress."""
        for row in self.db.run("SELECT * FROM games WHERE game = (SELECT max(game) FROM games) AND ended IS NULL"):
            return Game(row["game"], bool(row["paused"]), row["stage"], bool(row["checking"]))
        return None

    def numbers_of(self, game: int) -> frozenset[int] | None:
        """Return the numbers in play, if the game chose its own."""
        balls = self.db.value("SELECT balls FROM games WHERE game = ?", game)
        return frozenset(range(1, balls + 1)) if balls else None

    def last_game(self) -> int:
        return int(self.db.value("SELECT coalesce(max(game), 0) FROM games"))

    def ended_by(self, game: int) -> str | None:
        by: str | None = self.db.value("SELECT ended_by FROM games WHERE game = ?", game)
        return by

    def games(self) -> list[int]:
        return [game for (game,) in self.db.run("SELECT game FROM games ORDER BY game")]

    def games_since(self, time: datetime) -> list[int]:
        """Return the games that were in progress at a time or later."""
        select = "SELECT game FROM games WHERE ended IS NULL OR ended >= ? ORDER BY game"
        return [row["game"] for row in self.db.run(select, time.isoformat(timespec="milliseconds"))]

    @property
    def start_wanted(self) -> bool:
        return bool(self.db.value("SELECT start_wanted FROM station"))

    def want_start(self, wanted: bool, plan: Plan | None = None) -> None:
        self.db.run("UPDATE station SET start_wanted = ?, plan = ?", wanted, plan and plan.model_dump_json())

    def start_game(self) -> None:
        """Start a game. With a link it takes the number by which the server will know it, and otherwise the next."""
        link_game = self._unused_number() if self._linked else None
        game = link_game or self.last_game() + 1
        with self.db.transaction():
            wanted = self.db.value("SELECT plan FROM station")
            plan = Plan.model_validate_json(wanted) if wanted else None
            self.want_start(False)
            insert = "INSERT INTO games (game, started, link_game, balls) VALUES (?, ?, ?, ?)"
            self.db.run(insert, game, now(), link_game, plan and plan.balls)
            self.tell("GAME", game, "STARTED")
            if plan:
                self.play_for(game, plan)

    def play_for(self, game: int, plan: Plan) -> None:
        self.stages.add(game, plan)
        self.go_to_stage(game, self.stages.of(game)[0])

    def go_to_stage(self, game: int, stage: Stage) -> None:
        self.db.run("UPDATE games SET stage = ? WHERE game = ?", stage.stage, game)
        self.tell_stage(game, stage, "STARTED")

    def tell_stage(self, game: int, stage: Stage, state: str) -> None:
        self.tell("STAGE", game, stage.stage, state, stage.name)

    def pause_game(self, game: int, paused: bool) -> None:
        with self.db.transaction():
            self.db.run("UPDATE games SET paused = ? WHERE game = ?", paused, game)
            self.tell("GAME", game, "PAUSED" if paused else "RESUMED")

    def end_game(self, game: int, by: str) -> None:
        """End a game. A ball that has not been announced never will be."""
        with self.db.transaction():
            self.db.run("UPDATE games SET ended = ?, ended_by = ? WHERE game = ?", now(), by, game)
            self.db.run("UPDATE pockets SET state = 'void' WHERE game = ? AND state IN ('read', 'held')", game)
            if hold := self.holds.current():
                self.close_hold(hold, None)
            self.tell("GAME", game, "ENDED")

    @property
    def can_reopen(self) -> bool:
        return bool(self.last_game()) and not self.game()

    def reopen_game(self, game: int) -> None:
        """Go on with the last game. To the server it is resumed, which is a word that every receiver knows."""
        with self.db.transaction():
            self.want_start(False)
            self.db.run("UPDATE games SET ended = NULL, ended_by = NULL, paused = 0 WHERE game = ?", game)
            self.tell("GAME", game, "RESUMED")

    def taken_numbers(self, game: int) -> set[int]:
        """Return the numbers announced in a game, and the one on its way to be."""
        rows = self.db.run("SELECT number FROM pockets WHERE game = ? AND state IN ('read', 'announced')", game)
        return {row["number"] for row in rows}

    def count_calls(self) -> int:
        """Count the calls of all games, with those that were undone."""
        return int(self.db.value("SELECT count(sequence) FROM pockets"))

    def count_voids(self, game: int) -> int:
        return int(self.db.value("SELECT count(*) FROM pockets WHERE game = ? AND state = 'void'", game))

    def draws(self, game: int | None = None) -> list[Draw]:
        """Return the draws of one game, or of all."""
        return self.draws_from(0) if game is None else self._draws("game = ? ORDER BY sequence", game)

    def draws_from(self, stop: int) -> list[Draw]:
        return self._draws("stop >= ? ORDER BY stop", stop)

    def draw(self, game: int, sequence: int) -> Draw | None:
        return next((draw for draw in self.draws(game) if draw.sequence == sequence), None)

    def correct(self, draw: Draw, number: int, source: str) -> None:
        with self.db.transaction():
            self.db.run(
                """UPDATE pockets SET (called, called_confidence, called_source) = (number, confidence, source)
                WHERE stop = ? AND called IS NULL""",
                draw.stop,
            )
            update = "UPDATE pockets SET number = ?, source = ?, confidence = NULL WHERE stop = ?"
            self.db.run(update, number, source, draw.stop)
            self.tell("CORRECT", draw.game, draw.sequence, number, draw.number, stop=draw.stop)

    def undo(self, draw: Draw, reason: str) -> None:
        with self.db.transaction():
            update = "UPDATE pockets SET state = 'void', undone = ?, undo_reason = ? WHERE stop = ?"
            self.db.run(update, now(), reason, draw.stop)
            self.tell("UNDO", draw.game, draw.sequence, draw.number, stop=draw.stop)

    def is_undone(self, game: int, sequence: int) -> bool:
        return bool(self.db.value("SELECT undone FROM pockets WHERE game = ? AND sequence = ?", game, sequence))

    def open_hold(self, stop: int, code: HoldCode, reason: str, first_look: int | None = None) -> Hold:
        with self.db.transaction():
            hold = self.holds.add(stop, code, reason, first_look)
            self.tell("HOLD", self.last_game(), code, reason)
        return hold

    def close_hold(self, hold: Hold, answer: str | None) -> None:
        with self.db.transaction():
            self.holds.close(hold, answer)
            self.tell("CLEAR", self.last_game())

    def report_fault(self, outcome: str, cause: object) -> None:
        with self.db.transaction():
            self.note("fault", f"{outcome} {cause}")
            if self._linked:
                self.outbox.add(join_fields("FAULT", outcome, cause))

    def notify(self, text: str) -> None:
        """Tell the operator, on the monitor until it is dismissed, and in the log."""
        with self.db.transaction():
            self.notices.add(text)
            self.note("notice", text)

    def note(self, kind: str, detail: str, stop: int | None = None) -> None:
        stop = self.position().stop if stop is None else stop
        self.db.run("INSERT INTO events (time, stop, kind, detail) VALUES (?, ?, ?, ?)", now(), stop, kind, detail)

    def count_events(self) -> int:
        return int(self.db.value("SELECT coalesce(max(id), 0) FROM events"))

    def events(self, skip: int = 0) -> list[Event]:
        select = "SELECT time, stop, kind, detail FROM events WHERE id > ? ORDER BY id"
        return [Event(*row) for row in self.db.run(select, skip)]

    def _draws(self, condition: str, value: int) -> list[Draw]:
        rows = map(dict, self.db.run(f"{DRAWS} AND {condition}", value))
        return [replace(Draw(**row), pictures=tuple((row["pictures"] or "").split())) for row in rows]

    def tell(self, kind: str, game: int, *fields: object, stop: int | None = None) -> None:
        """Record something of a game that the hall is to know, and queue it for the server."""
        link_game = game and self._linked and self._link_game(game)
        self.note(kind.lower(), " ".join(map(str, (game, *fields))), stop)
        if self._linked:
            self.outbox.add(join_fields(kind, link_game, *fields))

    def _link_game(self, game: int) -> int:
        """Return the server's number for a game. One that began without a link gets its own now."""
        number = self.db.value("SELECT link_game FROM games WHERE game = ?", game)
        if number is None:
            number = self._unused_number()
            self.db.run("UPDATE games SET link_game = ? WHERE game = ?", number, game)
            self.note("link", f"the server knows game {game} as {number}")
        return int(number)

    def game_of(self, link_game: int) -> int | None:
        """Return the game that the server knows by a number."""
        game: int | None = self.db.value("SELECT game FROM games WHERE link_game = ?", link_game)
        return game

    def _unused_number(self) -> int:
        last = self.db.value("SELECT coalesce(max(link_game), 0) FROM games")
        return unused_game_number(self.db.path, max(last, self.last_game()))


@contextmanager
def open_journal(path: Path | str) -> Iterator[Journal]:
    """Open a journal to read it, or to make requests to the station that runs on it.

    Example:
        >>> with open_journal("station.db") as journal:
        ...     print([draw.number for draw in journal.draws(journal.last_game())])
    """
    with closing(Database(Path(path))) as db:
        yield Journal(db)


@contextmanager
def own_journal(path: Path, simulated: bool, linked: bool) -> Iterator[Journal]:
    """Lock a journal for one station, and create or migrate it."""
    with exclusive(path), closing(Database(path, owner=True, simulated=simulated)) as db:
        yield Journal(db, linked)
