"""Combine a ball's prints: which digits they show, then which way is up, then whether that number is in play.

Each step is a sum of named features, whose weights are fitted on rendered balls when a model is exported.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from numbra.ball.evidence import LEGIBLE, MOST_EVIDENCE, TEXTS, TURNED, PrintEvidence, evidence_of
from numbra.frontend.arrays import Array
from numbra.frontend.ball.judgement import Kind
from numbra.frontend.ball.outline import Outline
from numbra.numbers import LAST_BINGO_NUMBER, spell_numbers
from numbra.results import BallReading, Code

OBJECTIONS = {
    Kind.MIRRORED: (Code.MIRRORED, "the print is a mirror image; turn the camera's mirroring off"),
    Kind.THREE_DIGITS: (Code.THREE_DIGITS, "the print has three digits, and numbra reads numbers up to 99"),
    Kind.LETTERS: (Code.LETTERS, "the print shows letters, not a number"),
}
HALF = (Code.HALF_NUMBER, "only part of a number shows: a digit is lost, hidden or cut off")
FAR_DEG = (50, 75)  # over these tilts a print loses its say against the others: at the limb, half of it may be hidden
OFF_CENTRE = (0.07, 0.25)  # in digit heights: from what print and tilt give a true single digit, to half a pair's pitch
UNFITTED = {  # the weights for a recognizer that has none fitted to it, and the start of a fit
    "base": 1.0,
    "clearest print": 1.0,
    "second print": 1.8,
    "further prints": 0.7,
    "another number": -2.5,
    "mirror, letters or three digits": -2.0,
    "one digit, tilted": -1.0,
    "one digit, off centre": -3.0,
    "one digit, and part of a number": -0.5,
    "wrong letter": -1.0,
    "doubtful outline": -1.0,
    "marks": 0.6,
    "marks that agree": 1.0,
    "a letter as the mark": -1.0,
    "shapes of the digits": 0.6,
    "letter": 1.0,
    "letter, with a zero": 0.2,
    "leading zero": -1.0,
}
OVERRULED = 0.25  # the range may choose a way up whose chance by the marks is this or more; no mark at all gives 0.5


@dataclass(frozen=True)
class Rules:
    """What a decision depends on besides the prints."""

    numbers: frozenset[int]
    weights: Mapping[str, float]
    threshold: float

    def chance(self, features: Mapping[str, float]) -> float:
        return (1 + math.tanh(sum(self.weights.get(name, 0) * value for name, value in features.items()) / 2)) / 2


@dataclass(frozen=True)
class Verdict:
    """`features` speak for the digits of `texts`; `way_features` speak for the first against the second."""

    reading: BallReading
    texts: tuple[str, ...] = ()
    features: dict[str, float] = field(default_factory=dict)
    way_features: dict[str, float] = field(default_factory=dict)


NO_PRINT = Verdict(BallReading(code=Code.NO_PRINT, reason="something is in view, but no print shows on it"))


def decide(prints: list[PrintEvidence], outline: Outline, rules: Rules) -> Verdict:
    if all(seen.judged.kinds[Kind.JUNK] > 0.9 for seen in prints):
        return NO_PRINT
    kinds = np.array([seen.judged.kinds for seen in prints])
    support = np.array([seen.support for seen in prints])
    best = int(support.sum(0).argmax())
    pair = [best, int(TURNED[best])]
    halves = [TEXTS.index(digit) for at in pair if len(TEXTS[at]) == 2 for digit in TEXTS[at]]
    rivals = support.copy()
    rivals[:, pair + halves] = 0  # half of a number is no rival to it
    clearest, two_ways = prints[int(support[:, best].argmax())], int(TEXTS[pair[0]]) != int(TEXTS[pair[1]])
    features = _features(prints, clearest, pair, support[:, best], rivals, kinds, outline, rules)
    way_features = _way_features(prints, clearest, pair, support[:, best]) if two_ways else {}
    if way_features and rules.chance(way_features) < 0.5:
        pair, way_features = pair[::-1], {name: -value for name, value in way_features.items()}
    verdict = Verdict(BallReading(), tuple(TEXTS[at] for at in pair), features, way_features)

    summaries = tuple(seen.summary for seen in prints if seen.judged.kinds[Kind.JUNK] < 0.9)
    reading = replace(_choose_way(verdict, rules, clearest.judged.has_mark), prints=summaries)
    against = evidence_of(kinds).sum(0)
    objection = max(OBJECTIONS, key=lambda kind: against[kind])
    lead, sure = float(support[:, best].sum()), rules.chance(features) >= rules.threshold
    if against[objection] > max(lead, LEGIBLE):
        reading = _refused(reading, *OBJECTIONS[objection])
    elif not sure and evidence_of(kinds[0, Kind.PART]) > max(lead, LEGIBLE):
        reading = _refused(reading, *HALF)
    elif support.max() < LEGIBLE:
        reading = _refused(reading, Code.UNSURE, "no print on the ball is legible")
    elif not sure and rivals.max() > 2 * LEGIBLE:
        dissenter, other = divmod(int(rivals.argmax()), len(TEXTS))
        shown = prints[dissenter].best[1]
        other = int(TEXTS[shown if shown in (other, TURNED[other]) else other])
        both = (reading.guess or 0, other)
        reading = replace(
            reading, code=Code.DISAGREEMENT, reason=f"the prints disagree: {both[0]} or {other}", alternatives=both
        )
    elif not sure:
        reading = replace(
            reading, code=Code.UNSURE, reason=f"the best guess, {reading.guess}, is not sure enough", alternatives=()
        )
    return replace(verdict, reading=reading)


def _refused(reading: BallReading, code: Code, reason: str) -> BallReading:
    return BallReading(code=code, reason=reason, prints=reading.prints)


def _logit(chance: float) -> float:
    slack = math.exp(-MOST_EVIDENCE)
    return math.log((chance + slack) / (max(1 - chance, 0) + slack))


def _features(
    prints: list[PrintEvidence],
    lead: PrintEvidence,
    pair: list[int],
    support: Array,
    rivals: Array,
    kinds: Array,
    outline: Outline,
    rules: Rules,
) -> dict[str, float]:
    _, second, *rest = [*sorted(support.tolist(), reverse=True), 0]
    way, at = divmod(int(lead.chances[:, pair].argmax()), 2)
    text, lone = pair[at], len(TEXTS[pair[0]]) == 1
    others = np.array([seen is not lead for seen in prints])
    near = np.interp([seen.judged.pose.tilt_deg for seen in prints], FAR_DEG, (1, 0))
    tilt = (lead.judged.pose.tilt_deg / 60) ** 2
    letter = 1.0
    if max(rules.numbers) <= LAST_BINGO_NUMBER:
        ways = [(each, pair[int(lead.chances[each, pair].argmax())]) for each in (0, 1) if lead.crops[each]]
        letter = max((lead.letter_chance(each, int(TEXTS[at])) for each, at in ways), default=1)
    return {
        "base": 1,
        "clearest print": _logit(float(lead.chances[way, text])),
        "no digit missing": -_logit(float(lead.judged.classes[way, [Kind.PART, Kind.THREE_DIGITS]].sum())),
        "its tilt": tilt,
        "second print": math.sqrt(second),
        "further prints": math.sqrt(sum(rest)),
        "another number": math.sqrt((rivals.max(1) * near)[others].max(initial=0)),
        "mirror, letters or three digits": math.sqrt((evidence_of(kinds[:, list(OBJECTIONS)].sum(1)) * near).max()),
        "one digit": lone,
        "one digit, tilted": lone * tilt,
        "one digit, and part of a number": lone * math.sqrt(evidence_of(kinds[:, Kind.PART]).max()),
        "wrong letter": min(-math.log(max(letter, 1e-9)), MOST_EVIDENCE),
        "doubtful outline": min(-math.log(max(outline.belief, 1e-9)), MOST_EVIDENCE),
    }


def _way_features(
    prints: list[PrintEvidence], lead: PrintEvidence, pair: list[int], support: Array
) -> dict[str, float]:
    marks, shapes, letters = [], 0.0, 0.0
    zero_led = (TEXTS[pair[0]][0] == "0") - (TEXTS[pair[1]][0] == "0")
    for seen in (prints[at] for at in np.flatnonzero(support > min(LEGIBLE, support.max()) / 2).tolist()):
        (first, second), (turned_first, turned_second) = seen.chances[:, pair].tolist()
        sign = 1 if first + turned_second > second + turned_first else -1  # whether `pose` shows the first text
        marks.append(sign * seen.judged.mark_odds)
        slack = math.exp(-MOST_EVIDENCE / 2)
        shapes += math.log((max(first, turned_first) + slack) / (max(second, turned_second) + slack))
        ways = (0, 1) if sign > 0 else (1, 0)
        one, other = (seen.letter_chance(way, int(TEXTS[at])) for way, at in zip(ways, pair, strict=True))
        letters += math.log((one + slack) / (other + slack))
    votes = [math.tanh(mark / 2) for mark in marks]
    opposed = min(max([0, *votes]), -min([0, *votes]))  # one of them is then a misprint, however clear it is
    unlettered = lead.judged.unlettered
    return {
        "marks": sum(marks) * (1 - opposed),
        "marks that agree": sum(votes),
        "a letter as the mark": (1 - unlettered) * sum(votes),
        "shapes of the digits": shapes,
        "letter": letters * (not zero_led),
        "letter, with a zero": letters * abs(zero_led),  # a small G upside down is much like a B
        # 60 is commoner than 09, but the judge's view of a letter allows for that already.
        "leading zero": zero_led * unlettered,
    }


def _choose_way(verdict: Verdict, rules: Rules, marked: bool) -> BallReading:
    """Return the reading, if the digits are right: the marks settle the way up, or else the numbers in play do."""
    texts, confidence = verdict.texts, rules.chance(verdict.features)
    upright = rules.chance(verdict.way_features) if verdict.way_features else 1
    guess = int(texts[0])
    if upright * confidence >= rules.threshold:
        confidence *= upright
    elif upright < 1:
        # With no mark, "09" is 60 upside down. With a mark that is unclear, it may be either.
        in_play = [at for at, text in enumerate(texts) if int(text) in rules.numbers]
        usual = [at for at in in_play if texts[at] == str(int(texts[at]))]
        if len(usual) != 1 or (marked and len(in_play) > 1) or (upright, 1 - upright)[usual[0]] < OVERRULED:
            low, high = sorted(map(int, texts))
            reason = f"{low} or {high}: no mark settles which way is up"
            return BallReading(
                guess=guess,
                confidence=confidence * upright,
                code=Code.AMBIGUOUS,
                reason=reason,
                alternatives=(low, high),
            )
        guess = int(texts[usual[0]])
    if guess not in rules.numbers:
        reason = f"the ball reads {guess}, which is not in play ({spell_numbers(rules.numbers)})"
        return BallReading(guess=guess, confidence=confidence, code=Code.OUT_OF_RANGE, reason=reason)
    return BallReading(guess=guess, confidence=confidence)
