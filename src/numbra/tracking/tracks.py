"""Link the detections of one look to those of the next. A track is one ball for as long as that is beyond doubt.

Where a ball may have been swapped, its track ends and another begins. Time is counted in seconds of usable picture.
"""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

from numbra.ball.finding import BALL
from numbra.frontend.ball.outline import Outline
from numbra.frontend.ball.rolling import SAME_POSE
from numbra.tracking.looks import READINGS, SAME_PLACE, SLOW_LOOKS_S, Appearance, Detection, Look, Read

LONGEST_STEP_S = 1.1  # between two looks; a longer one is darkness or lost frames, and stops the clock
REACH = 1.5  # in radii: how far a ball is followed from one look to the next, and how far it drifts within one stay
REACH_BY_FACE = 4.0  # and how far if it looks the same, as when the camera is bumped
SWAY_RADII_PER_S = 4.0  # a ball that moves faster is not being shown
SWAY = 1.0  # in radii: how far from where it vanished a ball may reappear
SAME_SIZE = 1.18  # the most by which a ball's radius changes from one look to the next; a hand over it is larger
REST_S = 0.25
FORGOTTEN_S = 60.0
SAME_FACE = 0.9  # two numbers that stand the same way up can be 0.8 alike
OTHER_FACE = 0.35  # a likeness below that which a thumb on one digit leaves


class Phase(Enum):
    MOVING = auto()
    RESTING = auto()  # in one place, though it may sway and turn
    HIDDEN = auto()  # it vanished at rest, and may still be there
    LOST = auto()  # it vanished on the move
    GONE = auto()


class Step(Enum):
    STAYED = auto()
    JUMPED = auto()
    MISSED = auto()
    RETURNED = auto()
    ENDED = auto()  # its place is empty, another ball rests there, or it is forgotten


NEXT_PHASE = {
    (Phase.MOVING, Step.STAYED): Phase.RESTING,
    (Phase.MOVING, Step.MISSED): Phase.LOST,
    (Phase.RESTING, Step.JUMPED): Phase.MOVING,
    (Phase.RESTING, Step.MISSED): Phase.HIDDEN,
    (Phase.HIDDEN, Step.RETURNED): Phase.RESTING,
    (Phase.HIDDEN, Step.ENDED): Phase.GONE,
    (Phase.LOST, Step.ENDED): Phase.GONE,
}
IN_VIEW = (Phase.MOVING, Phase.RESTING)


@dataclass(frozen=True)
class Track:
    """One ball. A stay is the time that it spends in one place: it began at `anchor`, and has given `readings`.

    It came from `entry`, and `is_new` unless it was seen in the first look of a watch, or before. `rest` is how it
    last came to rest, `furthest` how far it has strayed since, and `likenesses` compare each of its last faces with the
    one before.
    """

    id: int
    is_new: bool
    first_s: float
    entry: Outline
    latest: Detection
    still_face: Appearance
    seen_s: float
    furthest: Outline
    anchor: Outline
    stay_began_s: float
    phase: Phase = Phase.MOVING
    last_step: complex = 0j
    changed_s: float = -math.inf  # when its face last changed suddenly, or was hidden
    rest: Detection | None = None
    readings: tuple[Read, ...] = ()
    likenesses: tuple[float, ...] = ()

    @property
    def place(self) -> Outline:
        return self.latest.place

    @property
    def heading_for(self) -> Outline:
        if self.phase is not Phase.MOVING:
            return self.place
        return replace(self.place, x=self.place.x + self.last_step.real, y=self.place.y + self.last_step.imag)

    @property
    def came_in(self) -> bool:
        """Whether it was seen on its way, and did not just appear where it is."""
        return self.entry.radii_from(self.place) > SWAY

    @property
    def has_arrived(self) -> bool:
        return self.is_new and (self.came_in or not self.latest.lay_there)

    @property
    def stayed_s(self) -> float:
        return self.seen_s - self.stay_began_s

    def after(self, step: Step) -> "Track":
        return replace(self, phase=NEXT_PHASE.get((self.phase, step), self.phase))


