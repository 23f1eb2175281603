"""What the detector makes of one frame. Nothing here needs a picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from numbra.ball.pipeline import BallTrace
from numbra.frontend.ball.outline import Outline
from numbra.frontend.video import Frame
from numbra.results import BallReading, Code

SAME_PLACE = 0.4  # in radii
SLOW_LOOKS_S = 0.25  # between looks that are further apart, a ball can come or go unseen
READINGS = 4  # that one unchanged face gets, and that a track keeps


class Appearance(Protocol):
    def likeness(self, other: Any) -> float:
        """Return about 1 for a ball in one pose, and about 0 for another pose or another ball."""


@dataclass(frozen=True, eq=False)
class Read:
    """One reading of a face. `print_at` is where its clearest print lies."""

    reading: BallReading
    face: Appearance
    trace: BallTrace | None = None
    print_at: complex | None = None

    @property
    def number(self) -> int:
        assert self.reading.guess is not None
        return self.reading.guess

    @property
    def hints(self) -> tuple[int, ...]:
        """Its guess, or for a part of a number, what that part looks like either way up."""
        if self.reading.code is Code.HALF_NUMBER and self.trace and self.trace.view:
            return tuple(map(int, self.trace.view.verdict.texts))
        return () if self.reading.guess is None else (self.reading.guess,)

    def refused(self, code: Code, reason: str, alternatives: tuple[int, ...] = ()) -> "Read":
        return replace(self, reading=replace(self.reading, code=code, reason=reason, alternatives=alternatives))


@dataclass(frozen=True, eq=False)
class Detection:
    """One ball in one frame. A face that has had its readings gets no more.

    `lay_there` says that the first frame showed the same thing in this place, and `is_small` that it fills little of
    the view.
    """

    place: Outline
    face: Appearance
    read: Read | None = None
    lay_there: bool = False
    is_small: bool = False


@dataclass(frozen=True)
class Look:
    """`vacated` are earlier detections whose places are now in plain view, and empty.

    A look `is_first` of a watch: nothing in it was seen to arrive.
    """

    time_s: float
    balls: tuple[Detection, ...]
    vacated: tuple[Detection, ...] = ()
    is_first: bool = False


class Detecting(Protocol):
    """The `Detector`, or a script that stands in for it."""

    def look(self, frame: Frame, sought: Sequence[Detection]) -> Look | None: ...

    def start_afresh(self) -> None: ...
