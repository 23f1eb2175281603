"""What one print says about each number that it might show.

Evidence for a digit is -log(1 - score), so 0.9 gives 2.3 and 0.999 gives 6.9. The print's geometry caps it.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from numbra.frontend.arrays import Array
from numbra.frontend.ball.candidates import Candidate
from numbra.frontend.ball.flat_print import FlatPrint
from numbra.frontend.ball.ramp import ramp
from numbra.results import PrintReading

TEXTS = (*(str(digit) for digit in range(10)), *(f"{number:02}" for number in range(100)))
FULL_CAP = 7.0
CAP_DROPS = ((40, 52), 1.5), ((52, 62), 2.5), ((62, 72), 2.3)  # by tilt: digits near the limb err with confidence
NEGLIGIBLE = 0.01  # a score
EDGE_SHARE = (0.55, 0.72)  # a ring that is half missing may be half hidden, or no ring at all
STROKE_EDGE_SHARE = (0.6, 0.72)  # any stray stroke looks like a 1, so a lone 1 needs more of its ring
CLIPPED_CAP = 2.8  # a 7 that is partly covered is a 1
BROKEN = (0.5, 0.8)  # a lone digit whose largest piece holds less of its ink than the second may be a pair on its side
BRIDGE = (0.05, 0.3)  # a cut through this much ink may have made two digits of one
ANY_CUT = 0.35  # of that doubt: even a thin cut may give the bar of a 7 to the 1 beside it
OFF_CENTRE = (0.09, 0.15)  # digit heights: a true single digit sits within the first, a pair's survivor beyond both
PAIR_OFF_CENTRE = (0.25, 0.45)
STRAY_INK = (0.2, 0.6)  # as a share of the digits' ink: more than the first may be another digit
AGAINST_MARK = 0.5  # weight of a reading that has its mark on top, as a misprint has
CLEAR_MARK = 0.9
SURE = 0.95  # a score
LEGIBLE = 0.7  # the evidence of a score of one half


@dataclass(frozen=True)
class PrintEvidence:
    """`table` (candidate, text) holds the evidence for each of TEXTS; `scores` are each candidate's class scores."""

    flat: FlatPrint
    candidates: list[Candidate]
    scores: list[Array]
    table: Array

    @classmethod
    def none(cls, flat: FlatPrint) -> "PrintEvidence":
        return cls(flat, [], [], np.zeros((0, len(TEXTS))))

    @property
    def is_marked(self) -> bool:
        """Whether legible digits stand cleanly above a clear mark, so that no other angle need be tried."""
        rows = zip(self.candidates, self.table, strict=True)
        return any(seen.upright > CLEAR_MARK and not seen.bridge and row.max() > 3 * LEGIBLE for seen, row in rows)

    @property
    def is_pair(self) -> bool:
        """Whether two separate digits are legible, so that the angle is right, marked or not."""
        rows = zip(self.candidates, self.scores, strict=True)
        return any(len(scores) == 2 and not seen.bridge and scores[:, :10].max(1).min() > SURE for seen, scores in rows)

    @cached_property
    def support(self) -> Array:
        return np.asarray(self.table.max(0, initial=0))

    @property
    def best(self) -> int:
        """The index of the candidate with the most evidence."""
        return int(self.table.max(1).argmax())

    @cached_property
    def summary(self) -> PrintReading:
        most = float(self.support.max())
        best = [TEXTS[index] for index in (self.support > most - LEGIBLE / 10).nonzero()[0].tolist()]
        if most < LEGIBLE:
            text = "?"
        elif len(best) < 10:
            text = best[0]
        else:
            text = "".join(column[0] if len(set(column)) == 1 else "?" for column in zip(*best[-10:], strict=False))
        return PrintReading(text, round(self.flat.place.tilt_deg, 1), abs(round(most, 2)))


def weigh_print(flat: FlatPrint, candidates: list[Candidate], scores: list[Array]) -> PrintEvidence:
    trust = 0.4 + 0.6 * ramp(flat.place.edge_share, EDGE_SHARE)
    table = np.zeros((len(candidates), len(TEXTS)))
    as_pair, offsets = 0.0, _lone_offsets(candidates, scores)
    for row, candidate, classes in zip(table, candidates, scores, strict=True):
        if classes[:, :10].max() < NEGLIGIBLE:
            continue
        most = CLIPPED_CAP if candidate.clipped else math.inf
        slack = [[1 + math.exp(-min(trust * _cap(tilt), most))] for tilt in candidate.tilts_deg]
        forced = max(ramp(candidate.bridge, BRIDGE), ANY_CUT) if candidate.bridge else 0
        digits = np.log(np.minimum(np.array(slack) - classes[:, :10], 1)) * (0.55 * forced - 1)
        marked = max(candidate.upright, 0) * (1 - forced)
        weight = (1 - AGAINST_MARK * max(-candidate.upright, 0)) * (1 - ramp(candidate.layout.stray, STRAY_INK))
        pairs = row[10:].reshape(10, 10)
        if len(digits) == 2:
            # A pair is as sure as its weaker digit. Where a mark fixes the way up, each digit also counts by itself.
            tens, units = digits[0, :, None], digits[1]
            as_pair = max(as_pair, min(map(max, digits.tolist())))
            weight *= 1 - ramp(abs(candidate.offset), PAIR_OFF_CENTRE)
            pairs[:] = weight * (np.minimum(tens, units) + marked * np.maximum(tens, units))
        else:
            # A lone digit off the centre is what is left of a pair.
            lost = ramp(max(offsets.get(int(classes.argmax()), 0), abs(candidate.offset)), OFF_CENTRE)
            row[:10] = weight * (1 - lost) * (0.5 + 0.5 * ramp(candidate.layout.whole, BROKEN)) * digits[0]
            row[1] *= ramp(flat.place.edge_share, STROKE_EDGE_SHARE)
            pairs[:] = weight * marked * lost * (digits[0, :, None] if candidate.offset < 0 else digits[0])
    # Ink that reads as two digits at one angle is not one digit at another.
    if as_pair > LEGIBLE and any(len(classes) == 1 for classes in scores):
        table[:, :10] = np.maximum(table[:, :10] - (as_pair - LEGIBLE), 0)
    return PrintEvidence(flat, candidates, scores, table)


def _cap(tilt_deg: float) -> float:
    return FULL_CAP - sum(drop * ramp(tilt_deg, span) for span, drop in CAP_DROPS)


def _lone_offsets(candidates: list[Candidate], scores: list[Array]) -> dict[int, float]:
    """Return each lone digit's mean offset over the angles at which it reads: a lean can bring it to the centre."""
    seen = defaultdict(list)
    for candidate, classes in zip(candidates, scores, strict=True):
        if len(classes) == 1 and classes.max() > 0.5:
            seen[int(classes.argmax())].append(abs(candidate.offset))
    return {digit: fmean(offsets) for digit, offsets in seen.items()}
