"""Find out what is in the reading pocket: look, and roll for another look, a bounded number of times."""

from dataclasses import dataclass
from time import perf_counter

from numbra.ball.calling import is_fit_to_call, rests_on_one_print
from numbra.ball.pipeline import BallTrace, has_rolled
from numbra.device.config import ReadingSettings
from numbra.device.game.shadow import Shadow
from numbra.device.game.vitals import Vitals
from numbra.device.hardware.carousel import Carousel
from numbra.device.hardware.empty_pockets import EmptyPockets
from numbra.device.journal.journal import Journal
from numbra.device.journal.pictures import Pictures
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


def conclude(readings: list[BallReading], agreeing: int, threshold: float) -> Finding | None:
    """Return what the looks so far settle, or None if another is needed."""
    accepted = [reading for reading in readings if reading.accepted]
    numbers = sorted({reading.number or 0 for reading in accepted})
    if len(numbers) > 1:
        return Finding(reason=f"two looks disagree: {numbers[0]} and {numbers[1]}")
    # A ball that is hard to read gets many looks, and one of them may be sure and wrong.
    guesses = [reading.guess for reading in readings if reading.guess is not None]
    borne_out = len(guesses) > 1 or any(reading.confidence >= SURE_ALONE for reading in accepted)
    # Looks that each rest on one print may all show the same damage. They do not add up: most of them must be sure.
    if all(map(rests_on_one_print, accepted)):
        borne_out &= 2 * len(accepted) > len(guesses)
        borne_out &= any(is_fit_to_call(reading, threshold) for reading in accepted)
    if borne_out and len(accepted) >= max(agreeing, 2 * (len(set(guesses)) > 1)):
        return Finding(number=numbers[0], confidence=min(reading.confidence for reading in accepted))
    if len(readings) >= EMPTY_LOOKS and all(reading.code is Code.NO_BALL for reading in readings):
        return Finding(empty=True)
    return None


class Inspector:
    def __init__(
        self,
        carousel: Carousel,
        journal: Journal,
        pictures: Pictures,
        settings: ReadingSettings,
        reader: Reader,
        shadow: Shadow | None,
        vitals: Vitals,
    ) -> None:
        self._carousel, self._journal, self._pictures, self._settings = carousel, journal, pictures, settings
        self.reader, self._shadow, self._vitals = reader, shadow, vitals
        self._empty_pockets = EmptyPockets(journal.db.path)

    def inspect(self, stop: int | None, in_game: bool = True) -> Finding:
        """Journal each look under `stop`, which is None while in doubt. Outside a game, any ball will do unread."""
        traces: list[BallTrace] = []
        repeats, looks = 0, self._settings.max_rolls + 1
        for look in range(looks):
            if look:
                self._carousel.roll()
            trace = self._look(stop)
            if repeats_a_look(trace, traces):
                repeats += 1
                continue
            traces.append(trace)
            agreeing = self._settings.agreeing_looks if in_game else 1
            if finding := conclude([seen.reading for seen in traces], agreeing, self.reader.threshold):
                return finding
            if not in_game and trace.reading.code is not Code.NO_BALL:
                return Finding(reason="something is in the pocket")
        reasons = [seen.reading.reason for seen in traces if seen.reading.reason]
        if repeats and (not reasons or 2 * repeats >= looks):
            reasons.append("the ball did not roll between them; check the roller")
        return Finding(reason="; ".join([f"no sure number in {looks} looks", *reasons[-1:]]))

    def _look(self, stop: int | None) -> BallTrace:
        self._vitals.beat()  # a hard ball may take many looks
        start = perf_counter()
        frames = self._carousel.expose()
        for _ in frames:
            self._vitals.note_frame()
        try:
            trace = self.reader.trace_ball(*frames)
        except ImageError as error:
            raise HardwareError(f"the camera's frames cannot be used: {error}") from error
        known_empty = self._empty_pockets.match(frames)
        if known_empty:
            trace.reading = BallReading(code=Code.NO_BALL, reason="the pocket looks as it does when it is empty")
        has_ball = trace.reading.code is not Code.NO_BALL
        seconds = perf_counter() - start
        self._vitals.looks.observe(seconds)
        look = self._journal.looks.record(stop, trace.reading, 1e3 * seconds)
        self._pictures.keep(look, frames, wanted=has_ball and stop is not None)
        if self._shadow and stop is not None and not known_empty:
            self._shadow.compare(self.reader, look, frames, trace.reading)
        return trace


def repeats_a_look(trace: BallTrace, earlier: list[BallTrace]) -> bool:
    """Return whether a look gives the same guess from the same pose as an earlier one: that is no second opinion."""
    guess = trace.reading.guess
    return guess is not None and any(seen.reading.guess == guess and not has_rolled(seen, trace) for seen in earlier)
