"""Check a set of balls before play."""

from collections import Counter
from collections.abc import Iterable

from numbra.numbers import parse_numbers
from numbra.results import BallReading, Code, SetCheck


def check_set(readings: Iterable[BallReading], numbers: str | Iterable[int]) -> SetCheck:
    """Return which of the numbers in play are missing or doubled among the balls of one picture or several.

    Example:
        >>> reader = numbra.Reader(numbers="1-75")
        >>> numbra.check_set(reader.read_balls("tray.jpg"), reader.numbers).missing
    """
    balls, wanted = list(readings), parse_numbers(numbers)
    clear = Counter(ball.guess for ball in balls if ball.guess is not None and ball.code in (None, Code.OUT_OF_RANGE))
    return SetCheck(
        missing=tuple(sorted(wanted - set(clear))),
        doubled=tuple(sorted(number for number, count in clear.items() if count > 1)),
        foreign=tuple(sorted(set(clear) - wanted)),
        unread=len(balls) - clear.total(),
    )
