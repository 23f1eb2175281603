"""The station's memory. Whatever the hall is told is written here first, in the transaction that queues the message."""

import json
from dataclasses import astuple
from datetime import UTC, datetime

from numbra.device.journal.database import Database
from numbra.device.journal.records import Draw, Game, Hold, HoldCode, Phase, Pocket, State
from numbra.device.link.protocol import join_fields
from numbra.results import BallReading

DRAWS = """
    SELECT game, sequence, number, announced, confidence, (SELECT count(*) FROM looks WHERE stop = pockets.stop),
        source, model
    FROM pockets WHERE state = 'announced'
"""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Journal:
    """With `linked`, messages for the hall's server wait in the outbox until it acknowledges them."""

    def __init__(self, database: Database, linked: bool = False) -> None:
        self.db, self._linked = database, linked

    def position(self) -> tuple[int, Phase]:
        rows = self.db.run("SELECT stop, phase FROM moves ORDER BY id DESC LIMIT 1")
        return (rows[0]["stop"], Phase(rows[0]["phase"])) if rows else (0, Phase.STOPPED)

    def record_move(self, stop: int, phase: Phase) -> None:
        self.db.run("INSERT INTO moves (time, stop, phase) VALUES (?, ?, ?)", now(), stop, phase)

    def arrive(self, stop: int) -> None:
        """Record a confirmed stop, and announce the ball that it has brought to the broadcast pocket."""
        with self.db.transaction():
            self.record_move(stop, Phase.STOPPED)
            ball = self.pocket(stop - 1)
            if ball and ball.state is State.READ:
                sequence = self.db.value("SELECT coalesce(max(sequence), 0) + 1 FROM pockets WHERE game = ?", ball.game)
                update = "UPDATE pockets SET state = 'announced', sequence = ?, announced = ? WHERE stop = ?"
                self.db.run(update, sequence, now(), ball.stop)
                self.tell("DRAW", ball.game, sequence, ball.number)

    def pocket(self, stop: int) -> Pocket | None:
        for row in self.db.run(
            "SELECT game, state, number, confidence, source, model FROM pockets WHERE stop = ?", stop
        ):
            return Pocket(stop, row["game"], State(row["state"]), *row[2:])
        return None

    def record_pocket(self, pocket: Pocket) -> None:
        self.db.run(
            """INSERT INTO pockets (stop, game, state, number, confidence, source, model)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (stop)
            DO UPDATE SET (game, state, number, confidence, source, model) = (?2, ?3, ?4, ?5, ?6, ?7)""",
            *astuple(pocket),
        )

    def forget_pocket(self, stop: int) -> None:
        """Have a held ball read afresh. Its looks stay."""
        self.db.run("DELETE FROM pockets WHERE stop = ? AND state = 'held'", stop)

    def empties_since(self, stop: int) -> int:
        """Return how many pockets in a row, after a stop and up to the last one read, were empty."""
        ball = self.db.value("SELECT stop FROM pockets WHERE state != 'empty' ORDER BY stop DESC LIMIT 1")
        return int(
            self.db.value("SELECT count(*) FROM pockets WHERE stop > ?", max(stop, -1 if ball is None else ball))
        )

    def record_look(self, stop: int, reading: BallReading, milliseconds: float) -> int:
        insert = "INSERT INTO looks (time, stop, reading, milliseconds) VALUES (?, ?, ?, ?) RETURNING id"
        return int(self.db.value(insert, now(), stop, json.dumps(reading.to_dict()), round(milliseconds, 1)))

    def game(self) -> Game | None:
        """Return the game in progress."""
        rows = self.db.run("SELECT game, paused FROM games WHERE game = ? AND ended IS NULL", self.last_game())
        return Game(rows[0]["game"], bool(rows[0]["paused"])) if rows else None

    def last_game(self) -> int:
        return int(self.db.value("SELECT coalesce(max(game), 0) FROM games"))

    @property
    def start_wanted(self) -> bool:
        return bool(self.db.value("SELECT start_wanted FROM station"))

    def want_start(self, wanted: bool) -> None:
        self.db.run("UPDATE station SET start_wanted = ?", wanted)

    def start_game(self) -> None:
        with self.db.transaction():
            self.want_start(False)
            self.tell("GAME", self.db.value("INSERT INTO games (started) VALUES (?) RETURNING game", now()), "STARTED")

    def pause_game(self, game: int, paused: bool) -> None:
        with self.db.transaction():
            self.db.run("UPDATE games SET paused = ? WHERE game = ?", paused, game)
            self.tell("GAME", game, "PAUSED" if paused else "RESUMED")

    def end_game(self, game: int) -> None:
        """End a game. A ball that has not been announced never will be."""
        with self.db.transaction():
            self.db.run("UPDATE games SET ended = ? WHERE game = ?", now(), game)
            self.db.run("UPDATE pockets SET state = 'void' WHERE game = ? AND state IN ('read', 'held')", game)
            if hold := self.hold():
                self.close_hold(hold)
            self.tell("GAME", game, "ENDED")

    def taken_numbers(self, game: int) -> set[int]:
        """Return the numbers announced in a game, and the one on its way to be."""
        rows = self.db.run("SELECT number FROM pockets WHERE game = ? AND state IN ('read', 'announced')", game)
        return {row["number"] for row in rows}

    def draws(self, game: int | None = None) -> list[Draw]:
        rows = (
            self.db.run(f"{DRAWS} ORDER BY stop")
            if game is None
            else self.db.run(f"{DRAWS} AND game = ? ORDER BY stop", game)
        )
        return [Draw(*row) for row in rows]

    def hold(self) -> Hold | None:
        """Return the hold that is waiting for the operator."""
        for row in self.db.run("SELECT * FROM holds WHERE id = (SELECT max(id) FROM holds) AND closed IS NULL"):
            return Hold(row["id"], row["stop"], HoldCode(row["code"]), row["reason"])
        return None

    def open_hold(self, stop: int, code: HoldCode, reason: str) -> None:
        with self.db.transaction():
            self.db.run("INSERT INTO holds (stop, code, reason, opened) VALUES (?, ?, ?, ?)", stop, code, reason, now())
            self.tell("HOLD", self.last_game(), code, reason)

    def close_hold(self, hold: Hold) -> None:
        self.db.run("UPDATE holds SET closed = ? WHERE id = ?", now(), hold.id)
        self.tell("CLEAR", self.last_game())

    def note(self, kind: str, detail: str, stop: int | None = None) -> None:
        stop = self.position()[0] if stop is None else stop
        self.db.run("INSERT INTO events (time, stop, kind, detail) VALUES (?, ?, ?, ?)", now(), stop, kind, detail)

    def tell(self, kind: str, *fields: object) -> None:
        """Record something that the hall is to know, and queue it for the server."""
        with self.db.transaction():
            self.note(kind.lower(), " ".join(map(str, fields)))
            if self._linked:
                self.db.run("INSERT INTO outbox (message) VALUES (?)", join_fields(kind, *fields))
