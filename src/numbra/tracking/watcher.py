"""The three steps together: frames in, and news of balls out."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from operator import attrgetter

from numbra.ball.decision import Rules
from numbra.ball.method import Method
from numbra.frontend.arrays import Picture
from numbra.frontend.image import shrink
from numbra.frontend.video import Frame
from numbra.results import BallReading
from numbra.tracking.deciding import Decider
from numbra.tracking.detecting import Detector
from numbra.tracking.looks import Detecting
from numbra.tracking.news import News, Sighting
from numbra.tracking.stage import Stage
from numbra.tracking.tracks import Tracks, follow

LOOK_S = 0.09  # the least time between two looks
PICTURE_PX = 640  # the longest side of a kept picture
VERDICTS = (News.CALLED, News.REFUSED, News.COMPLETED)


class Watcher:
    """Give it each frame in turn. A station asks more of a call than that its reading is accepted."""

    def __init__(
        self,
        detector: Detecting,
        rules: Rules,
        stage: Stage | None = None,
        may_call: Callable[[BallReading], bool] = attrgetter("accepted"),
    ) -> None:
        self._detector = detector
        self._decider = Decider(rules, stage or Stage(), may_call)
        self._tracks = Tracks()
        self._looked_s = -math.inf

    def see(self, frame: Frame) -> list[Sighting]:
        if 0 <= frame.time_s - self._looked_s < LOOK_S:
            return []
        self._looked_s = frame.time_s
        if not (look := self._detector.look(frame, self._tracks.sought)):
            return []
        self._tracks = follow(self._tracks, look)
        return self._decider.decide(self._tracks)

    def start_afresh(self) -> None:
        """Take whatever the next usable frame shows as not seen to arrive."""
        self._detector.start_afresh()

    def finish(self) -> list[Sighting]:
        return self._decider.finish()

    @property
    def stage(self) -> Stage:
        return self._decider.memory.stage


def watch(frames: Iterable[Frame], method: Method) -> Iterator[Sighting]:
    """Yield the call or the refusal of each ball that is shown."""
    watcher = Watcher(Detector(method), method.rules)
    for frame in frames:
        yield from (sighting for sighting in watcher.see(frame) if sighting.news in VERDICTS)
    yield from watcher.finish()


def cut_out(sighting: Sighting) -> tuple[Picture, BallReading]:
    """Return the ball with a little of its surroundings, and its reading in the pixels of that picture."""
    trace = sighting.trace
    assert trace
    assert trace.view
    picture = shrink(trace.merged, PICTURE_PX)
    ball, scale = trace.view.outline, len(picture) / len(trace.merged)
    centre = round(scale * ball.x, 1), round(scale * ball.y, 1)
    return picture, replace(sighting.reading, centre=centre, radius=round(scale * ball.radius, 1))
