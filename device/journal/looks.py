"""The record of each look at the reading pocket."""

import json

from numbra.device.journal.database import Database, now
from numbra.device.journal.records import Hold, Look, picture_names
from numbra.results import BallReading

LOOKS = "SELECT id, stop, reading, iif(frame_bytes > 0, name, NULL), exposures FROM looks"


class Looks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def record(self, stop: int | None, reading: BallReading, milliseconds: float) -> int:
        insert = "INSERT INTO looks (time, stop, reading, milliseconds) VALUES (?, ?, ?, ?) RETURNING id"
        return int(self._db.value(insert, now(), stop, json.dumps(reading.to_dict()), round(milliseconds, 1)))

    def last_id(self) -> int:
        return int(self._db.value("SELECT coalesce(max(id), 0) FROM looks"))

    def count_reread_calls(self, usual_looks: int) -> int:
        select = """
            SELECT count(sequence) FROM pockets WHERE (SELECT count(*) FROM looks WHERE stop = pockets.stop) > ?
        """
        return int(self._db.value(select, usual_looks))

    def get(self, look: int) -> Look | None:
        return next(iter(self._select("id = ?", look)), None)

    def at(self, stop: int) -> list[Look]:
        return self._select("stop = ?", stop)

    def of_hold(self, hold: Hold) -> list[Look]:
        """Return the looks at a hold's pocket, then any that were taken to find the position."""
        first = self._db.value("SELECT first_look FROM holds WHERE id = ?", hold.id)
        return self.at(hold.stop) + self._select("stop IS NULL AND id >= ?", first)

    def _select(self, condition: str, value: int | None) -> list[Look]:
        looks = []
        for look, stop, text, name, exposures in self._db.run(f"{LOOKS} WHERE {condition} ORDER BY id", value):
            reading = json.loads(text)
            circle = (*reading["centre"], reading["radius"]) if reading.get("centre") else None
            looks.append(Look(look, stop, reading["number"], reading["reason"], picture_names(name, exposures), circle))
        return looks
