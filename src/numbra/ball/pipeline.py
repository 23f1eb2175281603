"""Read a ball: every stage in order, with what each one made."""

from dataclasses import dataclass, field

from numbra.ball.decision import Verdict
from numbra.ball.evidence import PrintEvidence
from numbra.ball.search import Search, is_obvious
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.mark import MarkScores
from numbra.frontend.ball.scene import BallScene
from numbra.frontend.ball.view import BallView
from numbra.frontend.image import Source
from numbra.frontend.stopwatch import Stopwatch
from numbra.model.recognizer import Recognizer
from numbra.results import BallReading, Code


@dataclass
class BallTrace:
    """A reading with its stages. Those after an early refusal are empty."""

    exposures: list[Picture]
    merged: Picture
    watch: Stopwatch
    recognizer: Recognizer
    reading: BallReading = field(default_factory=BallReading)
    view: BallView | None = None
    marks: list[MarkScores] = field(default_factory=list)
    prints: list[PrintEvidence] = field(default_factory=list)
    margin: float = 0.0

    def refuse(self, code: Code, reason: str) -> "BallTrace":
        self.reading = BallReading(code=code, reason=reason)
        return self

    def conclude(self, search: Search, verdict: Verdict) -> "BallTrace":
        self.marks, self.prints = [seen.marks for seen in search.prints], [seen.evidence for seen in search.prints]
        self.reading, self.margin = verdict.reading, verdict.margin
        return self


def trace_ball(
    sources: list[Source], recognizer: Recognizer, numbers: frozenset[int], nearest: bool = False
) -> BallTrace:
    scene = BallScene(sources)
    trace = BallTrace(scene.exposures, scene.merged, scene.watch, recognizer)
    if scene.is_dark:
        return trace.refuse(Code.DARK_FRAME, "an exposure is too dark to show anything; check the lamps")
    search = Search(recognizer, numbers, scene.watch)
    if not nearest and (view := scene.quick_search()) and len(view.faces) > 1 and not view.rival:
        trace.view, verdict = view, search.briefly(view.faces)
        if is_obvious(verdict):
            return trace.conclude(search, verdict)

    trace.view = view = scene.full_search()
    if scene.has_moved(view):
        return trace.refuse(Code.MOVED, "the ball moved between the two exposures")
    if not view:
        return trace.refuse(Code.NO_BALL, "no ball is in view")
    if not view.faces:
        return trace.refuse(Code.NO_PRINT, "something is in view, but no print shows on it")
    if view.rival:
        return trace.refuse(Code.SEVERAL_BALLS, "several balls are in view, and none is more complete than the others")
    return trace.conclude(search, search.thoroughly(view.faces[:1] if nearest else view.faces))
