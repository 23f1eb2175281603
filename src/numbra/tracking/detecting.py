"""Find every ball in a frame: where balls were, and wherever the picture has changed. Read only what is new."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from numbra.ball.finding import (
    BALL,
    FILLING,
    LARGE_CIRCLES,
    SURE,
    WORTH_READING,
    choose_balls,
    judge_circles,
    unexplained,
)
from numbra.ball.method import Method
from numbra.ball.pipeline import trace_outlines
from numbra.frontend.arrays import Array, Picture
from numbra.frontend.ball.face import Face
from numbra.frontend.ball.outline import Outline, joined, overlap
from numbra.frontend.ball.rim import rim_shares, share_in_picture
from numbra.frontend.ball.rolling import SAME_POSE
from numbra.frontend.ball.scene import BallScene
from numbra.frontend.changes import Changes, Thumbnail
from numbra.frontend.room import Room
from numbra.frontend.video import Frame
from numbra.tracking.looks import READINGS, SAME_PLACE, SLOW_LOOKS_S, Detection, Look, Read

LEAST_RADIUS_PX, LEAST_RADIUS = 30, 0.03  # of a ball that is looked for; the second is of the view's longer side
SMALL_VIEW_RADIUS = 0.09  # of the shorter side: in a small view, this is enough
SMALL = 0.14  # of the shorter side: a radius that counts as far away, until balls have been shown
USUAL_RIM, RIM_WEIGHT = 0.6, 12  # the share of a sharp rim that leaves a belief as it is, and the log odds of all of it
FAINT = 0.02  # the belief from which a circle with ink on it is read, as a black ball in a dark room has no rim
PLAIN_RIM = 0.8  # of a circle that is surely round; the cells of a card give up to 0.78
PART_OF_ROOM, LAY_THERE = 0.44, 0.6  # the likeness to the first frame that drops any other circle, and marks such a one
WORTH_SEARCHING = 0.15  # the share of a circle's square that must have changed; a black ball may show only its print
UNCHANGED = 0.01
SEARCH_ALL_S = 2.0  # how often the whole frame is searched, for a ball that hardly differs from what it hides
READ_AGAIN_S = 0.3  # how often a ball is read while it only sways, or a finger moves on it
MOST_READINGS = 4  # in one look, so that a full rack does not hold up the ball in the holder
SURROUNDINGS = 1.6  # in radii: how much of the frame is kept with a reading
RELIT = 1.3  # a face that is this many times brighter or darker is read again
FLYING = 0.6  # in radii a look: such a ball is a blur, and is not read


def least_radius(shape: Sequence[int]) -> float:
    """Return the radius of the smallest ball that is looked for in a view."""
    height, width = shape[:2]
    return min(max(LEAST_RADIUS_PX, LEAST_RADIUS * max(height, width)), SMALL_VIEW_RADIUS * min(height, width))


def _has_own_ink(picture: Picture, circle: Outline, places: list[Outline]) -> bool:
    """Return whether a doubtful circle has ink. A faint one that reaches into a ball has only that ball's."""
    borrows = circle.belief < WORTH_READING and any(place.belief > BALL and circle.touches(place) for place in places)
    return not borrows and Face(picture, circle).has_ink


@dataclass(frozen=True)
class _Ball:
    """A ball in the last look. Its face is `owed` some readings, and it last read as `number`, at `read_s`."""

    place: Outline
    face: Face
    lay_there: bool = False
    owed: int = READINGS
    number: int | None = None
    read_s: float = -math.inf

    def after_reading(self, number: int | None, time_s: float) -> "_Ball":
        """A reading that differs from the last must be confirmed."""
        owed = self.owed - 1 if number == self.number else READINGS - 1
        return replace(self, owed=owed, number=number, read_s=time_s)


