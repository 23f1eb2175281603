"""What the station and `numbra label` agree on, as both write a folder's `labels.csv`."""

from pathlib import Path

from filelock import BaseFileLock, FileLock

PERSON = "person"  # the label_source of a label that someone has confirmed


def folder_lock(folder: Path) -> BaseFileLock:
    """Return the lock to hold while the folder's labels are read and written back."""
    return FileLock(folder / ".labels.lock")
