"""What the operator must get to know. A notice stays on the monitor, across restarts, until it is dismissed."""

from numbra.device.journal.database import Database, now
from numbra.device.journal.records import Notice


class Notices:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, text: str) -> None:
        """Post a notice. It takes the place of one with the same words."""
        self._db.run("UPDATE notices SET dismissed = ? WHERE dismissed IS NULL AND text = ?", now(), text)
        self._db.run("INSERT INTO notices (time, text) VALUES (?, ?)", now(), text)

    def dismiss(self, notice: int) -> None:
        self._db.run("UPDATE notices SET dismissed = ? WHERE id = ? AND dismissed IS NULL", now(), notice)

    def current(self) -> list[Notice]:
        return [Notice(*row) for row in self._db.run("SELECT id, time, text FROM notices WHERE dismissed IS NULL")]
