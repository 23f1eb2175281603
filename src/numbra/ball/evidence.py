"""What one print says: the judge looks at it both ways up, and the recognizer reads its digits."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numbra.ball.locating import LEAST_SIZE, MOST_SIZE
from numbra.frontend.arrays import Array, Grey
from numbra.frontend.ball.digits import Span, cut_digits, flat_ink, judges_view, off_centre
from numbra.frontend.ball.judgement import (
    CLASS_GROUPS,
    KIND,
    LETTER,
    MARK,
    NO_TENS,
    TENS,
    UNITS,
    Kind,
    Mark,
)
from numbra.frontend.ball.mark import level_by_bar
from numbra.frontend.ball.sphere import Pose, Sphere
from numbra.frontend.crop import stack_crops
from numbra.frontend.stopwatch import Stopwatch
from numbra.model.networks import Networks
from numbra.model.recognizer import Recognizer
from numbra.numbers import BINGO, LAST_BINGO_NUMBER, bingo_letter
from numbra.results import PrintReading

TEXTS = (*(f"{number:02}" for number in range(100)), *(str(digit) for digit in range(10)))
MOST_EVIDENCE = 9.0  # of one print: no network is right more often than this says
LEGIBLE = math.log(2)  # the evidence of an even chance
WORTH_READING = 0.02  # the chance of a number from which the digits are cut
WELL_PLACED = 0.08  # a pose that the judge moves by more than this, in digit heights and radians, is judged again
_STARTS = [group.start for group in CLASS_GROUPS]
_GROUP_OF = np.repeat(np.arange(len(CLASS_GROUPS)), [group.stop - group.start for group in CLASS_GROUPS])


def evidence_of(chance: Array) -> Array:
    """Return -log(1 - chance), so that 0.9 gives 2.3, and 0.999 gives 6.9."""
    return np.asarray(-np.log1p(-np.minimum(chance, 1) * (1 - math.exp(-MOST_EVIDENCE))))


@dataclass(frozen=True, eq=False)
class Judged:
    """A print as the judge sees it. `classes` (way, column) has its chances at `pose` and at its half turn."""

    pose: Pose
    light: bool
    view: Grey
    classes: Array
    edges: Array  # (way, 3)

    @cached_property
    def kinds(self) -> Array:
        return np.asarray((self.classes[0, KIND] + self.classes[1, KIND]) / 2)

    @property
    def is_print(self) -> bool:
        return bool(self.kinds[Kind.JUNK] < 0.5)

    @property
    def has_mark(self) -> bool:
        """Whether there is a mark or a letter, even if it is unclear which way up that says."""
        return bool(self.classes[:, MARK][:, Mark.NONE].sum() < 1)

    @property
    def unlettered(self) -> float:
        """The chance that the print has no letter."""
        return float(self.classes[:, LETTER][:, -1].mean())

    @cached_property
    def mark_odds(self) -> float:
        """The log odds, by its mark or letter, that the print is upright at `pose`."""
        one, other = self.classes[:, MARK]
        unmarked = (one[Mark.NONE] + other[Mark.NONE]) / 2 + math.exp(-MOST_EVIDENCE)
        up, down = one[Mark.THIS_WAY] + other[Mark.OTHER_WAY], one[Mark.OTHER_WAY] + other[Mark.THIS_WAY]
        return math.log((up + unmarked) / (down + unmarked))

    @cached_property
    def half_width(self) -> float:
        return float(self.edges[0, 0] + self.edges[1, 0]) / 2

    def spans(self, way: int) -> list[Span]:
        """Return where the digits of one way up lie."""
        half, (first_end, second_start) = self.half_width, self.edges[way, 1:].tolist()
        lone = self.classes[way, TENS][NO_TENS] > 0.5
        return [(-half, half)] if lone else [(-half, first_end), (second_start, half)]


@dataclass(frozen=True, eq=False)
class PrintEvidence:
    """For each way up: the crops, and the chance of each of TEXTS by the recognizer and by the judge."""

    judged: Judged
    crops: tuple[list[Grey], list[Grey]]
    by_recognizer: Array
    by_judge: Array
    off_centre: float  # of a lone digit, in its heights: what is left of a pair sits to one side

    @cached_property
    def chances(self) -> Array:
        return np.asarray(self.judged.classes[:, Kind.NUMBER, None] * self.by_recognizer * self.by_judge)

    def letter_chance(self, way: int, number: int) -> float:
        """Return the chance that the print has no letter, or the one that goes with a number in 75-ball bingo."""
        letters = self.judged.classes[way, LETTER].tolist()
        fitting = letters[BINGO.index(bingo_letter(number))] if 0 < number <= LAST_BINGO_NUMBER else 0
        return float(fitting + letters[-1])

    @cached_property
    def best(self) -> tuple[int, int]:
        """The way up, and the index in TEXTS, that this print favours."""
        marked = self.chances * np.array([[1], [1 - 0.5 * math.tanh(self.judged.mark_odds)]])
        return divmod(int(marked.argmax()), len(TEXTS))

    @cached_property
    def summary(self) -> PrintReading:
        way, text = self.best
        amount = float(evidence_of(self.chances[way, text]))
        return PrintReading(
            TEXTS[text] if amount > LEGIBLE else "?", round(self.judged.pose.tilt_deg, 1), round(amount, 2)
        )


def judge_prints(
    networks: Networks, sphere: Sphere, poses: list[Pose], light: bool, again: bool = True
) -> list[Judged]:
    """Judge each pose both ways up, and correct it. One that was far off is judged again where it should have been."""
    if not poses:
        return []
    views = np.array([judges_view(sphere, pose, light) for pose in poses])
    judgements = networks.judge(np.concatenate([views, views[:, ::-1, ::-1]]))
    odds = np.exp(judgements.logits - np.maximum.reduceat(judgements.logits, _STARTS, 1)[:, _GROUP_OF])
    classes = odds / np.add.reduceat(odds, _STARTS, 1)[:, _GROUP_OF]
    shifts, changes = np.clip(judgements.pose, -0.6, 0.6).view(complex).T.tolist()
    judged, misplaced = [], []
    for index, pose in enumerate(poses):
        ways = slice(index, None, len(poses))
        shift = (shifts[index] - shifts[index + len(poses)]) / 2
        change = (changes[index] + changes[index + len(poses)]) / 2
        seen = Judged(pose.moved(shift, change), light, views[index], classes[ways], judgements.edges[ways])
        if not LEAST_SIZE < abs(seen.pose.size) < MOST_SIZE:
            continue
        if again and abs(complex(abs(shift), abs(change))) > WELL_PLACED and seen.kinds[Kind.JUNK] < 1 - WORTH_READING:
            misplaced.append(seen.pose)
        else:
            judged.append(seen)
    return judged + judge_prints(networks, sphere, misplaced, light, again=False)


def cut_print(sphere: Sphere, judged: Judged) -> tuple[list[Grey], list[Grey]]:
    """Return the crops for each way up in which the print may be a number."""
    likely = (judged.classes[:, Kind.NUMBER] > WORTH_READING).tolist()
    if not any(likely):
        return [], []
    ink, crops = flat_ink(sphere, judged.pose, judged.light), (list[Grey](), list[Grey]())
    for way in np.flatnonzero(likely).tolist():
        upright = np.ascontiguousarray(ink[::-1, ::-1]) if way else ink
        marked = judged.classes[way, MARK][Mark.THIS_WAY] > 0.5
        crops[way].extend(cut_digits(level_by_bar(upright) if marked else upright, judged.spans(way)))
    return crops


def read_prints(
    sphere: Sphere, prints: list[Judged], recognizer: Recognizer, veto: bool, watch: Stopwatch
) -> list[PrintEvidence]:
    """Score all the prints' crops in one batch. Without `veto`, the judge says only how many digits there are."""
    cut = [cut_print(sphere, judged) for judged in prints]
    watch.lap("crops")
    scores = iter(recognizer.score(stack_crops([crop for ways in cut for way in ways for crop in way])).classes[:, :10])
    watch.lap("scores")
    evidence = []
    for judged, crops in zip(prints, cut, strict=True):
        by_recognizer = np.zeros((2, len(TEXTS)))
        for row, digits in zip(by_recognizer, crops, strict=True):
            if len(digits) == 2:
                row[:100] = np.outer(next(scores), next(scores)).ravel()
            elif digits:
                row[100:] = next(scores)
        tens, units = judged.classes[:, TENS], judged.classes[:, UNITS]
        if not veto:
            tens, units = np.where(np.arange(11) == NO_TENS, tens, 1 - tens[:, NO_TENS:]), np.ones_like(units)
        by_judge, offset = (tens[:, :, None] * units[:, None]).reshape(2, -1), 0.0
        if any(len(digits) == 1 for digits in crops):
            offset = off_centre(sphere, judged.pose, judged.light, min(max(judged.half_width, 0), 1))
        evidence.append(PrintEvidence(judged, crops, by_recognizer, by_judge, offset))
    return evidence
