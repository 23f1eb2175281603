"""Decide on the tracks, so that each ball that is shown ends in one call or one refusal."""

from dataclasses import replace
from itertools import count

from numbra.ball.decision import Rules
from numbra.ball.finding import BALL, overlap
from numbra.frontend.ball.rolling import SAME_POSE
from numbra.results import Code
from numbra.tracking.evidence import AMONG, LIKELY, Poses, disagreement, is_mirrored, steady_reading
from numbra.tracking.identity import OWED_A_VERDICT, SUCCESSION_S, UNREAD, Ball, Status, is_half, known_as, vanished_at
from numbra.tracking.looks import Read
from numbra.tracking.news import News, Sighting
from numbra.tracking.stage import NEARBY, Stage
from numbra.tracking.tracks import Phase, Track, Tracks, is_same_size

SHOWN_S = 0.4  # an unread ball that stays for less was only passing
FAR_REST_S = 0.75  # a small ball must stay for this long, as it may be at the top of its flight
OVERDUE_S = 3.0  # after this, an unread ball needs a person, though the camera goes on trying
HIDDEN_S = 4.0  # a ball that is out of sight for this long has left
MOVED_S, PUT_DOWN_S = 5.0, 30.0  # how long any ball, and the last one shown, may take to turn up elsewhere
PLAINLY_A_BALL, ON_STAGE = 0.999, 0.9  # the belief that a circle needs, and what is enough where balls are shown
SURE = 0.999  # the confidence at which a track's new number is another ball, and no misreading
TURNED = 0.5  # the likeness below which a thing that was set aside has been turned, and may be read
SYMMETRIC_DIGITS = set("018")
MIRROR = "the camera's picture is a mirror image; add --mirror, or set camera.mirror in a station's config"


