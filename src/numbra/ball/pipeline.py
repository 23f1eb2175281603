"""Read a ball: every stage in order, with what each one made."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from numbra.ball.decision import Verdict, decide
from numbra.ball.evidence import PrintEvidence, weigh_print
from numbra.errors import ImageError
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.candidates import SWEEP_DEG, find_candidates, marked_angles
from numbra.frontend.ball.exposures import has_moved, is_dark, merge, whiteness
from numbra.frontend.ball.mark import MarkScores, score_marks
from numbra.frontend.ball.sphere import cut_out
from numbra.frontend.ball.view import BallView, view_ball
from numbra.frontend.crop import stack_crops
from numbra.frontend.image import Source, load_photo
from numbra.frontend.stopwatch import Stopwatch
from numbra.model.recognizer import Recognizer
from numbra.results import BallReading, Code

SETTLED_MARGIN = 6.0
ENOUGH_PX = 900  # the smallest ball that is looked for then spans 160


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
    trace.view = view = view_ball(trace.merged, watch)
    if len(exposures) == 2:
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

    faces = view.faces[:1] if nearest else view.faces
    trace.marks = [score_marks(face) for face in faces]
    trace.prints = [weigh_print(face, [], []) for face in faces]
    angles = [marked_angles(marks) for marks in trace.marks]
    watch.lap("T score")
    verdict = _try_angles(trace, angles, recognizer, numbers)
    if (
        not verdict.marked or verdict.margin < SETTLED_MARGIN
    ):  # with no mark to go by, the digits decide which way is up
        verdict = _try_angles(trace, [list(SWEEP_DEG)] * len(angles), recognizer, numbers)
    trace.reading, trace.margin = verdict.reading, verdict.margin
    return trace


def load_exposures(sources: list[Source]) -> list[Picture]:
    photos = [load_photo(source, ENOUGH_PX) for source in sources]
    first, last = photos[0], photos[-1]
    if first.size != last.size:
        names = ["an array" if isinstance(source, np.ndarray) else str(source) for source in sources]
        sizes = [f"{name} is {photo.size[0]}×{photo.size[1]}" for name, photo in zip(names, photos, strict=True)]
        raise ImageError(f"two exposures must have the same size, but {sizes[0]} and {sizes[1]}")
    # Large pictures in different formats may have been shrunk by different amounts.
    return [first.pixels, *(cv2.resize(photo.pixels, first.pixels.shape[1::-1]) for photo in photos[1:])]


def _try_angles(
    trace: BallTrace, angles: list[list[float]], recognizer: Recognizer, numbers: frozenset[int]
) -> Verdict:
    """Add each print's candidates at these angles to the trace, scored in one batch, and decide."""
    offers = [
        find_candidates(evidence.face, marks, some)
        for evidence, marks, some in zip(trace.prints, trace.marks, angles, strict=True)
    ]
    crops = stack_crops([crop for offer in offers for candidate in offer for crop in candidate.crops])
    trace.watch.lap("crops")
    rows = iter(recognizer.score(crops).classes)
    trace.watch.lap("scores")
    trace.prints = [
        weigh_print(
            old.face,
            old.candidates + offer,
            old.scores + [np.array([next(rows) for _ in candidate.crops]) for candidate in offer],
        )
        for old, offer in zip(trace.prints, offers, strict=True)
    ]
    verdict = decide(trace.prints, numbers, recognizer.calibration)
    trace.watch.lap("decision")
    return verdict
