"""Replace a file whole, so that neither a reader nor a crash finds half of it."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Windows does not replace a file that is open, and its virus scanner and indexer open each new file for a moment.
RETRIES, RETRY_S = 10, 0.05


@contextmanager
def replace_file(path: Path) -> Iterator[Path]:
    """Yield the name of a draft, which takes the place of `path` if the block ends well, and is deleted if not.

    Close the draft within the block.

    Example:
        >>> with replace_file(Path("notes.txt")) as draft:
        ...     draft.write_text("whole", "utf-8")
    """
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    draft.unlink(missing_ok=True)  # a process that had this id was killed
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        _rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _rename(draft: Path, path: Path) -> Path:
    for _ in range(RETRIES):
        with suppress(PermissionError):
            return draft.replace(path)
        time.sleep(RETRY_S)
    return draft.replace(path)
