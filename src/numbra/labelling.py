"""What the station and `numbra label` agree on, as both write a folder's `labels.csv`."""

import re
from pathlib import Path

from filelock import BaseFileLock, FileLock

PERSON = "person"  # the label_source of a label that someone has confirmed
DELIMITERS = ",;\t"


def folder_lock(folder: Path) -> BaseFileLock:
    """Return the lock to hold while the folder's labels are read and written back."""
    return FileLock(folder / ".labels.lock")


def column_names(header: list[str]) -> list[str]:
    """Return the names in a header as numbra spells them, however a person has typed them."""
    return [re.sub(r"[\s-]+", "_", name.strip().lower()) for name in header]
