"""Decide on the tracks, so that each ball that is shown ends in one call or one refusal."""

from collections.abc import Callable
from dataclasses import replace

from numbra.ball.decision import Rules
from numbra.frontend.ball.outline import Outline, overlap
from numbra.results import BallReading, Code
from numbra.tracking.balls import OWED_A_VERDICT, SUCCESSION_S, UNREAD, Ball, Status, may_be_half
from numbra.tracking.evidence import AGREEING, AMONG, Poses, disagreement, is_mirrored, steady_guess, steady_reading
from numbra.tracking.looks import Read
from numbra.tracking.memory import Memory
from numbra.tracking.news import News, Sighting
from numbra.tracking.showing import is_alike, is_brought_on, is_explained, is_real, is_scenery, was_on_show
from numbra.tracking.stage import NEARBY, Stage
from numbra.tracking.tracks import Phase, Track, Tracks

SHOWN_S = 0.4  # an unread ball that stays for less was only passing
FAR_REST_S = 0.75  # a small ball must stay for this long, as it may be at the top of its flight
OVERDUE_S = 3.0  # after this, an unread ball needs a person, though the camera goes on trying
HIDDEN_S = 4.0  # a ball that is out of sight for this long has left
SURE = 0.999  # the confidence at which a track's new number is another ball, and no misreading
SWAPPED_S = 1.1  # this soon after a sudden change, so is any number that a finger on one digit could not give
SYMMETRIC_DIGITS = set("018")
MIRROR = "the camera's picture is a mirror image; add --mirror, or set camera.mirror in a station's config"


