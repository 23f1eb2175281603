"""Follow the balls that are shown to a camera, and give one reading for each.

Frames of a still ball repeat each other's errors, so their confidences are never added up: the middle one counts.
"""

import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from numbra.ball.finding import BALL
from numbra.ball.holder import Holder, differ, is_near, patch_of
from numbra.ball.method import Method
from numbra.ball.pipeline import BallTrace, has_rolled, is_ball, trace_outline
from numbra.frontend.arrays import Array, Picture
from numbra.frontend.ball.outline import Outline
from numbra.frontend.ball.scene import BallScene
from numbra.frontend.image import shrink
from numbra.frontend.video import Frame
from numbra.results import BallReading, Code

LOOK_S = 0.09  # the least time between two looks
FEWEST_LOOKS, MOST_LOOKS = 3, 5  # at a ball that is at rest: before it is called, and at one unchanged picture
AT_REST = 0.14  # in radii: how far it may stray meanwhile
GAP_S = 0.5  # a ball that was out of sight for this long may be another one
GONE_S, FORGOTTEN_S = 4.0, 30.0  # after these it has left, and its number may come again
SHOWN_S = 0.5  # an unread ball that stays for less was only passing
SURE = 0.999  # the confidence at which one pose overrules another number that the same ball seemed to show
MIRROR = "the camera's picture is a mirror image; add --mirror, or set camera.mirror in a station's config"
SURROUNDINGS, PICTURE_PX = 1.6, 640  # of a kept picture: how many radii it reaches, and its longest side
SYMMETRIC_DIGITS = set("018")


@dataclass(frozen=True)
class Sighting:
    """A reading with the look that it rests on. `ball` counts the balls that have come to rest."""

    ball: int
    reading: BallReading
    trace: BallTrace


@dataclass
class _Shown:
    """One ball's stay. `read` has the first look that gave each number, and `votes` how many did."""

    index: int
    since: float
    seen: float
    place: Outline
    patch: Array
    clearest: Sighting
    called: Sighting | None = None
    refused: bool = False
    missed: bool = False  # a look since its last sure one found no ball, as in the blur of a quick push
    read: dict[int, BallTrace] = field(default_factory=dict)
    votes: Counter[int] = field(default_factory=Counter)


