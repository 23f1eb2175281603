"""The journal's SQLite file. It has no write-ahead log, so that this one file holds all that was committed."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from numbra.device.journal import schema
from numbra.errors import StationError
from numbra.files import replace_file

BUSY_S = 60  # a backup keeps the writer waiting
TEMPORARY = ""  # SQLite's name for a database that spills to a file of its own, and goes when it is closed


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class Database:
    """One connection. Only the station opens it as `owner`, and only under the lock.

    The owner creates the file or migrates it. Anyone else reads an older journal through a migrated, temporary copy.
    """

    def __init__(self, path: Path, owner: bool = False, simulated: bool = False) -> None:
        self.path, self.is_copy = path, False
        self._file: os.stat_result | None = None
        if not owner and not path.is_file():
            raise StationError(f"{path}: no such journal; name it with --journal or --config")
        with self._explained():
            self._connection = sqlite3.connect(path, timeout=BUSY_S, isolation_level=None)
        try:
            with self._explained():
                self._prepare(owner, simulated)
        except StationError:
            self.close()
            raise
        self._file = path.stat()  # only now, as an empty file on a FAT disk has no lasting identity
        self._connection.row_factory = sqlite3.Row

    def _prepare(self, owner: bool, simulated: bool) -> None:
        self.run("PRAGMA synchronous = EXTRA")
        version = 0
        if not owner or self.value("SELECT count(*) FROM sqlite_schema"):
            if self.value("PRAGMA application_id") != schema.APPLICATION_ID:
                raise StationError(f"{self.path}: not a numbra journal")
            if (version := self.value("PRAGMA user_version")) > schema.VERSION:
                raise StationError(f"{self.path}: journal version {version} is newer than this numbra; upgrade numbra")
            if owner and self.simulated != simulated:
                kind = "real" if simulated else "simulated"
                raise StationError(
                    f"{self.path} holds {kind} draws, and the two kinds must not mix; use another journal"
                )
        if owner:
            self.run("PRAGMA journal_mode = DELETE")  # takes in the write-ahead log of version 1
        if owner or version == schema.VERSION:
            # Reusing the undo file makes a commit five times as quick. Windows keeps it open, so none may delete it.
            self.run("PRAGMA journal_mode = PERSIST")
        else:
            with closing(self._connection) as original:
                self._connection, self.is_copy = sqlite3.connect(TEMPORARY, isolation_level=None), True
                original.backup(self._connection)
        if version < schema.VERSION:
            self._connection.executescript(schema.migration(version, simulated))

    @property
    def simulated(self) -> bool:
        return bool(self.value("SELECT simulated FROM station"))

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

    def back_up(self, target: Path) -> None:
        """Write a whole and consistent copy to a new file. The station may be running."""
        if target.exists():
            raise StationError(f"{target} exists already; a backup never replaces a file, so give it a new name")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with replace_file(target) as draft, closing(sqlite3.connect(draft)) as copy:
                self._connection.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.Error as error:
            raise StationError(f"{target}: the backup cannot be written: {error}") from error

    @property
    def is_in_place(self) -> bool:
        """Whether the path still leads to the open file. If not, a restart would lose what is written."""
        with suppress(OSError):
            return self._file is not None and os.path.samestat(self.path.stat(), self._file)
        return False

    def check_in_place(self) -> None:
        if not self.is_in_place:
            raise StationError(f"{self.path}: the journal was moved, replaced or deleted while the station ran")

    def rescue(self) -> Path:
        """Save the open file, which has lost its name, under a new one."""
        target = self.path.with_stem(f"{self.path.stem}-rescued-{time.strftime('%Y%m%d-%H%M%S')}")
        self.path.with_name(f"{self.path.name}-journal").unlink(missing_ok=True)  # SQLite will not read past it
        self.back_up(target)
        return target

    def simulate_full_disk(self, full: bool) -> None:
        """Have SQLite fail as on a full disk once it needs another page, or lift that limit."""
        self.run(f"PRAGMA max_page_count = {1 if full else 2**32 - 2}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if self._file:
                self.check_in_place()
            full = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
            advice = "; free some space, and start again" if full else ""
            raise StationError(f"{self.path}: the journal cannot be used: {error}{advice}") from error
