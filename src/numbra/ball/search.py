"""Try a ball's prints at ever more angles, until they agree beyond doubt or there are no more to try."""

from functools import cached_property

from numbra.ball.decision import Verdict, decide
from numbra.ball.evidence import LEGIBLE, PrintEvidence, weigh_print
from numbra.frontend.ball.candidates import (
    SWEEP_DEG,
    Candidate,
    find_candidates,
    marked_angles,
    new_angles,
    obvious_candidates,
)
from numbra.frontend.ball.flat_print import FlatPrint
from numbra.frontend.ball.mark import score_marks
from numbra.frontend.ball.rows import row_angles
from numbra.frontend.crop import stack_crops
from numbra.frontend.stopwatch import Stopwatch
from numbra.model.recognizer import Recognizer

OBVIOUS_MARGIN, SETTLED_MARGIN = 8.0, 6.0  # the first is more than any one print can give
FAR_TILT_DEG = 62  # on a marked ball, a print further out is not worth more angles
LIKELY_ANGLES, SPARE_ANGLES = 3, 3  # for each print, and for the whole ball; more read no more balls


class Attempts:
    """One print, with the evidence from the angles at which it was tried so far."""

    def __init__(self, flat: FlatPrint) -> None:
        self.flat, self.marks, self.evidence = flat, score_marks(flat), PrintEvidence.none(flat)
        self._tried_deg: list[float] = []

    def first(self) -> list[Candidate]:
        """Return the likeliest candidates: those above a plain mark, or else those of two digits in a row."""
        return obvious_candidates(self.flat, self.marks) or self.at(
            self._rows if len(self._rows) == 1 else marked_angles(self.marks)[:1]
        )

    def likely_angles(self) -> list[float]:
        marked = marked_angles(self.marks)
        return new_angles(marked[:1] + self._rows + marked[1:], self._tried_deg)[:LIKELY_ANGLES]

    def at(self, angles_deg: list[float]) -> list[Candidate]:
        """Return the candidates, both ways up, at those of the angles that are new."""
        new = new_angles(angles_deg, self._tried_deg)
        self._tried_deg += new
        return find_candidates(self.flat, self.marks, new)

    @cached_property
    def _rows(self) -> list[float]:
        return row_angles(self.flat)


class Search:
    """The search on one ball. `prints` are those that the last verdict rests on."""

    def __init__(self, recognizer: Recognizer, numbers: frozenset[int], watch: Stopwatch) -> None:
        self._recognizer, self._numbers, self._watch = recognizer, numbers, watch
        self.prints: list[Attempts] = []

    def briefly(self, flats: list[FlatPrint]) -> Verdict:
        """Read each print in the likeliest way alone."""
        known = {seen.flat: seen for seen in self.prints}
        self.prints = [known.get(flat) or Attempts(flat) for flat in flats]
        self._watch.lap("T score")
        return self._judge([(seen, seen.first()) for seen in self.prints if seen.flat not in known])

    def thoroughly(self, flats: list[FlatPrint]) -> Verdict:
        """Go on to the next likeliest angles, nearest print first, and last to every angle."""
        verdict, spare = self.briefly(flats), SPARE_ANGLES
        for seen in self.prints:
            if is_obvious(verdict):
                return verdict
            for angle in seen.likely_angles() if self._is_open(seen, verdict) else ():
                if not self._is_open(seen, verdict) or (_is_lead(verdict) and spare <= 0):
                    break
                spare -= 1
                if offer := seen.at([angle]):
                    verdict = self._judge([(seen, offer)])
        if _is_lead(verdict) and (len(flats) > 1 or verdict.margin >= SETTLED_MARGIN):
            return verdict
        # With no mark to go by, the digits decide which way is up.
        unmarked = [seen for seen in self.prints if not seen.evidence.is_marked and self._is_open(seen, verdict)]
        return self._judge([(seen, seen.at(list(SWEEP_DEG))) for seen in unmarked])

    def _is_open(self, seen: Attempts, verdict: Verdict) -> bool:
        """Return whether another angle could change what a print says. One that no other bears out stays open."""
        if not _is_lead(verdict):
            return True
        backers = [other for other in self.prints if other.evidence.support[verdict.text] > LEGIBLE]
        read = seen.evidence.is_marked or (verdict.marked and seen.evidence.is_pair)
        far = verdict.marked and seen.flat.place.tilt_deg > FAR_TILT_DEG
        return not far and not (read and seen in backers and len(backers) > 1)

    def _judge(self, offers: list[tuple[Attempts, list[Candidate]]]) -> Verdict:
        """Score the new candidates in one batch, and decide on all the evidence."""
        crops = stack_crops([crop for _, offer in offers for candidate in offer for crop in candidate.crops])
        self._watch.lap("crops")
        classes = self._recognizer.score(crops).classes
        self._watch.lap("scores")
        start = 0
        for seen, offer in offers:
            scores = []
            for candidate in offer:
                scores.append(classes[start : start + len(candidate.crops)])
                start += len(candidate.crops)
            if offer:
                seen.evidence = weigh_print(seen.flat, seen.evidence.candidates + offer, seen.evidence.scores + scores)
        verdict = decide([seen.evidence for seen in self.prints], self._numbers, self._recognizer.calibration)
        self._watch.lap("decision")
        return verdict


def is_obvious(verdict: Verdict) -> bool:
    return verdict.marked and verdict.margin >= OBVIOUS_MARGIN


def _is_lead(verdict: Verdict) -> bool:
    """Return whether a mark, or a second print, shows that the angles tried were the right kind."""
    return verdict.marked or verdict.margin >= OBVIOUS_MARGIN