class BallWatcher:
    """Give it each frame in turn. It returns a call as soon as it is sure, and a refusal once a ball has left."""

    def __init__(self, method: Method) -> None:
        self._method, self._holder = method, Holder(method.judge)
        self._returned: Sighting | None = None
        self._looks: deque[Sighting] = deque(maxlen=MOST_LOOKS)
        self._rest: Outline | None = None
        self._patch: Array | None = None
        self._unchanged = self._count = 0
        self._looked = self._rest_since = self._last_call_seen = -math.inf
        self._shown: _Shown | None = None
        self._last_call: Sighting | None = None
        self._mirrored = self._sudden = self._left_its_place = False

    @property
    def present(self) -> int | None:
        """The ball that is at rest now."""
        return self._shown.index if self._shown and self._looked - self._shown.seen < GAP_S else None

    def unread_for(self, seconds: float) -> Sighting | None:
        """Return the clearest look at a ball that has stayed this long without a reading."""
        shown = self._shown
        return self._refusal(shown) if shown and shown.seen - shown.since >= seconds else None

    def pop_returned(self) -> Sighting | None:
        """Return, once, a ball that got no call because it was taken for the last one again."""
        returned, self._returned = self._returned, None
        return returned

    def see(self, frame: Frame) -> list[Sighting]:
        now = frame.time_s
        if now - self._looked < LOOK_S:
            return []
        if now - self._looked > GAP_S:  # frames were lost
            self._start_afresh(None)
        self._looked = now
        scene, shown = BallScene([frame.pixels]), self._shown
        if shown and self._has_seen_enough(shown, scene):
            shown.seen = now
            return []
        ball, outlines = self._holder.find(scene, self._rest)
        in_view = [ball] if ball else [each for each in outlines if each.belief > BALL]  # as when one pushes another
        self._left_its_place |= bool(shown and any(_has_rolled_on(each, shown.place) for each in in_view))
        if not ball:
            self._start_afresh(None)
            return self._absent(scene, now)
        if not self._rest or not is_near(ball, self._rest, AT_REST):
            self._start_afresh(ball)
        trace = trace_outline(scene, ball, outlines, [ball], self._method)
        if not is_ball(ball, trace.reading):
            self._start_afresh(None)
            return self._absent(scene, now)
        patch = patch_of(scene.merged, self._rest or ball)
        if self._patch is None or differ(patch, self._patch):
            self._patch, self._sudden, self._unchanged = patch, self._unchanged >= FEWEST_LOOKS, 0
        self._unchanged += 1
        centre = trace.reading.centre and frame.to_source(*trace.reading.centre)
        self._looks.append(Sighting(0, replace(trace.reading, centre=centre, time_s=round(now, 3)), trace))
        rested = now - self._rest_since >= self._holder.rest_needed_s(ball, scene.merged.shape)
        return self._weigh(scene, ball, now) if rested and len(self._looks) >= FEWEST_LOOKS else []

    def finish(self) -> list[Sighting]:
        """End the present ball's stay, and return its refusal if it was never read."""
        shown, self._shown = self._shown, None
        if shown and shown.called:
            self._last_call, self._last_call_seen = shown.called, shown.seen
        refusal = self._refusal(shown) if shown and shown.seen - shown.since >= SHOWN_S else None
        return [refusal] if refusal else []

    def _has_seen_enough(self, shown: _Shown, scene: BallScene) -> bool:
        """Return whether the picture is one that has had its looks."""
        if not self._rest or self._patch is None or shown.seen < self._rest_since:
            return False
        settled = shown.called and self._looks[-1].reading.number == shown.called.reading.number
        enough = self._unchanged >= (FEWEST_LOOKS if settled else MOST_LOOKS)
        return enough and not differ(patch_of(scene.merged, self._rest), self._patch)

    def _start_afresh(self, rest: Outline | None) -> None:
        self._looks.clear()
        self._rest, self._rest_since, self._patch, self._unchanged = rest, self._looked, None, 0

    def _absent(self, scene: BallScene, now: float) -> list[Sighting]:
        if self._shown:
            self._shown.missed = True
        empty = self._holder.is_empty(scene.merged, now)
        ended = self.finish() if empty or (self._shown and now - self._shown.seen > GONE_S) else []
        if empty or now - self._last_call_seen > FORGOTTEN_S:
            self._last_call = None
        return ended

    def _weigh(self, scene: BallScene, ball: Outline, now: float) -> list[Sighting]:
        """Decide on the latest looks at a ball that is at rest."""
        looks, shown, ended = list(self._looks)[-max(self._unchanged, FEWEST_LOOKS) :], self._shown, []
        arrived = self._rest_since
        if shown and (self._left_its_place or arrived - shown.seen > GAP_S):
            if is_near(ball, shown.place) and not differ(patch_of(scene.merged, shown.place), shown.patch):
                self._holder.still_there()
            else:
                ended, shown = self.finish(), None
        shown = shown or self._begin(scene, ball, arrived)
        shown.seen, shown.place, shown.patch = now, ball, patch_of(scene.merged, ball)
        self._left_its_place = False
        for look in looks if not shown.votes and len(self._looks) == FEWEST_LOOKS else looks[-1:]:
            if (number := look.reading.number) is not None:
                shown.read.setdefault(number, look.trace)
                shown.votes[number] += 1
        middle = sorted(looks, key=lambda look: (look.reading.accepted, look.reading.confidence))[(len(looks) - 1) // 2]
        middle = replace(middle, ball=shown.index, reading=replace(middle.reading, time_s=round(now, 3)))
        shown.clearest = max(shown.clearest, middle, key=lambda look: _clarity(look.reading))
        if all(look.reading.code is Code.MIRRORED for look in looks):
            self._mirrored = True
            return ended + self._refuse_as_mirrored(shown, middle)
        agreed = middle.reading.accepted and {look.reading.number for look in looks} <= {middle.reading.number, None}
        return ended + (self._call(shown, middle, scene, ball) if agreed else [])

    def _begin(self, scene: BallScene, ball: Outline, since: float) -> _Shown:
        self._count += 1
        self._holder.shows(scene.merged, ball)
        first = replace(self._looks[-1], ball=self._count)
        self._shown = _Shown(self._count, since, since, ball, patch_of(scene.merged, ball), first)
        return self._shown

    def _call(self, shown: _Shown, look: Sighting, scene: BallScene, ball: Outline) -> list[Sighting]:
        number, last = look.reading.number or 0, self._last_call
        missed, shown.missed = shown.missed, False
        if shown.called and shown.called.reading.number == number:
            return []
        if self._mirrored and set(str(number)) <= SYMMETRIC_DIGITS:  # it may be 18 for 81
            return self._refuse_as_mirrored(shown, look)
        self._mirrored = False
        if last and last.reading.number == number and not shown.called:  # it was lifted or turned, and has come back
            shown.called, self._returned = replace(look, ball=last.ball), look
            return []
        before = shown.called or last
        if before and str(number) in list(str(before.reading.number)) and not has_rolled(before.trace, look.trace):
            return []  # something hides its other digit
        rolled = has_rolled(shown.read.get(number, look.trace), look.trace)
        swapped = missed or (self._sudden and self._unchanged >= FEWEST_LOOKS)  # turning a ball takes several looks
        if shown.read.keys() - {number} and not (rolled or swapped or look.reading.confidence >= SURE):
            return []
        if shown.called:  # one ball took the other's place between two looks
            self._last_call = shown.called
            shown = self._begin(scene, ball, look.reading.time_s or 0)
        shown.called = replace(look, ball=shown.index)
        shown.read, shown.votes = {number: look.trace}, Counter([number])
        return [shown.called]

    def _refuse_as_mirrored(self, shown: _Shown, look: Sighting) -> list[Sighting]:
        if shown.refused or shown.called:
            return []
        shown.refused = True
        return [replace(look, reading=replace(look.reading, code=Code.MIRRORED, reason=MIRROR, guess=None))]

    def _refusal(self, shown: _Shown) -> Sighting | None:
        """Return why a ball has no reading, or why it may not be the one that was called."""
        numbers = [number for number, votes in shown.votes.most_common() if votes >= FEWEST_LOOKS or not shown.called]
        reading, trace = replace(shown.clearest.reading, time_s=round(shown.seen, 3)), shown.clearest.trace
        if shown.called:
            called = shown.called.reading.number or 0
            others = [number for number in numbers if str(number) not in (str(called), *str(called))]
            if not others:
                return None
            numbers, trace = [called, others[0]], shown.read[others[0]]
        elif shown.refused:
            return None
        if len(numbers) > 1:
            reason = f"the ball in the holder has read as {numbers[0]} and as {numbers[1]}"
            reading = replace(reading, code=Code.DISAGREEMENT, reason=reason, alternatives=tuple(numbers[:2]))
        elif reading.accepted:
            reading = replace(reading, code=Code.UNSURE, reason=f"the best guess, {reading.guess}, was not steady")
        return Sighting(shown.index, reading, trace)


def _has_rolled_on(ball: Outline, place: Outline) -> bool:
    return not is_near(ball, place) and abs(ball.radius / place.radius - 1) < 0.2


def _clarity(reading: BallReading) -> tuple[bool, float]:
    return reading.code is not Code.NO_PRINT, reading.confidence


def cut_out(trace: BallTrace, reading: BallReading) -> tuple[Picture, BallReading]:
    """Return the ball with a little of its surroundings, and the reading in the pixels of that picture."""
    assert trace.view
    ball, reach = trace.view.outline, SURROUNDINGS * trace.view.outline.radius
    left, top = max(round(ball.x - reach), 0), max(round(ball.y - reach), 0)
    part = trace.merged[top : round(ball.y + reach), left : round(ball.x + reach)]
    picture = shrink(part, PICTURE_PX)
    scale = len(picture) / len(part)
    centre = round(scale * (ball.x - left), 1), round(scale * (ball.y - top), 1)
    return picture, replace(reading, centre=centre, radius=round(scale * ball.radius, 1))


def watch(frames: Iterable[Frame], method: Method) -> Iterator[Sighting]:
    watcher = BallWatcher(method)
    for frame in frames:
        yield from watcher.see(frame)
    yield from watcher.finish()
