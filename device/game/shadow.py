"""A second recognizer that reads the same frames. Only the journal hears of it."""

from collections.abc import Sequence

from numbra.device.journal.journal import Journal
from numbra.frontend.arrays import Picture
from numbra.reader import Reader
from numbra.results import BallReading


def compare_with_shadow(
    journal: Journal, reader: Reader, shadow: Reader | None, look: int, frames: Sequence[Picture], reading: BallReading
) -> None:
    if shadow and (other := shadow.read_ball(*frames)).number != reading.number:
        own, theirs = (seen.number if seen.accepted else seen.code for seen in (reading, other))
        journal.note("shadow", f"look {look}: {reader.name} {own}, {shadow.name} {theirs}")
