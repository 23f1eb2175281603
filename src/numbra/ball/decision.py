"""Combine a ball's prints: which digits they show, then which way is up, then whether that number is in play.

Each step is a sum of named features, whose weights are fitted on rendered balls when a model is exported.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from numbra.ball.evidence import LEGIBLE, TEXTS, TURNED, PrintEvidence, evidence_of
from numbra.ball.features import Ways, digit_features, rivals_to, way_features
from numbra.frontend.ball.judgement import Kind
from numbra.frontend.ball.outline import Outline
from numbra.numbers import spell_numbers
from numbra.odds import fitted_chance
from numbra.results import BallReading, Code

OBJECTIONS = {
    Kind.MIRRORED: (Code.MIRRORED, "the print is a mirror image; turn the camera's mirroring off"),
    Kind.THREE_DIGITS: (Code.THREE_DIGITS, "the print has three digits, and numbra reads numbers up to 99"),
    Kind.LETTERS: (Code.LETTERS, "the print shows letters, not a number"),
}
HALF = "only part of a number shows: a digit is lost, hidden or cut off"
SURELY_JUNK = 0.9
OVERRULED = 0.25  # the range may choose a way up whose chance by the marks is this or more; no mark at all gives 0.5


@dataclass(frozen=True)
class Rules:
    """What a decision depends on besides the prints."""

    numbers: frozenset[int]
    weights: Mapping[str, float]
    threshold: float

    def chance(self, features: Mapping[str, float]) -> float:
        return fitted_chance(self.weights, features)


@dataclass(frozen=True)
class Verdict:
    """`features` speak for the digits of `texts`; `way_features` speak for the first against the second."""

    reading: BallReading
    texts: tuple[str, ...] = ()
    features: dict[str, float] = field(default_factory=dict)
    way_features: dict[str, float] = field(default_factory=dict)


NO_PRINT = Verdict(BallReading(code=Code.NO_PRINT, reason="something is in view, but no print shows on it"))


def decide(prints: Sequence[PrintEvidence], outline: Outline, rules: Rules) -> Verdict:
    summaries = tuple(seen.summary for seen in prints if seen.judged.kinds[Kind.JUNK] < SURELY_JUNK)
    if not summaries:
        return NO_PRINT
    best = int(sum((seen.support for seen in prints[1:]), prints[0].support).argmax())
    ways = best, int(TURNED[best])
    features = digit_features(prints, ways, outline, rules.numbers)
    for_way = way_features(prints, ways) if int(TEXTS[best]) != int(TEXTS[ways[1]]) else {}
    if rules.chance(for_way) < 0.5:
        ways = ways[1], ways[0]
        for_way = {name: -value for name, value in for_way.items()}
    texts = TEXTS[ways[0]], TEXTS[ways[1]]

    confidence = rules.chance(features)
    upright = rules.chance(for_way) if for_way else 1
    has_mark = max(prints, key=lambda seen: seen.support[best]).judged.has_mark
    reading = _choose_way(texts, confidence, upright, has_mark, rules)
    if objection := _objection(prints, best):
        reading = objection
    elif confidence < rules.threshold:
        reading = _doubted(reading, prints, ways)
    return Verdict(replace(reading, prints=summaries), texts, features, for_way)


def _choose_way(texts: tuple[str, str], confidence: float, upright: float, has_mark: bool, rules: Rules) -> BallReading:
    """Return the reading, if the digits are right: the marks settle the way up, or else the numbers in play do."""
    guess, turned = map(int, texts)
    # With no mark, "09" is a 60 upside down.
    in_play = [int(text) for text in texts if int(text) in rules.numbers and (has_mark or text == str(int(text)))]
    if upright == 1 or upright * confidence >= rules.threshold:
        confidence *= upright
    elif in_play == [turned] and 1 - upright >= OVERRULED:
        guess = turned
    elif in_play != [guess]:
        low, high = sorted((guess, turned))
        reason = f"{low} or {high}: no mark settles which way is up"
        return BallReading(
            guess=guess, confidence=confidence * upright, code=Code.AMBIGUOUS, reason=reason, alternatives=(low, high)
        )
    if guess not in rules.numbers:
        reason = f"the ball reads {guess}, which is not in play ({spell_numbers(rules.numbers)})"
        return BallReading(guess=guess, confidence=confidence, code=Code.OUT_OF_RANGE, reason=reason)
    return BallReading(guess=guess, confidence=confidence)


def _objection(prints: Sequence[PrintEvidence], best: int) -> BallReading | None:
    """Return a refusal if the prints show something that is no number more surely than they show the best one."""
    against = {kind: sum(evidence_of(seen.judged.kinds[kind]) for seen in prints) for kind in OBJECTIONS}
    kind = max(against, key=against.__getitem__)
    if against[kind] <= max(sum(seen.support[best] for seen in prints), LEGIBLE):
        return None
    code, reason = OBJECTIONS[kind]
    return BallReading(code=code, reason=reason)


def _doubted(reading: BallReading, prints: Sequence[PrintEvidence], ways: Ways) -> BallReading:
    """Return the refusal for digits that are not sure, with the most telling reason."""
    if evidence_of(prints[0].judged.kinds[Kind.PART]) > max(sum(seen.support[ways[0]] for seen in prints), LEGIBLE):
        return BallReading(code=Code.HALF_NUMBER, reason=HALF)
    if max(seen.support.max() for seen in prints) < LEGIBLE:
        return BallReading(code=Code.UNSURE, reason="no print on the ball is legible")
    dissenter = max(prints, key=lambda seen: rivals_to(ways, seen))
    evidence, rival = rivals_to(ways, dissenter)
    if evidence <= 2 * LEGIBLE:
        reason = f"the best guess, {reading.guess}, is not sure enough"
        return replace(reading, code=Code.UNSURE, reason=reason, alternatives=())
    _, shown = dissenter.best
    both = reading.guess or 0, int(TEXTS[shown if shown == TURNED[rival] else rival])
    reason = f"the prints disagree: {both[0]} or {both[1]}"
    return replace(reading, code=Code.DISAGREEMENT, reason=reason, alternatives=both)
