"""What the link must remember across a restart: messages not yet acknowledged, and the server's last command."""

from numbra.device.journal.database import Database


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, message: str) -> None:
        """Queue a message that tells of the latest event."""
        self._db.run("INSERT INTO outbox (message, event) VALUES (?, (SELECT max(id) FROM events))", message)

    def first(self) -> tuple[int, str] | None:
        """Return the oldest waiting message, with its number."""
        rows = self._db.run("SELECT id, message FROM outbox ORDER BY id LIMIT 1")
        return (rows[0]["id"], rows[0]["message"]) if rows else None

    def remove(self, number: int) -> None:
        self._db.run("DELETE FROM outbox WHERE id = ?", number)

    def answer_given(self, command: str) -> str | None:
        """Return the answer to a command, if that was the server's last."""
        answer: str | None = self._db.value("SELECT last_answer FROM station WHERE last_command = ?", command)
        return answer

    def remember_answer(self, command: str, answer: str) -> None:
        self._db.run("UPDATE station SET last_command = ?, last_answer = ?", command, answer)
