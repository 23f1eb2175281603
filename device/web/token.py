"""The operator's token. It is kept beside the journal, so that an open page still works after a restart."""

import os
import re
import secrets
import sys
from pathlib import Path

from numbra.files import replace_file

TOKEN = re.compile(rb"[\w-]{24,}")


def load_token(journal: Path) -> str:
    """Return the stored token. One that is missing or damaged, or that others could read, is replaced."""
    path = journal.with_name(f"{journal.name}.token")
    if path.is_file() and _is_private(path) and TOKEN.fullmatch(stored := path.read_bytes().strip()):
        return stored.decode()
    token = secrets.token_urlsafe(18)
    with replace_file(path) as draft:
        draft.touch(0o600, exist_ok=False)
        draft.write_text(f"{token}\n", "ascii")
    return token


def _is_private(path: Path) -> bool:
    if sys.platform == "win32":  # a file has no mode there: it is as private as its folder
        return True
    status = path.stat()
    return status.st_uid == os.geteuid() and not status.st_mode & 0o077
