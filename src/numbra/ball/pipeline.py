"""Read the main ball of a picture, or every ball, and keep what each stage made."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from numbra.ball.calling import rests_on_one_print
from numbra.ball.finding import (
    BALL,
    SURE,
    WORTH_READING,
    choose_balls,
    find_all_outlines,
    find_main_outlines,
    main_ball,
    other_fits,
    runners_up,
)
from numbra.ball.method import Method
from numbra.ball.search import BallView, search
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.outline import Outline, overlap
from numbra.frontend.ball.rolling import ink_has_moved
from numbra.frontend.ball.scene import BallScene
from numbra.frontend.ball.sphere import Pose
from numbra.frontend.image import Source
from numbra.frontend.stopwatch import Stopwatch
from numbra.results import BallReading, Code

OTHER_OUTLINES = 2  # tried for a ball that its likeliest outline leaves unread
LIKELY = 0.7  # the confidence from which one exposure's digits count against the other's
LIKELY_BALL = 0.75  # the belief from which one print is enough, among many circles
BLANK_BALL = 0.99  # the belief from which a circle is a ball even if nothing on it reads
UNREAD = (Code.NO_PRINT, Code.UNSURE, Code.HALF_NUMBER)
DARK = BallReading(code=Code.DARK_FRAME, reason="an exposure is too dark to show anything; check the lamps")


@dataclass
class BallTrace:
    """A reading with its stages. `balls` are all that were found; `view` is None after an early refusal."""

    exposures: list[Picture]
    merged: Picture
    watch: Stopwatch
    method: Method
    reading: BallReading = field(default_factory=BallReading)
    view: BallView | None = None
    balls: list[Outline] = field(default_factory=list)

    def at_threshold(self, threshold: float) -> BallReading:
        """Return what the same prints say under another threshold. A refusal of the picture itself stands."""
        if not self.view or self.reading.code is not self.view.verdict.reading.code:
            return self.reading
        reading = self.view.decide(replace(self.method, rules=replace(self.method.rules, threshold=threshold))).reading
        return replace(reading, centre=self.reading.centre, radius=self.reading.radius)


def has_rolled(before: BallTrace, after: BallTrace) -> bool:
    """Return whether two looks show a ball in different poses, so that the second is a second opinion."""
    return ink_has_moved(before.merged, after.merged, before.view.outline) if before.view else after.view is not None


def trace_ball(sources: list[Source], method: Method) -> BallTrace:
    scene = BallScene(sources)
    trace = BallTrace(scene.exposures, scene.merged, scene.watch, method, DARK)
    if scene.is_dark:
        return trace
    outlines, shape = find_main_outlines(scene, method.networks), scene.merged.shape
    trace.balls = choose_balls(outlines, WORTH_READING) or choose_balls(outlines, 0)
    if trace.balls:
        ball, stands_out = main_ball(trace.balls, shape)
        if stands_out:
            (trace,) = trace_outlines(scene, [ball], outlines, trace.balls, method)
        else:
            count = sum(each.belief > BALL for each in trace.balls)
            reason = f"{count} balls are in view, and none stands out; to read each, use --all or read_balls"
            trace.reading = BallReading(code=Code.SEVERAL_BALLS, reason=reason)
    if not trace.balls or (not trace.reading.accepted and scene.is_empty()):  # noise can look like anything
        return replace(trace, reading=BallReading(code=Code.NO_BALL, reason="no ball is in view"), view=None, balls=[])
    return trace


def trace_balls(sources: list[Source], method: Method) -> list[BallTrace]:
    """Return a trace for each ball, in reading order. A dark picture gives one refusal."""
    scene = BallScene(sources)
    if scene.is_dark:
        return [BallTrace(scene.exposures, scene.merged, scene.watch, method, DARK)]
    outlines = find_all_outlines(scene, method.networks)
    balls = choose_balls(outlines, WORTH_READING)
    traces = dict(zip(balls, trace_outlines(scene, balls, outlines, balls, method), strict=True))
    sure = [ball for ball in balls if ball.belief > SURE]
    for view in search(scene, runners_up(outlines, balls), sure, method):
        if _shows_another_ball(view, traces):
            traces = {
                ball: seen for ball, seen in traces.items() if seen.reading.accepted or not overlap(ball, view.outline)
            }
            traces[view.outline] = _trace(scene, view, balls, method)
    found = [ball for ball, trace in traces.items() if is_ball(ball, trace.reading)]
    if not any(trace.reading.accepted for trace in traces.values()) and scene.is_empty():
        return []
    return [_unless_on_a_card(traces[ball], ball) for ball in _in_reading_order(found)]


def _unless_on_a_card(trace: BallTrace, circle: Outline) -> BallTrace:
    """Ink proposes circles, so any figure in the picture may get one. A lone print does not make that a ball."""
    reading = trace.reading
    if not reading.accepted or circle.belief > LIKELY_BALL or not rests_on_one_print(reading):
        return trace
    reason = f"something reads {reading.guess}, but it may be no ball"
    return replace(trace, reading=replace(reading, code=Code.UNSURE, reason=reason))


def _shows_another_ball(view: BallView, known: dict[Outline, BallTrace]) -> bool:
    """Return whether a circle reads as a number, which no circle that it touches has read in whole or in part."""
    touching = [trace.reading for ball, trace in known.items() if view.outline.touches(ball) and trace.reading.accepted]
    own = str(view.verdict.reading.number)
    return view.verdict.reading.accepted and not any(
        own in str(other.number) or str(other.number) in own for other in touching
    )


def is_ball(circle: Outline, reading: BallReading) -> bool:
    """Return whether a circle and its prints together show a ball. The gap between three balls is round too."""
    printed = reading.guess is not None or reading.code not in UNREAD
    return reading.accepted or circle.belief > (BALL if printed else BLANK_BALL)


def trace_outlines(
    scene: BallScene, wanted: list[Outline], outlines: list[Outline], balls: list[Outline], method: Method
) -> list[BallTrace]:
    """Read some of a picture's `balls`. Prints help to choose an outline: if they do not read, other fits are tried."""
    views = dict(zip(wanted, search(scene, wanted, balls, method), strict=True))
    unread = [ball for ball, view in views.items() if view.verdict.reading.code in UNREAD]
    spare = [(ball, other) for ball in unread for other in other_fits(ball, outlines, balls)[:OTHER_OUTLINES]]
    for (ball, _), view in zip(spare, search(scene, [other for _, other in spare], balls, method), strict=True):
        views[ball] = max(views[ball], view, key=lambda view: view.verdict.reading.confidence)
    return [_trace(scene, view, balls, method) for view in views.values()]


