"""The record of each time that the station waited for the operator."""

from datetime import datetime

from numbra.device.journal.database import Database, now
from numbra.device.journal.records import Hold, HoldCode


class Holds:
    def __init__(self, db: Database) -> None:
        self._db = db

    def current(self) -> Hold | None:
        """Return the hold that is waiting for the operator."""
        for row in self._db.run("SELECT * FROM holds WHERE id = (SELECT max(id) FROM holds) AND closed IS NULL"):
            return Hold(row["id"], row["stop"], HoldCode(row["code"]), row["reason"])
        return None

    def add(self, stop: int, code: HoldCode, reason: str, first_look: int | None) -> Hold:
        insert = "INSERT INTO holds (stop, code, reason, opened, first_look) VALUES (?, ?, ?, ?, ?) RETURNING id"
        return Hold(self._db.value(insert, stop, code, reason, now(), first_look), stop, code, reason)

    def close(self, hold: Hold, answer: str | None) -> None:
        self._db.run("UPDATE holds SET closed = ?, answer = ? WHERE id = ?", now(), answer, hold.id)

    def answer(self, hold: int) -> str | None:
        answer: str | None = self._db.value("SELECT answer FROM holds WHERE id = ?", hold)
        return answer

    def last_of_another(self, hold: Hold) -> datetime | None:
        """Return when the last hold at another stop was closed."""
        closed = self._db.value("SELECT closed FROM holds WHERE stop != ? ORDER BY id DESC LIMIT 1", hold.stop)
        return datetime.fromisoformat(closed) if closed else None

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM holds"))

    def count_answers(self, answer: str) -> int:
        return int(self._db.value("SELECT count(*) FROM holds WHERE answer = ?", answer))

    def count_stops(self) -> int:
        """Return at how many stops there was a hold."""
        return int(self._db.value("SELECT count(DISTINCT stop) FROM holds"))
