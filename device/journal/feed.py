"""The journal's events as JSON objects, for other software."""

from collections.abc import Sequence
from typing import Any

from numbra.device.journal.database import Database

FIELDS = {
    "draw": ("game", "sequence", "number"),
    "correct": ("game", "sequence", "number", "old"),
    "undo": ("game", "sequence", "number"),
    "game": ("game", "state"),
    "stage": ("game", "stage", "state", "name"),
    "claim": ("game", "claim", "stage", "state", "sequence", "card"),
    "hold": ("game", "code", "reason"),
    "clear": ("game",),
    "fault": ("outcome", "cause"),
}
PUBLIC = ("draw", "correct", "undo", "game", "stage", "claim")  # a hold's reason can name a ball that is not called
WHOLE_NUMBERS = ("game", "sequence", "number", "old", "stage", "claim")
BATCH = 500
FIRST_CALL = """
    SELECT iif(called IS NULL, confidence, called_confidence), iif(called IS NULL, source, called_source), announced
    FROM pockets WHERE game = ? AND sequence = ?
"""
PRIZE = "SELECT prize FROM stages WHERE game = ? AND stage = ?"


class Feed:
    def __init__(self, db: Database) -> None:
        self._db = db

    def after(self, event: int, kinds: Sequence[str] = tuple(FIELDS)) -> list[dict[str, Any]]:
        """Return the next events of some kinds, oldest first."""
        select = f"SELECT id, time, kind, detail FROM events WHERE id > ? AND kind IN ({','.join('?' * len(kinds))})"
        return [self._told(*row) for row in self._db.run(f"{select} ORDER BY id LIMIT {BATCH}", event, *kinds)]

    def before_last_game(self) -> int:
        """Return the id of the event before the last game started."""
        select = "SELECT id - 1 FROM events WHERE kind = 'game' AND detail LIKE '% STARTED' ORDER BY id DESC LIMIT 1"
        return int(self._db.value(select) or 0)

    def of_message(self, number: int, message: str) -> dict[str, Any]:
        """Return the event that a message in the outbox tells of, under the server's number for its game."""
        sent = self.untold(message)
        select = "SELECT events.id, time, kind, detail FROM outbox JOIN events ON events.id = event WHERE outbox.id = ?"
        for row in self._db.run(select, number):  # a journal before version 3 kept only the message
            return self._told(*row) | {key: sent[key] for key in sent.keys() & {"game"}}
        return sent

    def untold(self, message: str) -> dict[str, Any]:
        """Return all that a message says by itself."""
        kind, *fields = message.split(",")
        return {"id": None, "kind": kind.lower(), "time": None, **_named(kind.lower(), fields)}

    def _told(self, event: int, time: str, kind: str, detail: str) -> dict[str, Any]:
        told = {"id": event, "kind": kind, "time": time, **_named(kind, detail.split(" ", len(FIELDS[kind]) - 1))}
        if kind == "draw":
            call = self._db.run(FIRST_CALL, told["game"], told["sequence"])[0]
            told |= dict(zip(("confidence", "source", "time"), call, strict=True))
        elif kind == "stage":
            told["prize"] = self._db.value(PRIZE, told["game"], told["stage"])
        return told


def _named(kind: str, fields: list[str]) -> dict[str, Any]:
    named = zip(FIELDS[kind], fields, strict=False)
    return {name: int(value) if name in WHOLE_NUMBERS else value for name, value in named}
