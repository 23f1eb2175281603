"""Game numbers for the link. A server drops a game and sequence that it has seen, so none may come twice."""

import math
import time
from datetime import UTC, datetime
from pathlib import Path

from numbra.errors import StationError

EPOCH_S = datetime(2020, 1, 1, tzinfo=UTC).timestamp()  # seconds since then fit a signed 32-bit integer until 2088
MARKERS = ".numbra-game-"  # an empty file whose name ends in the last number given out


def unused_game_number(folder: Path, after: int) -> int:
    """Return the seconds since 2020, which no other journal or computer has used, since this waits until they pass.

    A Raspberry Pi has no clock of its own, and may start in the past. So the number also exceeds `after`, and the last
    one that any journal in this folder took.
    """
    markers = list(folder.glob(f"{MARKERS}[0-9]*"))
    taken = [int(digits) for marker in markers if (digits := marker.name.removeprefix(MARKERS)).isdecimal()]
    seconds = time.time() - EPOCH_S
    number = max(math.ceil(seconds), max([after, *taken]) + 1)
    try:
        (folder / f"{MARKERS}{number}").touch()
        for marker in markers:
            marker.unlink(missing_ok=True)
    except OSError as error:
        raise StationError(f"{folder}: the game's number cannot be recorded ({error.strerror})") from error
    time.sleep(math.ceil(seconds) - seconds)
    return number
