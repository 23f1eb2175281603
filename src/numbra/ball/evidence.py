"""What one print says: the judge looks at it both ways up, and the recognizer reads its digits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from numbra.ball.locating import LEAST_SIZE, MOST_SIZE
from numbra.frontend.arrays import Array, Grey
from numbra.frontend.ball.digits import Span, cut_digits, flat_inks, judges_views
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
from numbra.model.networks import Networks
from numbra.model.recognizer import Recognizer
from numbra.numbers import BINGO, LAST_BINGO_NUMBER, bingo_letter, half_turned
from numbra.odds import Values
from numbra.results import PrintReading

TEXTS = (*(f"{number:02}" for number in range(100)), *(str(digit) for digit in range(10)))
TURNED = np.array([TEXTS.index(half_turned(text) or text) for text in TEXTS])
MOST_EVIDENCE = 9.0  # of one print: no network is right more often than this says
LEGIBLE = math.log(2)  # the evidence of an even chance
WORTH_READING = 0.02  # the chance of a number from which the digits are cut
WELL_PLACED = 0.08  # a pose that the judge moves by more than this, in digit heights and radians, is judged again
_STARTS = [group.start for group in CLASS_GROUPS]
_GROUP_OF = np.repeat(np.arange(len(CLASS_GROUPS)), [group.stop - group.start for group in CLASS_GROUPS])

Crops = tuple[list[Grey], list[Grey]]  # a print's digits, each way up


def evidence_of(chance: Values) -> Values:
    """Return -log(1 - chance), so that 0.9 gives 2.3, and 0.999 gives 6.9."""
    evidence: Values = -np.log1p(chance * (math.exp(-MOST_EVIDENCE) - 1))
    return evidence


@dataclass(frozen=True, eq=False)
class Judged:
    """A print as the judge sees it. `classes` (way, column) has its chances at `pose` and at its half turn.

    `kinds` are the chances of each `Kind`, over both ways. `correction` is how far the judge has moved the pose.
    """

    sphere: Sphere
    pose: Pose
    correction: float
    light: bool
    view: Grey
    classes: Array
    kinds: list[float]
    edges: Array  # (way, 3)

    @cached_property
    def likely_ways(self) -> list[int]:
        """The ways up in which the print may be a number."""
        return [way for way in (0, 1) if self.classes[way, Kind.NUMBER] > WORTH_READING]

    @property
    def is_print(self) -> bool:
        return self.kinds[Kind.JUNK] < 0.5

    @property
    def has_mark(self) -> bool:
        """Whether there is a mark or a letter, even if it is unclear which way up that says."""
        return bool(self.classes[:, MARK.start + Mark.NONE].sum() < 1)

    @cached_property
    def mark_odds(self) -> float:
        """The log odds, by its mark or letter, that the print is upright at `pose`."""
        one, other = self.classes[:, MARK].tolist()
        unmarked = (one[Mark.NONE] + other[Mark.NONE]) / 2 + math.exp(-MOST_EVIDENCE)
        up, down = one[Mark.THIS_WAY] + other[Mark.OTHER_WAY], one[Mark.OTHER_WAY] + other[Mark.THIS_WAY]
        return math.log((up + unmarked) / (down + unmarked))

    def spans(self, way: int) -> list[Span]:
        """Return where the digits of one way up lie."""
        edges = self.edges.tolist()
        half = (edges[0][0] + edges[1][0]) / 2
        _, first_end, second_start = edges[way]
        lone = self.classes[way, TENS.start + NO_TENS] > 0.5
        return [(-half, half)] if lone else [(-half, first_end), (second_start, half)]


@dataclass(frozen=True, eq=False)
class PrintEvidence:
    """For each way up: the crops, and the chance of each of TEXTS by the recognizer, by the judge, and in all.

    `support` is the evidence for the digits of each text, whichever way is up.
    """

    judged: Judged
    crops: Crops
    by_recognizer: Array
    by_judge: Array
    chances: Array
    support: Array

    def letter_chance(self, way: int, text: int) -> float:
        """Return the chance that the print has no letter, or the one that goes with one of TEXTS in 75-ball bingo."""
        letters = self.judged.classes[way, LETTER].tolist()
        number = int(TEXTS[text])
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


def judge_prints(networks: Networks, places: Sequence[tuple[Sphere, Pose]], light: bool) -> list[Judged]:
    """Judge each pose both ways up, and correct it. One that was far off is judged again where it should have been."""
    judged, misplaced = [], []
    for seen in _judge(networks, places, light):
        if seen.correction > WELL_PLACED and seen.kinds[Kind.JUNK] < 1 - WORTH_READING:
            misplaced.append((seen.sphere, seen.pose))
        else:
            judged.append(seen)
    return judged + _judge(networks, misplaced, light)


def _judge(networks: Networks, places: Sequence[tuple[Sphere, Pose]], light: bool) -> list[Judged]:
    if not places:
        return []
    spheres, poses = zip(*places, strict=True)
    views = judges_views(spheres, poses, light)
    judgements = networks.judge(np.array([each for view in views for each in (view, cv2.flip(view, -1))]))
    odds = np.exp(judgements.logits - np.maximum.reduceat(judgements.logits, _STARTS, 1)[:, _GROUP_OF])
    classes = (odds / np.add.reduceat(odds, _STARTS, 1)[:, _GROUP_OF]).reshape(len(views), 2, -1)
    kinds = classes[:, :, KIND].sum(1) / 2
    edges = judgements.edges.reshape(len(views), 2, -1)
    corrections = judgements.pose.clip(-0.6, 0.6).view(complex).reshape(-1, 4).tolist()
    judged = []
    for at, (shift, change, turned_shift, turned_change) in enumerate(corrections):
        shift = (shift - turned_shift) / 2
        change = (change + turned_change) / 2
        pose, correction = poses[at].moved(shift, change), math.hypot(abs(shift), abs(change))
        if LEAST_SIZE < abs(pose.size) < MOST_SIZE:
            seen = Judged(spheres[at], pose, correction, light, views[at], classes[at], kinds[at].tolist(), edges[at])
            judged.append(seen)
    return judged


def cut_prints(prints: Sequence[Judged], light: bool) -> list[Crops]:
    """Return each print's crops, for each way up in which it may be a number."""
    crops: dict[Judged, Crops] = {judged: ([], []) for judged in prints}
    if likely := [judged for judged in prints if judged.likely_ways]:
        inks = flat_inks([judged.sphere for judged in likely], [judged.pose for judged in likely], light)
        for judged, ink in zip(likely, inks, strict=True):
            for way in judged.likely_ways:
                upright = cv2.flip(ink, -1) if way else ink
                marked = judged.classes[way, MARK.start + Mark.THIS_WAY] > 0.5
                crops[judged][way].extend(cut_digits(level_by_bar(upright) if marked else upright, judged.spans(way)))
    return list(crops.values())


