"""The record of each card that was checked, and of the balls that were shown for it."""

import json
import sqlite3
from dataclasses import asdict, dataclass
from enum import StrEnum

from numbra.device.hall.verdicts import Verdict
from numbra.device.journal.database import Database, now


class Outcome(StrEnum):
    OPEN = "open"
    AWARDED = "awarded"
    REFUSED = "refused"


@dataclass(frozen=True)
class Claim:
    """It has a `card`'s number, or else the `numbers` that were read out. No draw after `last_sequence` counts."""

    id: int
    game: int
    stage: int
    time: str
    card: str | None
    numbers: tuple[int, ...]
    last_sequence: int
    verdict: Verdict
    first_verdict: Verdict
    outcome: Outcome

    @property
    def name(self) -> str:
        return f"Card {self.card}" if self.card else f"Bought card with {', '.join(map(str, self.numbers))}"


class Claims:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self, game: int, stage: int, card: str | None, numbers: tuple[int, ...], last_sequence: int, verdict: Verdict
    ) -> Claim:
        insert = "INSERT INTO claims VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7, 'open') RETURNING *"
        row = game, stage, now(), card, json.dumps(numbers), last_sequence, json.dumps(asdict(verdict))
        return _claim(self._db.run(insert, *row)[0])

    def update(self, claim: Claim) -> None:
        update = "UPDATE claims SET verdict = ?, outcome = ? WHERE id = ?"
        self._db.run(update, json.dumps(asdict(claim.verdict)), claim.outcome, claim.id)

    def of(self, game: int) -> list[Claim]:
        return [_claim(row) for row in self._db.run("SELECT * FROM claims WHERE game = ? ORDER BY id", game)]

    def open(self, game: int) -> list[Claim]:
        return [claim for claim in self.of(game) if claim.outcome is Outcome.OPEN]

    def set_checking(self, game: int, checking: bool) -> None:
        self._db.run("UPDATE games SET checking = ?, shown = '[]' WHERE game = ?", checking, game)

    def shown(self, game: int) -> list[int]:
        """Return the called balls that the camera has seen since the claim."""
        return list(json.loads(self._db.value("SELECT shown FROM games WHERE game = ?", game)))

    def note_shown(self, game: int, number: int) -> None:
        if number not in (shown := self.shown(game)):
            self._db.run("UPDATE games SET shown = ? WHERE game = ?", json.dumps([*shown, number]), game)


def _verdict(stored: str) -> Verdict:
    fields = json.loads(stored)
    return Verdict(**fields | {"missing": tuple(fields["missing"]), "way": tuple(fields["way"])})


def _claim(row: sqlite3.Row) -> Claim:
    fields = dict(row)
    fields["numbers"] = tuple(json.loads(row["numbers"]))
    fields["verdict"] = _verdict(row["verdict"])
    fields["first_verdict"] = _verdict(row["first_verdict"])
    fields["outcome"] = Outcome(row["outcome"])
    return Claim(**fields)
