"""What the link must remember across a restart: messages not yet acknowledged, and the server's last command."""

from typing import NamedTuple

from numbra.device.journal.database import Database, now


class Message(NamedTuple):
    number: int
    text: str

    @property
    def kind(self) -> str:
        return self.text.partition(",")[0]


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, message: str) -> None:
        """Queue a message that tells of the latest event."""
        self._db.run("INSERT INTO outbox (message, event) VALUES (?, (SELECT max(id) FROM events))", message)

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM outbox"))

    def first(self) -> Message | None:
        """Return the oldest waiting message that the server has not refused."""
        return self._oldest("refused IS NULL AND id > ?", 0)

    def refused_after(self, number: int) -> Message | None:
        return self._oldest("refused IS NOT NULL AND id > ?", number)

    def set_aside(self, number: int) -> bool:
        """Keep a message that the server refuses out of the way of the others. Return whether that is news."""
        update = "UPDATE outbox SET refused = ? WHERE id = ? AND refused IS NULL RETURNING id"
        return bool(self._db.run(update, now(), number))

    def remove(self, number: int) -> None:
        self._db.run("DELETE FROM outbox WHERE id = ?", number)

    def number_from(self, used: int) -> None:
        """Give new messages numbers above this one."""
        self._db.run("DELETE FROM sqlite_sequence WHERE name = 'outbox'")
        self._db.run("INSERT INTO sqlite_sequence (name, seq) VALUES ('outbox', ?)", used)

    def answer_given(self, command: str) -> str | None:
        """Return the answer to a command, if that was the server's last."""
        answer: str | None = self._db.value("SELECT last_answer FROM station WHERE last_command = ?", command)
        return answer

    def remember_answer(self, command: str, answer: str) -> None:
        self._db.run("UPDATE station SET last_command = ?, last_answer = ?", command, answer)

    def _oldest(self, condition: str, after: int) -> Message | None:
        rows = self._db.run(f"SELECT id, message FROM outbox WHERE {condition} ORDER BY id LIMIT 1", after)
        return Message(*rows[0]) if rows else None
