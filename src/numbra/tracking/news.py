"""What the tracks come to: news of each ball."""

from dataclasses import dataclass
from enum import Enum, auto

from numbra.ball.pipeline import BallTrace
from numbra.frontend.ball.outline import Outline
from numbra.results import BallReading


class News(Enum):
    SHOWN = auto()  # it is on show, and unread so far
    OVERDUE = auto()  # and has been for some seconds
    REFUSED = auto()
    CALLED = auto()
    READ_LATE = auto()  # it reads after all, but has had its refusal
    REPEATED = auto()  # a known ball is in another place, or on a screen
    FOUND = auto()  # it reads, but lay in the background from the start
    STILL_THERE = auto()  # a known ball is in view as a new watch begins
    COMPLETED = auto()  # a refusal: the digit that was called is half of this ball's number
    LEFT = auto()


@dataclass(frozen=True)
class Sighting:
    """`ball` is the same in all news of one ball. One that has not `arrived` was in view when the watch began."""

    news: News
    ball: int
    arrived: bool
    is_in_view: bool
    place: Outline
    reading: BallReading
    trace: BallTrace | None = None
