"""What the readings of one ball say together.

Frames of a still ball repeat each other's errors, so their confidences are never added up: the middle one counts.
Another pose shows other prints, or the same print in other light, and does add to the evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from numbra.ball.decision import Rules
from numbra.frontend.ball.rolling import SAME_POSE
from numbra.results import Code
from numbra.tracking.looks import Read

AGREEING, AMONG = 2, 3  # readings that must be sure of a number, among the last few
LIKELY = 0.5  # the confidence from which a pose speaks for its guess, and against any other
SECOND_POSE = 0.5  # the weight of its evidence: both poses may show the same scratch
KEPT_POSES = 8


def _clarity(read: Read) -> tuple[bool, float]:
    return read.reading.code is not Code.NO_PRINT, read.reading.confidence


def steady_reading(readings: Sequence[Read], agreeing: int = AGREEING) -> Read | None:
    """Return the middle one of the last readings, if most are sure of one number, and none of another."""
    sure = [read for read in readings[-AMONG:] if read.reading.accepted]
    numbers = {read.number for read in readings if read.reading.accepted}
    if len(sure) < agreeing or len(numbers) > 1:
        return None
    return sorted(sure, key=_clarity)[-AGREEING]


def steady_guess(readings: Sequence[Read]) -> Read | None:
    """Return the last reading, if the last few all find one number likely."""
    last = readings[-AMONG:]
    guesses = {read.reading.guess if read.reading.confidence > LIKELY else None for read in last}
    return last[-1] if len(last) == AMONG and len(guesses) == 1 and None not in guesses else None


def is_mirrored(readings: Sequence[Read]) -> bool:
    return len(readings) >= AMONG and all(read.reading.code is Code.MIRRORED for read in readings[-AMONG:])


def disagreement(read: Read, earlier: int) -> Read:
    reason = f"the ball has read as {earlier} and as {read.number}"
    return read.refused(Code.DISAGREEMENT, reason, (earlier, read.number))


@dataclass(frozen=True)
class Poses:
    """The first reading of each pose in which a ball had a likely guess, its clearest reading, and its latest."""

    likely: tuple[Read, ...] = ()
    clearest: Read | None = None
    latest: Read | None = None

    def with_readings(self, readings: Sequence[Read]) -> "Poses":
        """Return these poses with those of the readings that follow the latest."""
        new = readings[readings.index(self.latest) + 1 :] if self.latest in readings else readings
        poses = self
        for read in new:
            likely = (*poses.likely[1 - KEPT_POSES :], read) if poses._is_new_pose(read) else poses.likely
            poses = Poses(likely, max(poses.clearest or read, read, key=_clarity), read)
        return poses

    def _is_new_pose(self, read: Read) -> bool:
        if read.reading.guess is None or read.reading.confidence < LIKELY:
            return False
        alike = (pose for pose in reversed(self.likely) if pose.number == read.number)
        return not any(read.face.likeness(pose.face) > SAME_POSE for pose in alike)

    def pooled(self, rules: Rules) -> Read | None:
        """Return a call that the two best poses support together, if no pose speaks against it."""
        usable = [pose for pose in self.likely if pose.reading.code in (None, Code.UNSURE)]
        if len(usable) < 2 or len({pose.number for pose in self.likely}) > 1:
            return None
        *_, second, best = sorted(usable, key=_clarity)
        confidence = 1 - (1 - best.reading.confidence) * (1 - second.reading.confidence) ** SECOND_POSE
        is_lone = best.number < 10  # a finger can hide the other digit in every pose
        if is_lone or best.number not in rules.numbers or confidence < rules.threshold:
            return None
        return replace(best, reading=replace(best.reading, confidence=confidence, code=None, reason=None))

    def refusal(self) -> Read:
        """Return the clearest reading, with the reason why it is no call."""
        assert self.clearest
        if not self.clearest.reading.accepted:
            return self.clearest
        others = [pose for pose in self.likely if pose.reading.accepted and pose.number != self.clearest.number]
        if others:
            return disagreement(self.clearest, others[0].number)
        return self.clearest.refused(Code.UNSURE, f"the best guess, {self.clearest.number}, is not sure enough to call")
