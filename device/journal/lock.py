"""The lock that keeps a journal to one station. On Unix it is `flock` on `NAME.lock`, as in every release."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from numbra.errors import StationError

PATIENCE_S = 0.5  # `is_running` holds the lock for an instant


def _lock_path(journal: Path) -> Path:
    journal = journal.resolve()
    return journal.with_name(f"{journal.name}.lock")


@contextmanager
def exclusive(journal: Path) -> Iterator[None]:
    """Keep other stations off a journal. The kernel lifts the lock when its holder dies, however it dies."""
    journal.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(_lock_path(journal), thread_local=False).acquire(PATIENCE_S)
    except Timeout as error:
        raise StationError(f"{journal}: another station is running on this journal") from error
    with held:
        yield


def is_running(journal: Path) -> bool:
    if not _lock_path(journal).exists():
        return False
    try:
        with FileLock(_lock_path(journal), timeout=0):
            return False
    except Timeout:
        return True
