"""What is known of the ball on a track."""

from dataclasses import dataclass, field
from enum import Enum, auto

from numbra.ball.calling import rests_on_one_print
from numbra.frontend.ball.outline import Outline
from numbra.tracking.evidence import LIKELY, Poses
from numbra.tracking.looks import Appearance, Read
from numbra.tracking.tracks import IN_VIEW, Track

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
    is_confirmed: bool = False  # it has shown its number during this watch
    swapped_in: bool = False  # it took another's place on the same track, during this watch
    face_aside: Appearance | None = None  # as it was set aside

    @property
    def place(self) -> Outline:
        return self.track.place

    @property
    def number(self) -> int | None:
        return self.read.reading.guess if self.read else None

    @property
    def guess(self) -> int | None:
        return self.poses.clearest.reading.guess if self.poses.clearest else None

    @property
    def confidence(self) -> float:
        return self.poses.clearest.reading.confidence if self.poses.clearest else 0.0

    @property
    def has_arrived(self) -> bool:
        return self.swapped_in or self.track.has_arrived

    @property
    def is_in_view(self) -> bool:
        return self.gone_s is None and self.track.phase in IN_VIEW

    def gone_for_s(self, clock_s: float) -> float:
        return 0.0 if self.gone_s is None else clock_s - self.gone_s

    def has_hinted_at(self, number: int) -> bool:
        """Return whether its best guess is a number, or a doubtful half of it. A likely digit is a ball of its own."""
        clearest = self.poses.clearest
        if not clearest or self.confidence > LIKELY:
            return self.guess == number
        return any(hint == number or _is_half(hint, number) for hint in clearest.hints)

    def take_over(self, earlier: "Ball") -> None:
        """Become the unread ball of an earlier track, which is then owed nothing."""
        self.id, self.status = earlier.id, earlier.status
        earlier.status = Status.PASSING

    def had_left_before(self, other: "Ball") -> bool:
        return self.gone_s is not None and self.gone_s <= other.track.first_s - SUCCESSION_S


def may_be_half(read: Read, number: int) -> bool:
    """Return whether a reading may be one digit of a number. A finger does not hide the other on two prints at once."""
    digit = read.reading.guess
    return digit is not None and _is_half(digit, number) and rests_on_one_print(read.reading)


def _is_half(digit: int, number: int) -> bool:
    return digit < 10 <= number and str(digit) in str(number)
