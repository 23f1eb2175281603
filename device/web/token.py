"""The operator's token. It is kept beside the journal, so that an open page still works after a restart."""

import os
import re
import secrets
import tempfile
from pathlib import Path

TOKEN = re.compile(rb"[\w-]{24,}")


def load_token(journal: Path) -> str:
    """Return the stored token. One that is missing or damaged, or that others could read, is replaced."""
    path = journal.with_name(f"{journal.name}.token")
    private = path.is_file() and path.stat().st_uid == os.geteuid() and not path.stat().st_mode & 0o077
    if private and TOKEN.fullmatch(stored := path.read_bytes().strip()):
        return stored.decode()
    token = secrets.token_urlsafe(18)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=f".{path.name}", delete=False) as draft:  # mode 600
        print(token, file=draft)
    Path(draft.name).replace(path)
    return token
