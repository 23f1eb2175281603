"""All that the journal holds of one game, for its report."""

import hashlib
import json
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from numbra.device.hall.stages import Stage
from numbra.device.journal.claims import Claim
from numbra.device.journal.journal import Journal
from numbra.device.journal.pictures import picture_folder
from numbra.device.journal.records import OPERATOR, Draw, Event, picture_names
from numbra.errors import UsageError

LOOKS = "SELECT * FROM looks WHERE stop = ? AND (hashes IS NOT NULL OR frame_bytes > 0) ORDER BY id"


class Condition(StrEnum):
    UNCHANGED = "unchanged"
    CHANGED = "CHANGED"
    MISSING = "MISSING"
    TRIMMED = "deleted by the size cap"
    UNHASHED = "no hash was recorded"


@dataclass(frozen=True)
class PictureFile:
    """`recorded` is its SHA-256 when it was written, and `found` that of the file now."""

    look: int
    path: Path | None
    recorded: str | None
    found: str | None
    condition: Condition

    @property
    def is_suspect(self) -> bool:
        return self.condition in (Condition.CHANGED, Condition.MISSING)


@dataclass(frozen=True)
class Correction:
    time: str
    sequence: int
    old: int
    new: int
    reason: str | None


@dataclass(frozen=True)
class History:
    """`holds`, `voids` and `undone` are rows of the tables, and `course` has the pauses, restarts and outages.

    `pictures` has the files of each stop that any of them names.
    """

    game: dict[str, object]
    simulated: bool
    draws: list[Draw]
    first_calls: dict[int, tuple[str | None, float | None]]  # by stop: the source and confidence before a correction
    corrections: list[Correction]
    holds: list[dict[str, object]]
    voids: list[dict[str, object]]
    undone: list[dict[str, object]]
    course: list[Event]
    pictures: dict[int, list[PictureFile]]
    stages: list[Stage]
    claims: list[Claim]

    @property
    def suspect(self) -> list[PictureFile]:
        return [file for stop in sorted(self.pictures) for file in self.pictures[stop] if file.is_suspect]

    @property
    def unlisted(self) -> list[int]:
        """The stops that have pictures, but no draw, hold or void ball."""
        listed = {draw.stop for draw in self.draws} | {row["stop"] for row in self.holds + self.voids + self.undone}
        return [stop for stop in sorted(self.pictures) if stop not in listed and self.pictures[stop]]


def game_history(journal: Journal, game: int) -> History:
    db = journal.db
    if not (rows := db.run("SELECT * FROM games WHERE game = ?", game)):
        last = journal.last_game()
        raise UsageError(f"{db.path} has no game {game}; its last is {last}" if last else f"{db.path} has no game yet")
    pockets = db.run("SELECT * FROM pockets WHERE game = ? AND state != 'empty' ORDER BY stop", game)
    # A hold and the event that tells of it are written together, so the nth of each belong to one another.
    told = [row[0].split()[0] for row in db.run("SELECT detail FROM events WHERE kind = 'hold' ORDER BY id")]
    every_hold = zip(db.run("SELECT * FROM holds ORDER BY id"), told, strict=False)
    holds = [dict(hold) for hold, of in every_hold if of == str(game) and hold["opened"] <= (rows[0]["ended"] or "9")]
    seen = "SELECT max(time) FROM looks WHERE stop = ?"
    voids = [row for row in pockets if row["state"] == "void"]
    return History(
        dict(rows[0]),
        db.simulated,
        journal.draws(game),
        {row["stop"]: (row["called_source"], row["called_confidence"]) for row in pockets if row["called"] is not None},
        _corrections(journal, game),
        holds,
        [dict(row) | {"time": db.value(seen, row["stop"])} for row in voids if not row["undone"]],
        [dict(row) for row in voids if row["undone"]],
        _course(journal, game, rows[0]["started"], rows[0]["ended"]),
        {stop: _pictures(journal, stop) for stop in {row["stop"] for row in pockets} | {row["stop"] for row in holds}},
        journal.stages.of(game),
        journal.claims.of(game),
    )


def _course(journal: Journal, game: int, started: str, ended: str | None) -> list[Event]:
    select = """
        SELECT time, stop, kind, detail FROM events WHERE (kind IN ('game', 'stage') AND detail LIKE ?1) OR (
            kind IN ('fault', 'camera', 'link', 'restart', 'restored', 'notice') AND time >= ?2 AND time <= ?3
        ) ORDER BY id
    """
    return [Event(*row) for row in journal.db.run(select, f"{game} %", started, ended or "9")]


def _corrections(journal: Journal, game: int) -> list[Correction]:
    select = """
        SELECT time, detail, (SELECT detail FROM events AS request WHERE id = events.id - 1 AND kind = ?)
        FROM events WHERE kind = 'correct' AND detail LIKE ? ORDER BY id
    """
    corrections = []
    for time, detail, request in journal.db.run(select, OPERATOR, f"{game} %"):
        _, sequence, new, old = map(int, detail.split())
        corrections.append(Correction(time, sequence, old, new, json.loads(request or "{}").get("reason")))
    return corrections


def _pictures(journal: Journal, stop: int) -> list[PictureFile]:
    files = []
    for row in journal.db.run(LOOKS, stop):
        hashes: list[str | None] = row["hashes"].split() if row["hashes"] else [None] * row["exposures"]
        if row["trimmed"]:
            files += [PictureFile(row["id"], None, recorded, None, Condition.TRIMMED) for recorded in hashes]
        for name, recorded in zip(picture_names(row["name"], row["exposures"]), hashes, strict=False):
            path = picture_folder(journal.db.path) / name
            found = hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None
            kept = (
                Condition.UNHASHED if not recorded else Condition.UNCHANGED if found == recorded else Condition.CHANGED
            )
            files.append(PictureFile(row["id"], path, recorded, found, kept if found else Condition.MISSING))
    return files
