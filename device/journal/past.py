"""The balls that were called, with their kept pictures, read a few at a time however long the journal is."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from numbra.device.journal.journal import Journal
from numbra.device.journal.labels import confirmed_numbers
from numbra.device.journal.pictures import picture_folder
from numbra.device.journal.records import OPERATOR

BATCH = 50
LAST_STOP = 2**62
CALLED = "FROM pockets WHERE state = 'announced' AND game = coalesce(?1, game)"
PICTURED = f"""
    SELECT *, stop IN (SELECT stop FROM holds WHERE code = 'unreadable') AS was_unreadable {CALLED}
    AND stop > ?2 AND stop < ?3 AND EXISTS (SELECT 1 FROM looks WHERE stop = pockets.stop AND frame_bytes > 0)
"""


class Call(StrEnum):
    """What a model makes of a ball."""

    RIGHT = "right"
    HELD = "held"
    WRONG = "wrong"


@dataclass(frozen=True)
class PastBall:
    """`number` is the call as it finally stood, or what a person has since confirmed in its picture's label.

    `looks` has the files of each look: two from a carousel, and one from a camera alone. A ball that `ran_out` of looks
    had all that a carousel allows. `numbers` were in play, if the game chose its own.
    """

    game: int
    sequence: int
    number: int
    by_person: bool
    old_call: Call
    looks: list[tuple[Path, ...]]
    ran_out: bool
    numbers: frozenset[int] | None


def count_called(journal: Journal, game: int | None) -> int:
    return int(journal.db.value(f"SELECT count(*) {CALLED}", game))


def past_balls(journal: Journal, game: int | None = None, latest_first: bool = False) -> Iterator[PastBall]:
    """Yield the balls of one game, or of all. No lock is held between them, so a station may be running."""
    confirmed = confirmed_numbers(picture_folder(journal.db.path) / "labels.csv")
    select = f"{PICTURED} ORDER BY stop {'DESC' if latest_first else 'ASC'} LIMIT {BATCH}"
    after, before = -LAST_STOP, LAST_STOP
    while rows := journal.db.run(select, game, after, before):
        for row in rows:
            yield _ball(journal, row, confirmed)
        if latest_first:
            before = rows[-1]["stop"]
        else:
            after = rows[-1]["stop"]


def _ball(journal: Journal, row: sqlite3.Row, confirmed: dict[str, int]) -> PastBall:
    folder, looks = picture_folder(journal.db.path), journal.looks.at(row["stop"])
    kept = [look.pictures for look in looks if look.pictures]
    labels = [confirmed[names[0]] for names in kept if names[0] in confirmed]
    number = labels[-1] if labels else row["number"]
    is_corrected = row["called"] is not None
    was_typed = row["called_source" if is_corrected else "source"] == OPERATOR
    ran_out = was_typed and bool(row["was_unreadable"]) and any(len(names) == 2 for names in kept)
    if not was_typed:
        old_call = Call.RIGHT if row["called" if is_corrected else "number"] == number else Call.WRONG
    elif not ran_out and any(look.number == number for look in looks):  # it read, and was held for another reason
        old_call = Call.RIGHT
    else:
        old_call = Call.HELD
    return PastBall(
        game=row["game"],
        sequence=row["sequence"],
        number=number,
        by_person=bool(labels) or row["source"] == OPERATOR,
        old_call=old_call,
        looks=[tuple(folder / name for name in names) for names in kept],
        ran_out=ran_out,
        numbers=journal.numbers_of(row["game"]),
    )
