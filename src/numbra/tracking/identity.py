"""What is known of each track's ball, and which other ball it may be. A ball's identity is its number."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from numbra.ball.finding import overlap
from numbra.frontend.ball.outline import Outline
from numbra.tracking.evidence import Poses
from numbra.tracking.looks import Appearance, Read
from numbra.tracking.stage import NEARBY
from numbra.tracking.tracks import IN_VIEW, Phase, Track

SUCCESSION_S = 0.6  # a ball that appears this soon after one has left its place may be the same


class Status(Enum):
    PASSING = auto()
    ASIDE = auto()  # unread, and not on show: part of the room, or a ball that was put down
    SHOWN = auto()
    OVERDUE = auto()
    REFUSED = auto()
    READ = auto()
    CONTESTED = auto()  # it was read, and has since seemed to show another number


UNREAD = (Status.SHOWN, Status.OVERDUE, Status.REFUSED)
OWED_A_VERDICT = (Status.SHOWN, Status.OVERDUE, Status.CONTESTED)


@dataclass(eq=False)
class Ball:
    """`since_s` is when it got its status. `before` is the ball that it may be, and `gone_s` when its track ended.

    `read` gave its number, `called_at` is where that number was called, and `told_at` where it was last reported.
    `rivals` are readings of other numbers. A ball that `lay_there` had not been seen to arrive when it was read.
    """

    id: int
    track: Track
    status: Status = Status.PASSING
    since_s: float = 0.0
    poses: Poses = field(default_factory=Poses)
    before: "Ball | None" = None
    gone_s: float | None = None
    read: Read | None = None
    called_at: Outline | None = None
    told_at: Outline | None = None
    rivals: tuple[Read, ...] = ()
    lay_there: bool = False
    face_aside: Appearance | None = None  # as it was set aside

    @property
    def number(self) -> int | None:
        return self.read.reading.guess if self.read else None

    @property
    def guess(self) -> int | None:
        return self.poses.clearest.reading.guess if self.poses.clearest else None

    @property
    def is_in_view(self) -> bool:
        return self.gone_s is None and self.track.phase in IN_VIEW

    def had_left_before(self, other: "Ball") -> bool:
        return self.gone_s is not None and self.gone_s <= other.track.first_s - SUCCESSION_S


def is_half(digit: int | None, number: int | None) -> bool:
    return digit is not None and number is not None and digit < 10 <= number and str(digit) in str(number)


def vanished_at(ball: Ball, others: Sequence[Ball]) -> Ball | None:
    """Return the ball that was last seen where this one first was, unless it was seen to leave well before."""
    gone = [other for other in others if other.status is not Status.PASSING and not other.is_in_view]
    ends = ball.track.entry, ball.track.place
    here = [other for other in gone if all(overlap(place, other.track.place) for place in ends)]
    last = max(here, key=lambda other: other.track.seen_s, default=None)
    return None if not last or last.had_left_before(ball) else last


def known_as(ball: Ball, number: int, others: Sequence[Ball]) -> Ball | None:
    """Return the ball with this number that this one repeats, unless that has made way and is being shown anew."""
    if ball.before and ball.before.number == number:
        return ball.before
    place = ball.track.place
    for other in others:
        if other is ball or other.number != number:
            continue
        stays_put = other.gone_s is None and other.track.phase in (Phase.RESTING, Phase.HIDDEN)
        lies_elsewhere = stays_put and other.track.place.radii_from(place) > NEARBY
        if other.lay_there and lies_elsewhere and ball.track.has_arrived:  # a sign, or a spare ball of another set
            continue
        is_in_its_place = other.called_at is not None and place.radii_from(other.called_at) < NEARBY
        if not (is_in_its_place and (lies_elsewhere or other.had_left_before(ball))):
            return other
    return None