class Decider:
    """Give it the tracks after each look. `stage` may start as that of an earlier run.

    `may_call` says whether an accepted reading is enough for a call.
    """

    def __init__(self, rules: Rules, stage: Stage, may_call: Callable[[BallReading], bool]) -> None:
        self._rules = rules
        self._may_call = may_call
        self.memory = Memory(stage)
        self._is_mirrored = False
        self._now = Tracks()
        self._news: list[Sighting] = []

    def decide(self, now: Tracks) -> list[Sighting]:
        self._now, self._news = now, []
        followed = {ball.track.id: ball for ball in self.memory.balls if ball.gone_s is None}
        balls = [followed.get(track.id) or self.memory.add(track) for track in now.tracks]
        for ball, track in zip(balls, now.tracks, strict=True):
            self._move(ball, track)
        if now.is_fresh:
            self._tell_again()
        for ball in balls:
            if ball.track.phase is Phase.RESTING:
                self._weigh(ball)
        for ball in self.memory.balls:
            self._follow_up(ball)
        self.memory.forget(now.clock_s)
        return self._news

    def finish(self) -> list[Sighting]:
        """Refuse what is still unread. What lay there all along counts only if nothing else was shown."""
        self._news = []
        aside = [ball for ball in self.memory.balls if ball.status is Status.ASIDE]
        if aside and not self.memory.last:
            max(aside, key=lambda ball: ball.place.radius).status = Status.SHOWN
        for ball in self.memory.balls:
            self._settle(ball)
        return self._news

    def _move(self, ball: Ball, track: Track) -> None:
        """Give a ball its track after this look, and tell if it has left its place."""
        rest, ball.track = ball.track.rest, track
        if track.phase is Phase.GONE:
            self._see_off(ball)
        elif ball.status is not Status.PASSING and rest and track.rest and not overlap(track.rest.place, rest.place):
            self._tell(News.LEFT, ball, ball.read or ball.poses.refusal(), rest.place)
        elif ball is self.memory.last and ball.is_in_view:  # if it was hidden, it is still to be put down
            self.memory.make_last(ball)

    def _see_off(self, ball: Ball) -> None:
        memory = self.memory
        ball.gone_s = self._now.clock_s
        if ball.status is Status.PASSING:
            return
        if memory.stage.is_behind(ball.place):
            if ball.status is Status.REFUSED:  # the camera may have been moved back
                memory.stage = memory.stage.with_place(ball.place)
        elif ball.status is Status.ASIDE and was_on_show(ball, memory, self._now.clock_s):
            ball.status = Status.SHOWN
        self._tell(News.LEFT, ball, ball.read or ball.poses.refusal())

    def _tell_again(self) -> None:
        """Begin a new watch with news of the balls in view, as if each had just been found."""
        for ball in self.memory.balls:
            ball.swapped_in = ball.is_confirmed = False
            if ball.is_in_view and ball.read:
                self._tell(News.STILL_THERE, ball, ball.read)
            elif ball.is_in_view and ball.status in UNREAD:
                self._tell(News.SHOWN if ball.status is Status.SHOWN else News.OVERDUE, ball, ball.poses.refusal())

    def _weigh(self, ball: Ball) -> None:
        """Take in the latest look at a ball that is at rest."""
        track = ball.track
        ball.poses = ball.poses.with_readings(track.readings)
        if not ball.poses.clearest or (self.memory.stage.is_small(track.latest) and track.stayed_s < FAR_REST_S):
            return
        sure = steady_reading(track.readings, AGREEING if ball.has_arrived else AMONG)
        if ball.read:
            likely = steady_guess(track.readings) if self._has_just_changed(ball) else None
            self._read_again(ball, ball.read, sure or likely or ball.read)
            return
        if not sure or not self._may_call(sure.reading):
            sure = ball.poses.pooled(self._rules) or sure
        if sure:
            self._identify(ball, sure)
        else:
            self._leave_unread(ball)

    def _leave_unread(self, ball: Ball) -> None:
        """Say whether a ball that does not read is on show."""
        memory, track = self.memory, ball.track
        if ball.status is Status.PASSING and track.stayed_s >= SHOWN_S and is_real(ball, memory):
            memory.find_predecessor(ball)
            is_first_and_mirrored = not memory.last and is_mirrored(track.readings)
            if ball.before and ball.before.read and is_alike(ball, ball.before):
                self._repeat(ball, ball.before.read, ball.before)
            elif memory.stage.holds(ball.place) or is_first_and_mirrored or not is_explained(ball, memory):
                self._show(ball)
            else:
                self._set(ball, Status.ASIDE)
                ball.face_aside = track.latest.face
        elif ball.status is Status.ASIDE and is_brought_on(ball, memory):
            self._show(ball)
        if ball.status in OWED_A_VERDICT and is_mirrored(track.readings):
            self._is_mirrored = True
            self._refuse_as_mirrored(ball, track.readings[-1])

    def _identify(self, ball: Ball, sure: Read) -> None:
        """Give a ball its first number."""
        memory = self.memory
        memory.find_predecessor(ball)
        number, before = sure.number, ball.before
        if same := memory.known_as(ball, number):
            self._repeat(ball, sure, same)
        elif self._is_mirrored and set(str(number)) <= SYMMETRIC_DIGITS:  # it may be 18 for 81
            self._refuse_as_mirrored(ball, sure)
        elif before and before.read and may_be_half(sure, before.read.number):
            ball.poses = replace(ball.poses, clearest=disagreement(sure, before.read.number))
            self._leave_unread(ball)
        elif before and before.read and may_be_half(before.read, number):
            ball.id, ball.called_at = before.id, before.called_at
            self._complete(ball, before.read, sure)
        elif is_scenery(ball, memory):
            self._leave_unread(ball)
        elif not ball.has_arrived and ball.status not in UNREAD and not memory.is_in_front(ball):
            self._name(ball, sure)
            self._tell(News.FOUND, ball, sure)
        elif ball.has_arrived and memory.stage.is_behind(ball.place) and not before:
            reason = f"a ball reads {number}, but lies much further back than those that were shown"
            self._refuse(ball, sure.refused(Code.UNSURE, reason))
        elif not self._may_call(sure.reading):
            self._leave_unread(ball)
        else:
            if before and before.status in UNREAD and before.has_hinted_at(number):  # it was turned out of sight
                ball.take_over(before)
            self._call(ball, sure)

    def _read_again(self, ball: Ball, read: Read, sure: Read) -> None:
        """Take in a ball that has its number. Another number on the same track needs more than the usual confidence."""
        if sure.number == read.number:
            if sure is not read:
                ball.status, ball.is_confirmed = Status.READ, True
            self._tell_of_new_place(ball, read)
        elif sure.reading.accepted and self.memory.known_as(ball, sure.number):
            self._swap(ball, sure)
        elif may_be_half(sure, read.number):
            pass  # something hides its other digit
        elif may_be_half(read, sure.number) and sure.reading.accepted:
            self._complete(ball, read, sure)
        elif self._is_another_ball(ball, read, sure):
            self._swap(ball, sure)
        elif not self.memory.stage.is_beside(ball.place) and all(rival.number != sure.number for rival in ball.rivals):
            ball.rivals += (disagreement(sure, read.number),)
            self._set(ball, Status.CONTESTED)

    def _is_another_ball(self, ball: Ball, read: Read, new: Read) -> bool:
        share_a_digit = read.number // 10 == new.number // 10 or read.number % 10 == new.number % 10
        was_swapped = self._has_just_changed(ball) and not share_a_digit
        return new.reading.accepted and (new.reading.confidence >= SURE or was_swapped)

    def _has_just_changed(self, ball: Ball) -> bool:
        return self._now.clock_s - ball.track.changed_s < SWAPPED_S

    def _tell_of_new_place(self, ball: Ball, read: Read) -> None:
        assert ball.told_at
        if ball.place.radii_from(ball.told_at) < NEARBY or ball.track.stayed_s < SHOWN_S:
            return
        if ball.called_at is None and self.memory.is_in_front(ball):
            self._call(ball, read)
        else:
            self._repeat(ball, read, ball)

    def _swap(self, ball: Ball, sure: Read) -> None:
        """Put another ball on a track."""
        self._see_off(ball)
        other = self.memory.add(replace(ball.track, first_s=self._now.clock_s))
        other.swapped_in = ball.is_confirmed
        other.before = ball
        other.poses = Poses().with_readings((sure,))
        self._identify(other, sure)

    def _show(self, ball: Ball) -> None:
        memory = self.memory
        ball.status, ball.since_s = Status.SHOWN, ball.track.stay_began_s
        if not memory.stage.places and ball.has_arrived:
            memory.stage = memory.stage.with_place(ball.place)
        memory.make_last(ball)
        self._tell(News.SHOWN, ball, ball.poses.refusal())

    def _call(self, ball: Ball, sure: Read) -> None:
        memory = self.memory
        self._settle_earlier(ball, sure)
        news = News.READ_LATE if ball.status is Status.REFUSED else News.CALLED
        self._is_mirrored = False
        self._name(ball, sure)
        ball.called_at = ball.place
        was_put_down = ball.before is not None and not ball.before.read and memory.stage.is_beside(ball.place)
        if ball.has_arrived and not was_put_down:
            memory.stage = memory.stage.with_place(ball.place)
        memory.make_last(ball)
        self._tell(news, ball, sure)

    def _settle_earlier(self, ball: Ball, sure: Read) -> None:
        """Keep the order of the draw: the balls that were shown before one that is called get their refusals first."""
        for other in self.memory.balls:
            if other is ball or other.status not in OWED_A_VERDICT:
                continue
            is_same = not other.read and other.guess == sure.number
            if is_same and not other.is_in_view:  # it moved too fast to be followed
                ball.take_over(other)
            elif is_same:  # its screen was read first
                self._name(other, sure)
                other.called_at = other.place
            elif not other.is_in_view or other.since_s < ball.track.stay_began_s:
                self._settle(other)

    def _repeat(self, ball: Ball, sure: Read, same: Ball) -> None:
        memory, before = self.memory, ball.before
        if before and before.status in UNREAD and same is before.before:  # that was its blank side
            ball.take_over(before)
        elif same is before and ball.status not in UNREAD:
            ball.id = same.id
        self._name(ball, sure)
        ball.called_at, ball.lay_there = same.called_at, same.lay_there
        if same is memory.last and not same.is_in_view and not memory.stage.is_beside(ball.place):
            memory.make_last(ball)
        is_twice_in_view = same.track.phase is Phase.RESTING and not overlap(same.place, ball.place)
        if same is memory.last and is_twice_in_view and not same.lay_there and not memory.stage.is_screen(same.place):
            memory.stage = memory.stage.with_screen(ball.place)
        self._tell(News.REPEATED, ball, sure)

    def _complete(self, ball: Ball, digit: Read, sure: Read) -> None:
        self._name(ball, sure)
        self.memory.make_last(ball)
        reason = f"the ball that read as {digit.number} now reads {sure.number}, so a digit was hidden"
        self._tell(News.COMPLETED, ball, sure.refused(Code.HALF_NUMBER, reason, (digit.number, sure.number)))

    def _name(self, ball: Ball, sure: Read) -> None:
        self._set(ball, Status.READ)
        ball.read, ball.is_confirmed = sure, True
        ball.told_at = ball.place
        ball.lay_there = not ball.has_arrived

    def _refuse_as_mirrored(self, ball: Ball, read: Read) -> None:
        self._refuse(ball, replace(read, reading=replace(read.reading, guess=None)).refused(Code.MIRRORED, MIRROR))

    def _refuse(self, ball: Ball, refusal: Read) -> None:
        if ball.status is not Status.REFUSED:
            self._set(ball, Status.REFUSED)
            ball.poses = replace(ball.poses, clearest=refusal)
            self._tell(News.REFUSED, ball, refusal)

    def _settle(self, ball: Ball) -> None:
        """Give a ball the refusal that it is owed, if any."""
        if ball.status is Status.CONTESTED:
            ball.status = Status.READ
            self._tell(News.REFUSED, ball, ball.rivals[-1])
        elif ball.status in OWED_A_VERDICT:
            self._refuse(ball, ball.poses.refusal())

    def _follow_up(self, ball: Ball) -> None:
        """Act on the time that has passed. A ball that has gone waits a moment, as its next track may read."""
        clock_s = self._now.clock_s
        has_left = ball.gone_for_s(clock_s) > SUCCESSION_S + SHOWN_S or clock_s - ball.track.seen_s > HIDDEN_S
        is_overdue = clock_s - ball.since_s >= OVERDUE_S
        if has_left or (is_overdue and ball.status is Status.CONTESTED):
            self._settle(ball)
        elif is_overdue and ball.status is Status.SHOWN:
            ball.status = Status.OVERDUE
            self._tell(News.OVERDUE, ball, ball.poses.refusal())

    def _set(self, ball: Ball, status: Status) -> None:
        ball.status, ball.since_s = status, self._now.clock_s

    def _tell(self, news: News, ball: Ball, read: Read, place: Outline | None = None) -> None:
        rest = ball.track.rest
        place = place or (rest.place if rest and not ball.is_in_view else ball.place)
        reading = replace(read.reading, time_s=round(self._now.time_s or 0, 3))
        self._news.append(Sighting(news, ball.id, ball.has_arrived, ball.is_in_view, place, reading, read.trace))
