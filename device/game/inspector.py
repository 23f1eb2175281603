"""Find out what is in the reading pocket: look, and roll for another look, a bounded number of times."""

from dataclasses import dataclass
from time import perf_counter

from numbra.ball.pipeline import BallTrace
from numbra.device.config import ReadingSettings
from numbra.device.hardware.carousel import Machine
from numbra.device.journal.journal import Journal
from numbra.device.journal.pictures import Evidence
from numbra.errors import HardwareError, ImageError
from numbra.reader import Reader
from numbra.results import BallReading, Code

SURE_ALONE = 0.999  # a less confident look needs another that at least guesses the same
EMPTY_LOOKS = 2  # a pocket taken for empty loses its ball, so even fast mode looks twice


@dataclass(frozen=True)
class Finding:
    """An empty pocket; or a ball with its number; or a ball with the reason why it has none."""

    empty: bool = False
    number: int | None = None
    confidence: float | None = None
    reason: str = ""


def conclude(readings: list[BallReading], agreeing: int) -> Finding | None:
    """Return what the looks so far settle, or None if another is needed."""
    accepted = [reading for reading in readings if reading.accepted]
    numbers = sorted({reading.number or 0 for reading in accepted})
    if len(numbers) > 1:
        return Finding(reason=f"two looks disagree: {numbers[0]} and {numbers[1]}")
    # A ball that is hard to read gets many looks, and one of them may be sure and wrong.
    guesses = [reading.guess for reading in readings if reading.guess is not None]
    borne_out = len(guesses) > 1 or any(reading.confidence >= SURE_ALONE for reading in accepted)
    if borne_out and len(accepted) >= max(agreeing, 2 * (len(set(guesses)) > 1)):
        return Finding(number=numbers[0], confidence=min(reading.confidence for reading in accepted))
    if len(readings) >= EMPTY_LOOKS and all(reading.code is Code.NO_BALL for reading in readings):
        return Finding(empty=True)
    return None


class Inspector:
    """`shadow` reads the same frames, and only the journal hears of it."""

    def __init__(
        self, machine: Machine, journal: Journal, evidence: Evidence, settings: ReadingSettings, shadow: Reader | None
    ) -> None:
        self._machine, self._journal, self._evidence, self._settings = machine, journal, evidence, settings
        self.reader, self._shadow = Reader(settings.recognizer, numbers=settings.numbers), shadow
        self.agreeing = 2 if settings.mode == "safe" else 1
        self.last_ball: BallTrace | None = None

    def inspect(self, stop: int | None, in_game: bool = True) -> Finding:
        """Journal each look under `stop`, unless that is in doubt (None). Outside a game, any ball will do unread."""
        agreeing = self.agreeing if in_game else 1
        readings: list[BallReading] = []
        for look in range(self._settings.max_rolls + 1):
            if look:
                self._machine.roll()
            readings.append(self._look(stop))
            if finding := conclude(readings, agreeing):
                return finding
            if not in_game and readings[-1].code is not Code.NO_BALL:
                break
        reason = next(reading.reason for reading in reversed(readings) if reading.reason)
        return Finding(reason=f"no sure number in {len(readings)} looks; {reason}")

    def _look(self, stop: int | None) -> BallReading:
        start = perf_counter()
        frames = self._machine.expose()
        try:
            trace = self.reader.trace_ball(*frames)
        except ImageError as error:
            raise HardwareError(f"the camera's frames cannot be used: {error}") from error
        milliseconds, reading = 1e3 * (perf_counter() - start), trace.reading
        if reading.code is not Code.NO_BALL:
            self.last_ball = trace
        if stop is not None:
            look = self._journal.record_look(stop, reading, milliseconds)
            if reading.code is not Code.NO_BALL:
                self._evidence.keep(look, frames)
            if self._shadow and (other := self._shadow.read_ball(*frames)).number != reading.number:
                said = [
                    f"{r.name} {seen.number if seen.accepted else seen.code}"
                    for r, seen in ((self.reader, reading), (self._shadow, other))
                ]
                self._journal.note("shadow", f"look {look}: {said[0]}, {said[1]}")
        return reading
