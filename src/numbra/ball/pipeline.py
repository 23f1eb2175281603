"""Read a ball: every stage in order, with what each one made."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from numbra.ball.decision import Verdict
from numbra.ball.evidence import PrintEvidence
from numbra.ball.search import Search, is_obvious
from numbra.errors import ImageError
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.emptiness import is_empty
from numbra.frontend.ball.exposures import are_alike, has_moved, is_dark, merge, whiteness
from numbra.frontend.ball.mark import MarkScores
from numbra.frontend.ball.sphere import cut_out
from numbra.frontend.ball.view import BallView, Viewer
from numbra.frontend.image import Source, load_photo
from numbra.frontend.stopwatch import Stopwatch
from numbra.model.recognizer import Recognizer
from numbra.results import BallReading, Code

ENOUGH_PX = 1600  # the smallest ball that is looked for then spans 80


@dataclass
class BallTrace:
    """A reading with its stages. Those after an early refusal are empty."""

    exposures: list[Picture]
    merged: Picture
    watch: Stopwatch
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
    watch = Stopwatch()
    exposures = load_exposures(sources)
    watch.lap("exposures")
    trace = BallTrace(exposures, merge(exposures), watch)
    dark = is_dark(exposures)
    watch.lap("merge")
    if dark:
        return trace.refuse(Code.DARK_FRAME, "an exposure is too dark to show anything; check the lamps")
    viewer, search = Viewer(trace.merged, watch), Search(recognizer, numbers, watch)
    alike = len(exposures) == 1 or are_alike(*exposures)
    watch.lap("merge")
    if alike and not nearest and (view := viewer.glimpse()) and len(view.faces) > 1 and not view.rival:
        trace.view, verdict = view, search.briefly(view.faces)
        if is_obvious(verdict):
            return trace.conclude(search, verdict)

    empty = is_empty(exposures)
    watch.lap("outline")
    if empty:
        trace.view = None
        return trace.refuse(Code.NO_BALL, "no ball is in view")
    trace.view = view = viewer.survey()
    if not alike:
        first, second = (cut_out(frame, view.outline).grey if view else whiteness(frame) for frame in exposures)
        moved = has_moved(first, second)
        watch.lap("merge")
        if moved:
            return trace.refuse(Code.MOVED, "the ball moved between the two exposures")
    if not view:
        return trace.refuse(Code.NO_BALL, "no ball is in view")
    if not view.faces:
        return trace.refuse(Code.NO_PRINT, "something is in view, but no print shows on it")
    if view.rival:
        return trace.refuse(Code.SEVERAL_BALLS, "several balls are in view, and none is more complete than the others")
    return trace.conclude(search, search.thoroughly(view.faces[:1] if nearest else view.faces))


def load_exposures(sources: list[Source]) -> list[Picture]:
    photos = [load_photo(source, ENOUGH_PX) for source in sources]
    first, last = photos[0], photos[-1]
    if first.size != last.size:
        names = ["an array" if isinstance(source, np.ndarray) else str(source) for source in sources]
        sizes = [f"{name} is {photo.size[0]}×{photo.size[1]}" for name, photo in zip(names, photos, strict=True)]
        raise ImageError(f"two exposures must have the same size, but {sizes[0]} and {sizes[1]}")
    # Large pictures in different formats may have been shrunk by different amounts.
    if first.pixels.shape[:2] != last.pixels.shape[:2]:
        return [first.pixels, cv2.resize(last.pixels, first.pixels.shape[1::-1])]
    return [photo.pixels for photo in photos]