def _trace(scene: BallScene, view: BallView, balls: list[Outline], method: Method) -> BallTrace:
    outline, poses = view.outline, [seen.judged.pose for seen in view.prints if seen.judged.is_print]
    reading = _changed(scene, outline, method, poses[:2]) or view.verdict.reading
    x, y = (round((place + 0.5) * scene.zoom - 0.5, 1) for place in (outline.x, outline.y))
    reading = replace(reading, centre=(float(x), float(y)), radius=round(outline.radius * scene.zoom, 1))
    return BallTrace(scene.exposures, scene.merged, scene.watch, method, reading, view, balls)


def _changed(scene: BallScene, ball: Outline, method: Method, poses: Sequence[Pose]) -> BallReading | None:
    """Return the refusal for two exposures that must not be merged. Where they differ, each is read alone."""
    moved = scene.has_changed(ball)
    suspect = moved or scene.prints_differ(ball, poses)
    scene.watch.lap("merge")
    if not suspect:
        return None
    alone = [search(BallScene([exposure]), [ball], [], method)[0].verdict for exposure in scene.exposures]
    digits = {frozenset(verdict.texts) for verdict in alone if method.rules.chance(verdict.features) > LIKELY}
    if len(digits) == 2 or scene.differs_in_colour(ball):
        return BallReading(code=Code.DIFFERENT_BALLS, reason="the two exposures show different balls")
    return BallReading(code=Code.MOVED, reason="the ball moved between the two exposures") if moved else None


def _in_reading_order(balls: list[Outline]) -> list[Outline]:
    """Return balls in rows from the top, and from the left in each."""
    rows: list[list[Outline]] = []
    for ball in sorted(balls, key=lambda ball: ball.y):
        if not rows or ball.y - rows[-1][0].y > rows[-1][0].radius:
            rows.append([])
        rows[-1].append(ball)
    return [ball for row in rows for ball in sorted(row, key=lambda ball: ball.x)]
