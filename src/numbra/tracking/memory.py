"""The balls that are in view or have lately gone, and which of them a new one may be."""

from collections import deque
from itertools import count

from numbra.frontend.ball.outline import overlap
from numbra.tracking.balls import Ball, Status
from numbra.tracking.stage import NEARBY, Stage
from numbra.tracking.tracks import SAME_SIZE, Phase, Track

MOVED_S, PUT_DOWN_S = 5.0, 30.0  # how long any ball, and one that was just shown, may take to turn up elsewhere


class Memory:
    """`last` is the last ball that was shown."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.balls: list[Ball] = []
        self.last: Ball | None = None
        self._lifted: deque[Ball] = deque(maxlen=2)  # the last and the one before, until they turn up elsewhere
        self._ids = count(1)

    def add(self, track: Track) -> Ball:
        self.balls.append(Ball(next(self._ids), track))
        return self.balls[-1]

    def make_last(self, ball: Ball) -> None:
        """It takes the place of any earlier track of the same ball."""
        others = [other for other in self._lifted if other.id != ball.id]
        self._lifted = deque([*others, ball], self._lifted.maxlen)
        self.last = ball

    def forget(self, clock_s: float) -> None:
        """Let go of the balls that have been gone for too long to turn up elsewhere."""
        for ball in [ball for ball in self.balls if ball.gone_s is not None]:
            kept_s = PUT_DOWN_S if ball is self.last or ball in self._lifted else MOVED_S
            if ball.status is Status.PASSING or ball.gone_for_s(clock_s) > kept_s:
                self.balls.remove(ball)
                ball.before = None
                if ball in self._lifted:
                    self._lifted.remove(ball)

    def find_predecessor(self, ball: Ball) -> None:
        """Note the ball that a new one may be: that which vanished where it appeared, or one that is now put down."""
        if ball.status is not Status.PASSING or ball.before:
            return
        ball.before = self._vanished_at(ball)
        lifted = next((other for other in reversed(self._lifted) if not other.is_in_view), None)
        if lifted and not ball.before and ball.has_arrived and self.stage.is_beside(ball.place):
            ball.before = lifted
            self._lifted.remove(lifted)

    def _vanished_at(self, ball: Ball) -> Ball | None:
        gone = [other for other in self.balls if other.status is not Status.PASSING and not other.is_in_view]
        here = [other for other in gone if overlap(ball.track.entry, other.place) and overlap(ball.place, other.place)]
        last = max(here, key=lambda other: other.track.seen_s, default=None)
        return None if not last or last.had_left_before(ball) else last

    def known_as(self, ball: Ball, number: int) -> Ball | None:
        """Return the ball with this number that this one repeats, if any."""
        before = ball.before
        if before and not before.read and before.before and overlap(before.place, before.before.place):
            before = before.before  # it was turned to a blank side, and back
        if before and before.number == number:
            return before
        namesakes = (other for other in self.balls if other is not ball and other.number == number)
        return next((other for other in namesakes if not self._is_drawn_despite(ball, other)), None)

    def _is_drawn_despite(self, ball: Ball, namesake: Ball) -> bool:
        """Return whether a ball is being shown anew, though its number is known."""
        if namesake.called_at is None:
            return self.is_in_front(ball)
        stays_put = namesake.gone_s is None and namesake.track.phase in (Phase.RESTING, Phase.HIDDEN)
        lies_elsewhere = stays_put and namesake.place.radii_from(ball.place) > NEARBY
        is_drawn = ball.has_arrived and (ball.track.came_in or self.stage.holds(ball.place))
        if namesake.lay_there and lies_elsewhere and is_drawn:  # a sign, or a spare ball of another set
            return True
        is_in_its_place = ball.place.radii_from(namesake.called_at) < NEARBY
        return is_in_its_place and (lies_elsewhere or namesake.had_left_before(ball))

    def is_in_front(self, ball: Ball) -> bool:
        """Return whether a ball is on the stage, or as large as the last one while there is no stage."""
        if self.stage.places or not self.last:
            return not self.stage.is_beside(ball.place)
        return ball.place.radius > self.last.place.radius / SAME_SIZE