@dataclass(frozen=True)
class Tracks:
    """All that is followed after some looks. A track that is gone stays in `tracks` for that one look."""

    tracks: tuple[Track, ...] = ()
    begun: int = 0
    clock_s: float = 0.0
    time_s: float | None = None
    is_fresh: bool = False  # the last look was the first of a watch

    @property
    def sought(self) -> list[Detection]:
        """The balls as they last rested. If such a place is seen to be empty, the ball has left."""
        return [track.rest for track in self.tracks if track.rest and track.phase is not Phase.GONE]


def follow(before: Tracks, look: Look) -> Tracks:
    step_s = 0.0 if before.time_s is None else look.time_s - before.time_s
    is_unbroken = 0 <= step_s <= LONGEST_STEP_S and not look.is_first
    clock_s = before.clock_s + (step_s if is_unbroken else 0)
    live = [track for track in before.tracks if track.phase is not Phase.GONE]
    if look.is_first:
        live = [replace(track, is_new=False, readings=()) for track in live]
    links = _link(live, look.balls, is_unbroken)
    sway = min(max(SWAY_RADII_PER_S * step_s, SAME_PLACE), REACH)

    tracks, begun = [], before.begun
    for ball in look.balls:
        track = links.get(ball)
        followed = _seen_again(track, ball, clock_s, sway) if track else None
        if track and followed and _may_be_swapped(track, followed):
            tracks.append(replace(track, phase=Phase.GONE))
            begun += 1
            followed = _in_its_place(followed, begun, look)
        elif not followed:
            begun += 1
            followed = _begin(begun, ball, look, clock_s)
        tracks.append(followed)

    resting = [track.place for track in tracks if track.phase is Phase.RESTING and track.place.belief > BALL]
    linked = {track.id for track in links.values()}
    for track in live:
        if track.id not in linked:
            missed = track.after(Step.MISSED)
            tracks.append(missed.after(Step.ENDED) if _has_left(missed, look, resting, clock_s) else missed)
    tracks.sort(key=lambda track: track.id)
    return Tracks(tuple(tracks), begun, clock_s, look.time_s, look.is_first)


def _begin(new_id: int, ball: Detection, look: Look, clock_s: float) -> Track:
    return Track(
        new_id,
        is_new=not look.is_first,
        first_s=clock_s,
        entry=ball.place,
        latest=ball,
        still_face=ball.face,
        seen_s=clock_s,
        furthest=ball.place,
        anchor=ball.place,
        stay_began_s=clock_s,
        readings=(ball.read,) if ball.read else (),
    )


def _link(tracks: list[Track], balls: tuple[Detection, ...], is_unbroken: bool) -> dict[Detection, Track]:
    """Give each ball the track that it continues, if any. The nearest pairs come first, and those that look alike."""
    pairs = []
    for track in tracks:
        for ball in balls:
            distance = min(ball.place.radii_from(track.place), ball.place.radii_from(track.heading_for))
            if distance > REACH_BY_FACE or not is_same_size(ball.place, track.place):
                continue
            if ball.face is track.latest.face:
                pairs.append((distance - REACH_BY_FACE, track, ball))
            elif (cost := _cost(track, ball, distance, is_unbroken)) is not None:
                pairs.append((cost, track, ball))
    links: dict[Detection, Track] = {}
    taken = set()
    for _, track, ball in sorted(pairs, key=lambda pair: pair[0]):
        if ball not in links and track.id not in taken and track.phase is not Phase.LOST:
            links[ball] = track
            taken.add(track.id)
    return links


