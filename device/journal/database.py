"""The journal's SQLite file: its version, its lock, and transactions that survive a power cut."""

import fcntl
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import IO, Any

from numbra.errors import StationError

APPLICATION_ID = int.from_bytes(b"nmbr")
SCHEMA_VERSION = 1
LOCK_TRIES = 10  # `is_running` holds the lock for an instant


class Database:
    """One connection. Only the station opens it with `create`, and only under `exclusive`."""

    def __init__(self, path: Path, create: bool = False, simulated: bool = False) -> None:
        self.path = path
        if not create and not path.is_file():
            raise StationError(f"{path}: no such journal; name it with --journal or --config")
        with self._explained():
            self._connection = sqlite3.connect(path, timeout=10, isolation_level=None)
        self._connection.row_factory = sqlite3.Row
        try:
            self._check(create, simulated)
        except StationError:
            self.close()
            raise

    def _check(self, create: bool, simulated: bool) -> None:
        self.run("PRAGMA synchronous = FULL")
        if create and not self.value("SELECT count(*) FROM sqlite_schema"):
            self.run("PRAGMA journal_mode = WAL")
            schema = (files("numbra.device.journal") / "migrations" / "1.sql").read_text("utf-8")
            stamps = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
            first_row = f"INSERT INTO station (simulated) VALUES ({simulated:d});"
            with self._explained():
                self._connection.executescript(f"BEGIN; {schema} {stamps} {first_row} COMMIT;")
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise StationError(f"{self.path}: not a numbra journal")
        if (version := self.value("PRAGMA user_version")) > SCHEMA_VERSION:
            raise StationError(f"{self.path}: journal version {version} is newer than this numbra; upgrade numbra")
        if create and self.value("SELECT simulated FROM station") != simulated:
            kind = "real" if simulated else "simulated"
            raise StationError(f"{self.path} holds {kind} draws, and the two kinds must not mix; use another journal")

    def close(self) -> None:
        self._connection.close()

    def run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with self._explained():
            return self._connection.execute(statement, values).fetchall()

    def value(self, statement: str, *values: object) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.run(statement, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the changes within all or nothing, and durable once the outermost transaction ends."""
        nested = self._connection.in_transaction
        self.run("SAVEPOINT part" if nested else "BEGIN IMMEDIATE")
        try:
            yield
            self.run("RELEASE part" if nested else "COMMIT")
        except BaseException:
            if self._connection.in_transaction:  # SQLite rolls back by itself when the disk is full
                for statement in ("ROLLBACK TO part", "RELEASE part") if nested else ("ROLLBACK",):
                    self.run(statement)
            raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            advice = "; free some space, and start again" if error.sqlite_errorcode == sqlite3.SQLITE_FULL else ""
            raise StationError(f"{self.path}: the journal cannot be used: {error}{advice}") from error


def _lock_path(journal: Path) -> Path:
    journal = journal.resolve()
    return journal.with_name(f"{journal.name}.lock")


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def exclusive(journal: Path) -> Iterator[None]:
    """Keep other stations off a journal. The kernel lifts the lock when its holder dies, however it dies."""
    journal.parent.mkdir(parents=True, exist_ok=True)
    with _lock_path(journal).open("a") as file:
        for _ in range(LOCK_TRIES):
            if _try_lock(file):
                yield
                return
            time.sleep(0.05)
    raise StationError(f"{journal}: another station is running on this journal")


def is_running(journal: Path) -> bool:
    if not _lock_path(journal).exists():
        return False
    with _lock_path(journal).open() as file:
        return not _try_lock(file)
