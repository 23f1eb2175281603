"""A second recognizer that reads the same frames. It changes no call."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from numbra.device.journal.journal import Journal
from numbra.device.models.kept import for_numbers
from numbra.frontend.arrays import Picture
from numbra.reader import Reader
from numbra.results import BallReading, Code


class Agreement(StrEnum):
    SAME = "both read the same"
    DIFFERENT = "they read different numbers"
    ONLY_SHADOW = "only the shadow read"
    ONLY_STATION = "only the station read"
    NEITHER = "neither read"


def _agreement(own: int | None, theirs: int | None) -> Agreement:
    if own is None:
        return Agreement.NEITHER if theirs is None else Agreement.ONLY_SHADOW
    if theirs is None:
        return Agreement.ONLY_STATION
    return Agreement.SAME if own == theirs else Agreement.DIFFERENT


class Shadow:
    """It journals each look on which it differs from the station, and counts all the looks at balls."""

    def __init__(self, reader: Reader, journal: Journal) -> None:
        self.name, self.sha256 = reader.name, reader.recognizer.sha256
        self._reader, self._journal = reader, journal
        self._looks = Counter(dict.fromkeys(Agreement, 0))  # another thread reads it, so it never gains a key

    def compare(self, station: Reader, look: int, frames: Sequence[Picture], reading: BallReading) -> None:
        other = for_numbers(self._reader, station.numbers).read_ball(*frames)
        if reading.code is Code.NO_BALL and not other.accepted:
            return
        self._looks[_agreement(reading.number, other.number)] += 1
        if other.number != reading.number:
            own, theirs = (seen.number if seen.accepted else seen.code for seen in (reading, other))
            self._journal.note("shadow", f"look {look}: {station.name} {own}, {self.name} {theirs}")

    @property
    def tally(self) -> str:
        counts = ", ".join(f"{agreement} in {looks}" for agreement, looks in self._looks.items())
        return f"The shadow, {self.name}, has had {self._looks.total()} looks: {counts}."

    def close_tally(self) -> None:
        """Journal the tally, and begin another."""
        self._journal.note("tally", self.tally)
        self._looks = Counter(dict.fromkeys(Agreement, 0))
