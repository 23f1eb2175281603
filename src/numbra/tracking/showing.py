"""Tell a ball that is on show from a hand, the furniture, and a ball that has been put away."""

from numbra.ball.finding import BALL
from numbra.frontend.ball.outline import overlap
from numbra.frontend.ball.rolling import SAME_POSE
from numbra.tracking.balls import Ball, Status
from numbra.tracking.evidence import LIKELY, steady_reading
from numbra.tracking.memory import PUT_DOWN_S, Memory
from numbra.tracking.tracks import is_same_size

PLAINLY_A_BALL, ON_STAGE = 0.999, 0.9  # the belief that a circle needs, and what is enough where balls are shown
APART = 0.9  # of the sum of their radii: balls that touch are at least this far apart
TURNED = 0.5  # the likeness below which a thing that was set aside has been turned, and may be read


def is_real(ball: Ball, memory: Memory) -> bool:
    """Return whether an unread circle is a ball of its own, and no hand, gap or halo of another."""
    belief = ball.place.belief
    if memory.stage.fits(ball.place) and belief > ON_STAGE:
        return True
    if any(_covers(ball, other) for other in memory.balls):
        return False
    if memory.stage.has_print(ball.poses.clearest):
        return belief > BALL
    if memory.stage.places and not memory.stage.fits(ball.place):
        return belief > (ON_STAGE if steady_reading(ball.track.readings) else PLAINLY_A_BALL)
    if ball.confidence > LIKELY:
        return belief > BALL
    is_first_to_come = ball.track.came_in and not memory.stage.places
    return belief > (ON_STAGE if is_first_to_come else PLAINLY_A_BALL)


def _covers(circle: Ball, ball: Ball) -> bool:
    is_known = ball.status is not Status.PASSING and ball.gone_s is None
    is_over = overlap(circle.place, ball.place) and not is_same_size(circle.place, ball.place)
    return is_known and (is_over or _is_halo(circle, ball))


def _is_halo(circle: Ball, ball: Ball) -> bool:
    """Return whether a doubtful circle reaches into a surer ball, as the gap between two fingers does."""
    one, other = circle.place, ball.place
    is_doubtful = one.belief < min(other.belief, PLAINLY_A_BALL)
    return ball.is_in_view and is_doubtful and abs(one.centre - other.centre) < APART * (one.radius + other.radius)


def is_alike(ball: Ball, other: Ball) -> bool:
    """Return whether an unread ball looks like another: by its best guess, or else by its face."""
    if ball.guess is not None and ball.guess == other.number:
        return True
    if ball.confidence > LIKELY and other.read:
        return False
    face = other.read.face if other.read else other.track.still_face
    return not ball.track.came_in and ball.track.latest.face.likeness(face) > SAME_POSE


def is_explained(ball: Ball, memory: Memory) -> bool:
    """Return whether an unread ball is part of the room, or a known ball again: put down, or on a screen."""
    stage, before = memory.stage, ball.before
    is_copy = stage.is_screen(ball.place) or (memory.last is not None and is_alike(ball, memory.last))
    is_moved = before is not None and (before.status is Status.ASIDE or stage.is_beside(ball.place))
    return not ball.has_arrived or is_copy or is_moved or stage.is_behind(ball.place)


def is_scenery(ball: Ball, memory: Memory) -> bool:
    """Return whether a reading counts for nothing. A clock or a card reads too, if it is tried often enough."""
    aside = ball.before if ball.status is Status.PASSING else ball
    if aside and aside.status is Status.ASIDE and ball.track.latest.face.likeness(aside.face_aside) > TURNED:
        return not is_brought_on(ball, memory)
    if memory.stage.fits(ball.place):
        return False
    if memory.stage.has_print(ball.poses.clearest):
        return ball.place.belief < BALL or any(_is_halo(ball, other) for other in memory.balls if other.read)
    return ball.place.belief < (PLAINLY_A_BALL if memory.stage.places else BALL)


def is_brought_on(ball: Ball, memory: Memory) -> bool:
    """Return whether a ball that was set aside has come onto the stage."""
    return memory.stage.holds(ball.place) and (ball.has_arrived or ball.track.came_in)


def was_on_show(ball: Ball, memory: Memory, clock_s: float) -> bool:
    """Return whether a ball that was set aside has left as a shown ball does: before the next one came."""
    if ball.has_arrived:
        return ball.before is memory.last and clock_s - ball.since_s < PUT_DOWN_S
    return not memory.stage.places