class Detector:
    """Give it each frame in turn. Places are in the pixels of a scene's `merged`."""

    def __init__(self, method: Method) -> None:
        self._method = method
        self._room: Room | None = None
        self._first_places: list[Outline] = []
        self._balls: list[_Ball] = []
        self._thumbnails: WeakKeyDictionary[Detection, Thumbnail] = WeakKeyDictionary()
        self._looked_s = self._searched_s = -math.inf

    def look(self, frame: Frame, sought: Sequence[Detection]) -> Look | None:
        """Return the balls in a frame, and which of the `sought` ones have left. A dark frame gives None."""
        scene = BallScene([frame.pixels])
        if scene.is_dark:
            return None
        thumbnail = Thumbnail(scene.merged)
        is_first = self._room is None or self._room.shape != scene.merged.shape
        if is_first:
            self._start(scene.merged, thumbnail)
        self._changes.update(thumbnail)
        outlines = self._outlines(scene, frame.time_s)
        places = self._choose(scene, outlines)
        if is_first:
            self._first_places = places
        balls = self._read(scene, frame, places, outlines)
        self._thumbnails.update(dict.fromkeys(balls, thumbnail))
        self._looked_s = frame.time_s
        vacated = [
            ball
            for ball in sought
            if not any(overlap(ball.place, place) for place in places)
            and ball in self._thumbnails
            and thumbnail.has_lost(ball.place, self._thumbnails[ball])
        ]
        return Look(frame.time_s, tuple(balls), tuple(vacated), is_first)

    def start_afresh(self) -> None:
        self._room = None

    def _start(self, picture: Picture, thumbnail: Thumbnail) -> None:
        self._room = Room(picture)
        self._changes = Changes(thumbnail)
        self._first_places = []
        self._balls = [_Ball(ball.place, ball.face) for ball in self._balls]
        self._searched_s = -math.inf

    def _outlines(self, scene: BallScene, time_s: float) -> list[Outline]:
        """Return the circles that may be balls. One on which nothing has changed stands as it was."""
        places = [ball.place for ball in self._balls]
        centres = np.array([place.centre for place in places], complex)
        radii = np.array([place.radius for place in places])
        stirred = self._changes.shares(centres, radii) > UNCHANGED
        outlines = [place for place, has_changed in zip(places, stirred, strict=True) if not has_changed]
        outlines += self._judge(scene, centres[stirred], radii[stirred])
        known = choose_balls(outlines, SURE)
        return outlines + self._judge(scene, *self._new_circles(scene, known, time_s))

    def _judge(self, scene: BallScene, centres: Array, radii: Array) -> list[Outline]:
        """Return the circles that may be balls, with beliefs that allow for their rims."""
        circles = [
            each for each in judge_circles(scene, self._method.networks, centres, radii) if each.belief > WORTH_READING
        ]
        if not circles:
            return []
        centres = np.array([circle.centre for circle in circles])
        rims = rim_shares(scene.merged, centres, np.array([circle.radius for circle in circles]))
        judged = []
        for circle, rim in zip(circles, rims.tolist(), strict=True):
            weight = circle.belief * math.exp(RIM_WEIGHT * (rim - USUAL_RIM))
            belief = weight / (weight + 1 - circle.belief)
            fills_view = circle.radius > FILLING * max(scene.merged.shape[:2])
            is_round = rim > PLAIN_RIM * (share_in_picture(scene.merged, circle) if fills_view else 1)
            if belief > FAINT and (is_round or not self._is_part_of_room(scene.merged, circle)):
                judged.append(replace(circle, belief=belief))
        return judged

    def _is_part_of_room(self, picture: Picture, circle: Outline) -> bool:
        """Return whether the first frame showed this, and no ball there: one ball of a set is much like another."""
        assert self._room
        if any(overlap(circle, place) for place in self._first_places):
            return False
        return self._room.likeness(picture, circle) > PART_OF_ROOM

    def _new_circles(self, scene: BallScene, known: list[Outline], time_s: float) -> tuple[Array, Array]:
        """Return the circles that edges vote for, where the picture has changed and no known ball explains it."""
        least = least_radius(scene.merged.shape)
        is_due = time_s - self._searched_s > SEARCH_ALL_S
        if is_due:
            self._searched_s = time_s
        else:
            changed = self._changes.mask
            scale = changed.shape[1] / scene.merged.shape[1]
            for ball in known:
                cv2.circle(changed, (round(ball.x * scale), round(ball.y * scale)), round(ball.radius * scale), 0, -1)
            if changed.sum() < WORTH_SEARCHING * (2 * least * scale) ** 2:
                return np.zeros(0, complex), np.zeros(0)
            scene.circles.vote_only_in(cv2.dilate(changed, np.ones((5, 5), np.uint8)))
        centres, radii = joined([scene.circles.large(LARGE_CIRCLES // 2), scene.circles.small(least)])
        wanted = radii > 0.85 * least
        if not is_due:
            wanted &= self._changes.shares(centres, radii) > WORTH_SEARCHING
        return unexplained(centres[wanted], radii[wanted], known)

    def _choose(self, scene: BallScene, outlines: list[Outline]) -> list[Outline]:
        """Return the balls' places. A ball whose ink still shows is there, whatever fingers do to its outline."""
        least = least_radius(scene.merged.shape)
        places = [place for place in choose_balls(outlines, FAINT) if place.radius > least]
        places = [place for place in places if place.belief > BALL or _has_own_ink(scene.merged, place, places)]
        for ball in self._balls:
            if any(place.radii_from(ball.place) < SAME_PLACE for place in places):
                continue
            if (
                ball.number is not None
                and ball.place.belief > BALL
                and Face(scene.merged, ball.place).likeness(ball.face) > SAME_POSE
            ):
                rivals = [place for place in places if overlap(place, ball.place)]
                if all(rival.belief < ball.place.belief for rival in rivals):
                    places = [place for place in places if place not in rivals] + [ball.place]
        return places

    def _read(self, scene: BallScene, frame: Frame, places: list[Outline], outlines: list[Outline]) -> list[Detection]:
        """Return a detection for each place. The largest of the balls that are owed a reading get one."""
        is_slow = frame.time_s - self._looked_s > SLOW_LOOKS_S
        small = SMALL * min(scene.merged.shape[:2])
        before, self._balls = self._balls, []
        detections, left = [], MOST_READINGS
        for place in sorted(places, key=lambda place: -place.radius):
            nearest = min(before, key=lambda ball: place.radii_from(ball.place), default=None)
            earlier = nearest if nearest and place.radii_from(nearest.place) < FLYING else None
            ball, read = self._follow(scene.merged, place, earlier, frame.time_s), None
            if left and ball.owed and (earlier or is_slow):
                left -= 1
                read = self._read_close_up(scene, frame, ball, outlines, places)
                ball = ball.after_reading(read.reading.number, frame.time_s)
                ball = replace(ball, lay_there=ball.lay_there or self._lay_there(scene.merged, ball))
            self._balls.append(ball)
            detections.append(Detection(place, ball.face, read, ball.lay_there, place.radius < small))
        return detections

    def _read_close_up(
        self, scene: BallScene, frame: Frame, ball: _Ball, outlines: list[Outline], places: list[Outline]
    ) -> Read:
        """Return a reading in the source's pixels, and a trace of the ball's surroundings alone, which can be kept."""
        place = ball.place
        reach = SURROUNDINGS * place.radius
        left, top = max(round(place.x - reach), 0), max(round(place.y - reach), 0)
        close_up = BallScene([scene.merged[top : round(place.y + reach), left : round(place.x + reach)].copy()])

        def moved(circles: list[Outline]) -> list[Outline]:
            return [replace(each, x=each.x - left, y=each.y - top) for each in circles if overlap(each, place)]

        (trace,) = trace_outlines(close_up, moved([place]), moved(outlines), moved(places), self._method)
        assert trace.view
        corner, fit = complex(left, top), trace.view.outline
        middle = (corner + fit.centre) * scene.zoom
        centre = frame.to_source(middle.real, middle.imag)
        reading = replace(trace.reading, centre=centre, radius=round(fit.radius * scene.zoom, 1))
        clearest = max(trace.view.prints, key=lambda seen: seen.summary.evidence, default=None)
        if not clearest:
            return Read(reading, ball.face, trace)
        (print_at,) = trace.view.sphere.to_frame(np.array([clearest.judged.pose.centre]))
        return Read(reading, ball.face, trace, corner + complex(print_at))

    def _lay_there(self, picture: Picture, ball: _Ball) -> bool:
        assert self._room
        return ball.face.has_ink and self._room.likeness(picture, ball.place) > LAY_THERE

    def _follow(self, picture: Picture, place: Outline, earlier: _Ball | None, time_s: float) -> _Ball:
        """Return the ball at a place. A new pose is read afresh, and a smaller change now and then."""
        face = Face(picture, place)
        if earlier and face.is_same(earlier.face) and 1 / RELIT < face.brightness / earlier.face.brightness < RELIT:
            return replace(earlier, place=place)
        if not earlier or face.likeness(earlier.face) < SAME_POSE:
            return _Ball(place, face)
        if earlier.owed or time_s - earlier.read_s > READ_AGAIN_S:
            return replace(earlier, place=place, face=face, owed=max(earlier.owed, 1))
        return replace(earlier, place=place)
