"""Try a ball's prints at ever more angles, until they agree beyond doubt or there are no more to try."""

from dataclasses import dataclass, field

from numbra.ball.decision import Verdict, decide
from numbra.ball.evidence import PrintEvidence, weigh_print
from numbra.frontend.ball.candidates import SWEEP_DEG, Candidate, find_candidates, glance, marked_angles
from numbra.frontend.ball.face import Face
from numbra.frontend.ball.mark import MarkScores, score_marks
from numbra.frontend.ball.rows import row_angles
from numbra.frontend.crop import stack_crops
from numbra.frontend.stopwatch import Stopwatch
from numbra.model.recognizer import Recognizer

OBVIOUS_MARGIN = 8.0  # more than any one print can give
FAR_TILT_DEG = 62  # on a marked ball, a print further out is not worth more angles
SAME_DEG = 6
MORE_ANGLES = 6
LIKELY = 3


@dataclass
class Attempts:
    """One print, the angles at which it was tried both ways up, and the evidence so far."""

    marks: MarkScores
    evidence: PrintEvidence
    angles_deg: list[float] = field(default_factory=list)

    def at(self, angles_deg: list[float]) -> list[Candidate]:
        """Return the candidates at those of the angles that are new."""
        new = self._new(angles_deg)
        self.angles_deg += new
        return find_candidates(self.evidence.face, self.marks, new)

    def likely_angles(self) -> list[float]:
        marked, rows = marked_angles(self.marks), row_angles(self.evidence.face)
        return self._new(marked[:1] + rows + marked[1:])[:LIKELY]

    def _new(self, angles_deg: list[float]) -> list[float]:
        new: list[float] = []
        for angle in angles_deg:
            if all(abs((angle - other + 90) % 180 - 90) > SAME_DEG for other in self.angles_deg + new):
                new.append(angle)
        return new

    def first(self) -> list[Candidate]:
        """Return the likeliest candidates: those above a clear mark, or else those of two digits in a row."""
        face = self.evidence.face
        if obvious := glance(face, self.marks):
            return obvious
        angles = row_angles(face)
        return self.at(angles if len(angles) == 1 else self.marks.peaks(1, 0.3))


class Search:
    """The search on one ball. `prints` are those that the last verdict rests on."""

    def __init__(self, recognizer: Recognizer, numbers: frozenset[int], watch: Stopwatch) -> None:
        self._recognizer, self._numbers, self._watch = recognizer, numbers, watch
        self._known: dict[Face, Attempts] = {}
        self.prints: list[Attempts] = []

    def briefly(self, faces: list[Face]) -> Verdict:
        """Read each print in the likeliest way alone."""
        new = {face: Attempts(score_marks(face), PrintEvidence.none(face)) for face in faces if face not in self._known}
        self._known |= new
        self.prints = [self._known[face] for face in faces]
        self._watch.lap("T score")
        return self._judge([(seen, seen.first()) for seen in new.values()])

    def thoroughly(self, faces: list[Face]) -> Verdict:
        verdict = self.briefly(faces)
        if is_obvious(verdict):
            return verdict
        spare = MORE_ANGLES
        for seen in self.prints:
            for angle in seen.likely_angles() if _is_open(seen, verdict) else ():
                if not _is_open(seen, verdict) or (verdict.marked and spare <= 0):
                    break
                spare -= 1
                if offer := seen.at([angle]):
                    verdict = self._judge([(seen, offer)])
            if is_obvious(verdict):
                return verdict
        if verdict.marked or verdict.margin >= OBVIOUS_MARGIN:
            return verdict
        # With no mark to go by, the digits decide which way is up.
        return self._judge([(seen, seen.at(list(SWEEP_DEG))) for seen in self.prints if _is_open(seen, verdict)])

    def _judge(self, offers: list[tuple[Attempts, list[Candidate]]]) -> Verdict:
        """Score the new candidates in one batch, and decide on all the evidence."""
        crops = stack_crops([crop for _, offer in offers for candidate in offer for crop in candidate.crops])
        self._watch.lap("crops")
        classes, start = self._recognizer.score(crops).classes, 0
        self._watch.lap("scores")
        for seen, offer in offers:
            if scores := [classes[start : (start := start + len(candidate.crops))] for candidate in offer]:
                old = seen.evidence
                seen.evidence = weigh_print(old.face, old.candidates + offer, old.scores + scores)
        verdict = decide([seen.evidence for seen in self.prints], self._numbers, self._recognizer.calibration)
        self._watch.lap("decision")
        return verdict


def is_obvious(verdict: Verdict) -> bool:
    return verdict.marked and verdict.margin >= OBVIOUS_MARGIN


def _is_open(seen: Attempts, verdict: Verdict) -> bool:
    """Return whether another angle could add to what a print says."""
    if seen.evidence.is_marked:
        return False
    return not verdict.marked or (seen.evidence.face.place.tilt_deg < FAR_TILT_DEG and not seen.evidence.is_pair)