def read_prints(prints: list[Judged], cut: list[Crops], recognizer: Recognizer, veto: bool) -> list[PrintEvidence]:
    """Score all the prints' crops in one batch. Without `veto`, the judge says only how many digits there are."""
    if not prints:
        return []
    scores = iter(recognizer.score(stack_crops([crop for ways in cut for way in ways for crop in way])).classes[:, :10])
    by_recognizer = np.zeros((len(prints), 2, 11, 10))  # print, way, tens and units
    for table, ways in zip(by_recognizer, cut, strict=True):
        for way, crops in enumerate(ways):
            if len(crops) == 2:
                table[way, :NO_TENS] = next(scores)[:, None] * next(scores)
            elif crops:
                table[way, NO_TENS] = next(scores)
    classes = np.array([judged.classes for judged in prints])
    tens, units = classes[:, :, TENS], classes[:, :, UNITS]
    if not veto:
        tens = np.where(np.arange(11) == NO_TENS, tens, 1 - tens[:, :, NO_TENS:])
        units = np.ones_like(units)
    by_judge = (tens[..., None] * units[:, :, None]).reshape(len(prints), 2, -1)
    by_recognizer = by_recognizer.reshape(by_judge.shape)
    chances = classes[:, :, Kind.NUMBER, None] * by_recognizer * by_judge
    support = evidence_of(np.maximum(chances, chances[:, :, TURNED]).max(1))
    return list(map(PrintEvidence, prints, cut, by_recognizer, by_judge, chances, support))
