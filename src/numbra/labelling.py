"""What the station and `numbra label` agree on, as both write a folder's `labels.csv`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PERSON = "person"  # the label_source of a label that someone has confirmed


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    if sys.platform == "win32":  # no station runs there
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