def _cost(track: Track, ball: Detection, distance: float, is_unbroken: bool) -> float | None:
    """Return how poor a link is, or None if there is none. Out of sight, a ball must not have turned or moved."""
    if track.phase is Phase.HIDDEN and distance > SWAY:
        return None
    if ball.face.likeness(track.latest.face) > SAME_POSE:
        return distance
    if track.phase is Phase.HIDDEN:
        return (
            distance if ball.face.likeness(track.still_face) > SAME_POSE else None
        )  # its last face may be half hidden
    return distance + REACH if is_unbroken and distance < REACH else None


def _seen_again(track: Track, ball: Detection, clock_s: float, sway: float) -> Track:
    likeness = 1.0 if ball.face is track.latest.face else ball.face.likeness(track.latest.face)
    likenesses = () if track.phase is Phase.HIDDEN else (*track.likenesses[-2:], likeness)
    if track.rest and track.phase is Phase.RESTING:
        track = replace(track, furthest=ball.place)
    elif track.rest:
        track = replace(track, furthest=max(track.furthest, ball.place, key=track.rest.place.radii_from))
    has_jumped = track.phase is not Phase.HIDDEN and ball.place.radii_from(track.place) > sway
    track = replace(track, last_step=ball.place.centre - track.place.centre)
    track = replace(track, latest=ball, seen_s=clock_s, likenesses=likenesses).after(Step.RETURNED)
    if has_jumped:
        track = replace(track, anchor=ball.place, stay_began_s=clock_s, readings=(), likenesses=()).after(Step.JUMPED)
        track = replace(track, is_new=track.is_new or not track.rest)  # it was still on its way in
    elif ball.place.radii_from(track.anchor) > REACH:
        track = replace(track, anchor=ball.place, stay_began_s=clock_s, rest=track.rest and ball)
    if len(track.likenesses) == 3 and min(track.likenesses) > SAME_POSE:
        track = replace(track, still_face=ball.face)
    if not likenesses or _is_sudden(track.likenesses, SAME_FACE):
        track = replace(track, changed_s=clock_s)
    if ball.read:
        track = replace(track, readings=(*track.readings[1 - READINGS :], ball.read))
    if track.phase is Phase.MOVING and track.stayed_s >= REST_S:
        track = replace(track, rest=ball, still_face=ball.face).after(Step.STAYED)
    return track


def _may_be_swapped(before: Track, after: Track) -> bool:
    """Return whether a ball shot away and one came to rest where it had been, or one still face became another."""
    if after.phase is not Phase.RESTING or not before.rest:
        return False
    if before.phase is Phase.MOVING:
        return after.place.radii_from(before.rest.place) < SAME_PLACE
    if after.seen_s - before.seen_s > SLOW_LOOKS_S and len(after.likenesses) > 1:  # too few looks to see it turn
        return after.likenesses[-1] < OTHER_FACE and after.likenesses[-2] > SAME_POSE
    return _is_sudden(after.likenesses, OTHER_FACE)


def _is_sudden(likenesses: tuple[float, ...], below: float) -> bool:
    """Return whether a face changed between two looks, and was still before and after. Turning takes longer."""
    return len(likenesses) == 3 and likenesses[1] < below and min(likenesses[0], likenesses[2]) > SAME_POSE


def _in_its_place(track: Track, new_id: int, look: Look) -> Track:
    """Return the track of the ball that may have taken another's place. Only its last reading is surely its own."""
    begun = replace(_begin(new_id, track.latest, look, track.seen_s), entry=track.furthest)
    began_s = track.seen_s - min(track.stayed_s, REST_S)
    return replace(begun, rest=track.latest, stay_began_s=began_s, readings=track.readings[-1:]).after(Step.STAYED)


def _has_left(track: Track, look: Look, resting: list[Outline], clock_s: float) -> bool:
    if not track.rest or track.rest in look.vacated or clock_s - track.seen_s > FORGOTTEN_S:
        return True
    rest = track.rest.place
    return any(place.radius < SAME_SIZE * rest.radius and place.radii_from(rest) < SWAY for place in resting)


def is_same_size(one: Outline, other: Outline) -> bool:
    return 1 / SAME_SIZE < one.radius / other.radius < SAME_SIZE