class Decider:
    """Give it the tracks after each look. `stage` may start as that of an earlier run."""

    def __init__(self, rules: Rules, stage: Stage) -> None:
        self._rules = rules
        self.stage = stage
        self._ids = count(1)
        self._balls: list[Ball] = []  # with those that have lately gone
        self._last: Ball | None = None  # the last ball that was shown
        self._lifted: Ball | None = None  # the same, until it has turned up elsewhere
        self._is_mirrored = False
        self._now = Tracks()
        self._news: list[Sighting] = []

    def decide(self, now: Tracks) -> list[Sighting]:
        self._now, self._news = now, []
        followed = {ball.track.id: ball for ball in self._balls if ball.gone_s is None}
        balls = [followed.get(track.id) or self._begin(track) for track in now.tracks]
        for ball, track in zip(balls, now.tracks, strict=True):
            ball.track = track
            if track.phase is Phase.GONE:
                self._see_off(ball)
        if now.is_fresh:
            self._tell_again()
        for ball in balls:
            if ball.track.phase is Phase.RESTING:
                self._weigh(ball)
        for ball in list(self._balls):
            self._follow_up(ball)
        return self._news

    def finish(self) -> list[Sighting]:
        """Refuse what is still unread. What lay there all along counts only if nothing else was shown."""
        self._news = []
        aside = [ball for ball in self._balls if ball.status is Status.ASIDE]
        if aside and not self._last:
            max(aside, key=lambda ball: ball.track.place.radius).status = Status.SHOWN
        for ball in self._balls:
            self._settle(ball)
        return self._news

    def _tell_again(self) -> None:
        """Begin a new watch with news of the balls in view, as if each had just been found."""
        for ball in self._balls:
            if ball.is_in_view and ball.read:
                self._tell(News.STILL_THERE, ball, ball.read)
            elif ball.is_in_view and ball.status in UNREAD:
                self._tell(News.SHOWN if ball.status is Status.SHOWN else News.OVERDUE, ball, ball.poses.refusal())

    def _begin(self, track: Track) -> Ball:
        self._balls.append(Ball(next(self._ids), track))
        return self._balls[-1]

    def _weigh(self, ball: Ball) -> None:
        """Take in the latest look at a ball that is at rest."""
        track = ball.track
        ball.poses = ball.poses.with_readings(track.readings)
        if not ball.poses.clearest or (self.stage.is_small(track.latest) and track.stayed_s < FAR_REST_S):
            return
        sure = steady_reading(track.readings) if track.has_arrived else steady_reading(track.readings, AMONG)
        if ball.read:
            self._read_again(ball, ball.read, sure)
        elif sure := sure or ball.poses.pooled(self._rules):
            self._identify(ball, sure)
        else:
            self._leave_unread(ball)

    def _find_predecessor(self, ball: Ball) -> None:
        """Note the ball that a new one may be: that which vanished where it appeared, or the last one, put down."""
        if ball.status is not Status.PASSING or ball.before:
            return
        ball.before = vanished_at(ball, self._balls)
        lifted = self._lifted
        is_put_down = ball.track.has_arrived and self.stage.is_beside(ball.track.place)
        if not ball.before and is_put_down and lifted and not lifted.is_in_view:
            ball.before, self._lifted = lifted, None

    def _leave_unread(self, ball: Ball) -> None:
        """Say whether a ball that does not read is on show."""
        track = ball.track
        is_new = ball.status is Status.PASSING
        if is_new and track.stayed_s >= SHOWN_S and self._is_real(ball):
            self._find_predecessor(ball)
            before = ball.before
            if before and before.read and _is_alike(ball, before.read):
                self._repeat(ball, before.read, before)
                return
            self._set(ball, Status.ASIDE)
            ball.face_aside = track.latest.face
            is_first_ball = not self._last and is_mirrored(track.readings)
            if is_first_ball or not self._is_explained(ball):
                self._show(ball)
        if ball.status is Status.ASIDE and self.stage.holds(track.place):
            self._show(ball)
        if ball.status in OWED_A_VERDICT and is_mirrored(track.readings):
            self._is_mirrored = True
            self._refuse_as_mirrored(ball, track.readings[-1])

    def _is_real(self, ball: Ball) -> bool:
        """Return whether an unread circle is a ball of its own, and no hand, gap or halo of another."""
        assert ball.poses.clearest
        place = ball.track.place
        has_print = ball.poses.clearest.reading.confidence > LIKELY
        if self.stage.fits(place) and place.belief > ON_STAGE:
            return True
        if any(_covers(ball, other) for other in self._balls):
            return False
        if self.stage.is_beside(place):
            return place.belief > (ON_STAGE if steady_reading(ball.track.readings) else PLAINLY_A_BALL)
        return place.belief > (BALL if has_print else PLAINLY_A_BALL)

    def _is_explained(self, ball: Ball) -> bool:
        """Return whether an unread ball is part of the room, or a known ball again: put down, or on a screen."""
        track = ball.track
        is_copy = self._last is not None and ball.guess is not None and ball.guess == self._last.number
        is_moved = ball.before is not None and (ball.before.status is Status.ASIDE or self.stage.is_beside(track.place))
        return not track.has_arrived or is_copy or is_moved or self.stage.is_behind(track.place)

    def _identify(self, ball: Ball, sure: Read) -> None:
        """Give a ball its first number."""
        self._find_predecessor(ball)
        number, before = sure.number, ball.before
        same = known_as(ball, number, self._balls)
        if self._is_mirrored and not same and set(str(number)) <= SYMMETRIC_DIGITS:  # it may be 18 for 81
            self._refuse_as_mirrored(ball, sure)
            return
        if same:
            self._repeat(ball, sure, same)
        elif before and before.read and is_half(number, before.number):
            ball.poses = replace(ball.poses, clearest=disagreement(sure, before.read.number))
            self._leave_unread(ball)
        elif before and before.read and is_half(before.number, number):
            ball.id, ball.called_at = before.id, before.called_at
            self._complete(ball, before.read, sure)
        elif self._is_scenery(ball):
            self._leave_unread(ball)
        elif ball.track.has_arrived and self.stage.is_behind(ball.track.place) and not before:
            reason = f"a ball reads {number}, but lies much further back than those that were shown"
            self._refuse(ball, sure.refused(Code.UNSURE, reason))
        else:
            if (
                before and before.status in UNREAD and (before.guess == number or is_half(before.guess, number))
            ):  # it was turned out of sight
                ball.id, ball.status = before.id, before.status
                before.status = Status.PASSING
            self._call(ball, sure)

    def _is_scenery(self, ball: Ball) -> bool:
        """Return whether a reading counts for nothing. A clock or a card reads too, if it is tried often enough."""
        place, face = ball.track.place, ball.track.latest.face
        if ball.status is Status.ASIDE and not self.stage.holds(place):
            return face.likeness(ball.face_aside) > TURNED
        return self.stage.is_beside(place) and place.belief < PLAINLY_A_BALL

    def _read_again(self, ball: Ball, read: Read, sure: Read | None) -> None:
        """Take in a ball that has its number. Another number on the same track needs more than the usual confidence."""
        same = known_as(ball, sure.number, self._balls) if sure and sure.number != read.number else None
        if not sure or (is_half(sure.number, read.number) and not same):
            pass
        elif sure.number == read.number:
            ball.status = Status.READ
        elif is_half(read.number, sure.number) and not same:
            self._complete(ball, read, sure)
        elif same or sure.reading.confidence >= SURE:
            self._see_off(ball)
            other = self._begin(replace(ball.track, first_s=self._now.clock_s))
            other.poses = Poses().with_readings((sure,))
            self._identify(other, sure)
            return
        elif all(rival.reading.guess != sure.number for rival in ball.rivals):
            ball.rivals += (disagreement(sure, read.number),)
            self._set(ball, Status.CONTESTED)
        track = ball.track
        if ball.read and ball.told_at and track.place.radii_from(ball.told_at) > NEARBY and track.stayed_s >= SHOWN_S:
            self._repeat(ball, ball.read, ball)

    def _show(self, ball: Ball) -> None:
        self._set(ball, Status.SHOWN)
        self._last = self._lifted = ball
        self._tell(News.SHOWN, ball, ball.poses.refusal())

    def _call(self, ball: Ball, sure: Read) -> None:
        for other in self._balls:
            if other is ball or other.status not in OWED_A_VERDICT:
                continue
            if other.is_in_view and not other.read and other.guess == sure.number:  # its screen was read first
                self._name(other, sure)
            elif not other.is_in_view or other.since_s < ball.track.stay_began_s:  # the order of the draw is kept
                self._settle(other)
        self._is_mirrored = False
        news = News.READ_LATE if ball.status is Status.REFUSED else News.CALLED
        self._name(ball, sure)
        ball.called_at = ball.track.place
        was_put_down = ball.before is not None and self.stage.is_beside(ball.track.place) and not ball.before.read
        if not ball.lay_there and not was_put_down:
            self.stage = self.stage.with_place(ball.track.place)
        self._last = self._lifted = ball
        self._tell(news, ball, sure)

    def _repeat(self, ball: Ball, sure: Read, same: Ball) -> None:
        was_owed = ball.status in UNREAD
        self._name(ball, sure)
        ball.called_at, ball.lay_there = same.called_at, same.lay_there
        is_elsewhere = same.track.phase is Phase.RESTING and not overlap(same.track.place, ball.track.place)
        if is_elsewhere and same is self._last and not same.lay_there and not self.stage.is_screen(same.track.place):
            self.stage = self.stage.with_screen(ball.track.place)
        if same is ball.before and not was_owed:
            ball.id = same.id
        if same is self._last and not same.is_in_view and not self.stage.is_beside(ball.track.place):
            self._last = self._lifted = ball
        self._tell(News.REPEATED, ball, sure)

    def _complete(self, ball: Ball, digit: Read, sure: Read) -> None:
        self._name(ball, sure)
        self._last = self._lifted = ball
        reason = f"the ball that read as {digit.number} now reads {sure.number}, so a digit was hidden"
        self._tell(News.COMPLETED, ball, sure.refused(Code.HALF_NUMBER, reason, (digit.number, sure.number)))

    def _name(self, ball: Ball, sure: Read) -> None:
        self._set(ball, Status.READ)
        ball.read = sure
        ball.told_at = ball.track.place
        ball.lay_there = not ball.track.has_arrived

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

    def _see_off(self, ball: Ball) -> None:
        track = ball.track
        ball.gone_s = self._now.clock_s
        if ball.status is Status.PASSING:
            self._balls.remove(ball)
            return
        if self.stage.is_behind(track.place):
            if ball.status is Status.REFUSED:  # the camera may have been moved back
                self.stage = self.stage.with_place(track.place)
        elif ball.status is Status.ASIDE and self._was_on_show(ball):
            ball.status = Status.SHOWN
        self._tell(News.LEFT, ball, ball.read or ball.poses.refusal())

    def _was_on_show(self, ball: Ball) -> bool:
        """Return whether a ball that was set aside has left as a shown ball does: before the next one came."""
        if ball.track.has_arrived:
            return ball.before is self._last and self._now.clock_s - ball.since_s < PUT_DOWN_S
        return not self.stage.places

    def _follow_up(self, ball: Ball) -> None:
        """Act on the time that has passed."""
        clock_s = self._now.clock_s
        gone_for_s = 0.0 if ball.gone_s is None else clock_s - ball.gone_s
        is_overdue = clock_s - ball.since_s >= OVERDUE_S
        if (
            gone_for_s > SUCCESSION_S + SHOWN_S
            or clock_s - ball.track.seen_s > HIDDEN_S
            or (is_overdue and ball.status is Status.CONTESTED)
        ):
            self._settle(ball)
        elif is_overdue and ball.status is Status.SHOWN:
            ball.status = Status.OVERDUE
            self._tell(News.OVERDUE, ball, ball.poses.refusal())
        if gone_for_s > (PUT_DOWN_S if ball is self._last else MOVED_S):
            self._balls.remove(ball)
            ball.before = None
            if ball is self._lifted:
                self._lifted = None

    def _set(self, ball: Ball, status: Status) -> None:
        ball.status = status
        ball.since_s = ball.track.stay_began_s if status is Status.SHOWN else self._now.clock_s

    def _tell(self, news: News, ball: Ball, read: Read) -> None:
        track = ball.track
        place = track.rest.place if track.rest and not ball.is_in_view else track.place
        reading = replace(read.reading, time_s=round(self._now.time_s or 0, 3))
        self._news.append(Sighting(news, ball.id, track.has_arrived, ball.is_in_view, place, reading, read.trace))


def _is_alike(ball: Ball, read: Read) -> bool:
    """Return whether an unread ball looks like one that was read: by its best guess, or by its face."""
    return ball.guess == read.number or ball.track.latest.face.likeness(read.face) > SAME_POSE


def _covers(circle: Ball, ball: Ball) -> bool:
    """Return whether a circle lies over a known ball and is of another size, as a hand or a poor outline is."""
    is_known = ball.status is not Status.PASSING and ball.gone_s is None
    one, other = circle.track.place, ball.track.place
    return is_known and overlap(one, other) and not is_same_size(one, other)
