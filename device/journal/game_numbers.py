"""Game numbers for the link. A server drops a game and sequence that it has seen, so none may come twice."""

import math
import random
import socket
import time
import uuid
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from numbra.errors import StationError

EPOCH_S = datetime(2020, 1, 1, tzinfo=UTC).timestamp()
OFFSETS = 500_000_000  # with the largest, the seconds since 2020 fit a signed 32-bit integer until 2072
MARKERS = ".numbra-game-"  # an empty file whose name ends in the last number given out


def unused_game_number(journal: Path, after: int) -> int:
    """Return the seconds since 2020, plus an offset of this station's own, and wait until that second has passed.

    A Raspberry Pi has no clock of its own, and may start in the past. So the number also exceeds `after`, and the last
    one that any journal in this folder took.
    """
    folder = journal.resolve().parent
    offset = random.Random(f"{uuid.getnode()} {socket.gethostname()} {folder}").randrange(OFFSETS)
    markers = list(folder.glob(f"{MARKERS}[0-9]*"))
    taken = [int(digits) for marker in markers if (digits := marker.name.removeprefix(MARKERS)).isdecimal()]
    seconds = time.time() - EPOCH_S
    try:
        number = _claim(folder, max(math.ceil(seconds) + offset, max([after, *taken]) + 1))
        time.sleep(math.ceil(seconds) - seconds)
        for marker in markers:
            marker.unlink(missing_ok=True)
    except OSError as error:
        raise StationError(f"{folder}: the game's number cannot be recorded ({error.strerror})") from error
    return number


def _claim(folder: Path, least: int) -> int:
    """Return the first number whose marker no other station in this folder has just made."""
    for number in count(least):
        try:
            (folder / f"{MARKERS}{number}").touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return number
