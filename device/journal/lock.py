"""The lock that keeps a journal to one station."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from numbra.errors import StationError

LOCK_TRIES = 10  # `is_running` holds the lock for an instant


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
