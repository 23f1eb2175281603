"""The record of which model a station reads with."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from numbra.device.config import ReadingSettings
from numbra.device.journal.database import Database


@dataclass(frozen=True)
class ModelChoice:
    """Models are given by their kept names. `reading` is the config's, so that a check can read as the station does.

    `earlier` was in use before the last change, and `next` takes over once no game is in progress.
    """

    reading: ReadingSettings
    configured: str
    in_use: str
    earlier: str | None = None
    next: str | None = None

    @property
    def way_back(self) -> str | None:
        """The model that undoes the last change, whether or not that has taken effect."""
        return self.in_use if self.next else self.earlier


STORED = TypeAdapter(ModelChoice)


class Models:
    def __init__(self, db: Database) -> None:
        self._db = db

    def choice(self) -> ModelChoice | None:
        """Return None until a station has started on the journal."""
        stored = self._db.value("SELECT models FROM station")
        return STORED.validate_json(stored) if stored else None

    def record(self, choice: ModelChoice) -> None:
        self._db.run("UPDATE station SET models = ?", STORED.dump_json(choice).decode())
