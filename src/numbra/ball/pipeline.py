"""Read a ball: every stage in order, with what each one made."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from numbra.ball.decision import Verdict, decide
from numbra.ball.evidence import PrintEvidence, weigh_print
from numbra.errors import ImageError
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.candidates import SWEEP_DEG, Candidate, find_candidates, glance, marked_angles
from numbra.frontend.ball.exposures import are_alike, has_moved, is_dark, merge, whiteness
from numbra.frontend.ball.face import Face
from numbra.frontend.ball.mark import MarkScores, score_marks
from numbra.frontend.ball.sphere import cut_out
from numbra.frontend.ball.view import BallView, view_ball
from numbra.frontend.crop import stack_crops
from numbra.frontend.image import Source, load_photo
from numbra.frontend.stopwatch import Stopwatch
from numbra.model.recognizer import Recognizer
from numbra.results import BallReading, Code

OBVIOUS_MARGIN, SETTLED_MARGIN = 8.0, 6.0  # the first is more than any one print can give
SWEEP_TILT_DEG = 62  # on a marked ball, a print further out is not worth trying at every angle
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
    if len(exposures) == 2 and not are_alike(*exposures):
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
    watch.lap("T score")
    verdict = _read_prints(trace, faces, recognizer, numbers)
    trace.reading, trace.margin = verdict.reading, verdict.margin
    return trace


def _read_prints(trace: BallTrace, faces: list[Face], recognizer: Recognizer, numbers: frozenset[int]) -> Verdict:
    """Try ever more angles, until the prints agree beyond doubt or there are no more to try."""

    def judge(offers: list[list[Candidate]]) -> Verdict:
        _add_evidence(trace, offers, recognizer)
        verdict = decide(trace.prints, numbers, recognizer.calibration)
        trace.watch.lap("decision")
        return verdict

    pairs = list(zip(faces, trace.marks, strict=True))
    trace.prints = nothing = [PrintEvidence.none(face) for face in faces]
    verdict = judge([glance(face, marks) for face, marks in pairs])
    if verdict.marked and verdict.margin >= OBVIOUS_MARGIN:
        return verdict
    trace.prints = nothing
    verdict = judge([find_candidates(face, marks, marked_angles(marks)) for face, marks in pairs])
    if verdict.marked and verdict.margin >= SETTLED_MARGIN:
        return verdict
    # With no mark to go by, the digits decide which way is up.
    unmarked = [
        not seen.is_marked and (not verdict.marked or seen.face.place.tilt_deg < SWEEP_TILT_DEG)
        for seen in trace.prints
    ]
    return judge([find_candidates(*pair, list(SWEEP_DEG) * sweep) for pair, sweep in zip(pairs, unmarked, strict=True)])


def load_exposures(sources: list[Source]) -> list[Picture]:
    photos = [load_photo(source, ENOUGH_PX) for source in sources]
    first, last = photos[0], photos[-1]
    if first.size != last.size:
        names = ["an array" if isinstance(source, np.ndarray) else str(source) for source in sources]
        sizes = [f"{name} is {photo.size[0]}×{photo.size[1]}" for name, photo in zip(names, photos, strict=True)]
        raise ImageError(f"two exposures must have the same size, but {sizes[0]} and {sizes[1]}")
    # Large pictures in different formats may have been shrunk by different amounts.
    return [first.pixels, *(cv2.resize(photo.pixels, first.pixels.shape[1::-1]) for photo in photos[1:])]


def _add_evidence(trace: BallTrace, offers: list[list[Candidate]], recognizer: Recognizer) -> None:
    """Score each print's new candidates, all in one batch."""
    crops = stack_crops([crop for offer in offers for candidate in offer for crop in candidate.crops])
    trace.watch.lap("crops")
    classes, start = recognizer.score(crops).classes, 0
    trace.watch.lap("scores")
    prints = []
    for old, offer in zip(trace.prints, offers, strict=True):
        scores = [classes[start : (start := start + len(candidate.crops))] for candidate in offer]
        prints.append(weigh_print(old.face, old.candidates + offer, old.scores + scores) if offer else old)
    trace.prints = prints
