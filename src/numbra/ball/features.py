"""The named features from which a ball's confidence is fitted: for its digits, and then for its way up."""

import math
from collections.abc import Sequence
from statistics import fmean

from numbra.ball.evidence import LEGIBLE, MOST_EVIDENCE, TEXTS, PrintEvidence, evidence_of
from numbra.frontend.ball.judgement import Kind
from numbra.frontend.ball.outline import Outline
from numbra.numbers import LAST_BINGO_NUMBER
from numbra.odds import logit

FAR_DEG = (50, 75)  # over these tilts a print loses its say against the others: at the limb, half of it may be hidden
UNFITTED = {  # the weights for a recognizer that has none fitted to it, and the start of a fit
    "base": 1.0,
    "clearest print": 1.0,
    "the judge alone": 0.0,
    "second print": 1.8,
    "another number": -2.5,
    "one digit": -0.5,
    "one digit, and part of a number": -1.0,
    "wrong letter": -1.0,
    "doubtful outline": -1.0,
    "marks": 0.6,
    "marks that agree": 1.0,
    "shapes of the digits": 0.8,
    "letter": 1.0,
    "leading zero": -1.2,
}

Ways = tuple[int, int]  # the indices in TEXTS of some digits, and of the same upside down


def rivals_to(ways: Ways, seen: PrintEvidence) -> tuple[float, int]:
    """Return a print's strongest evidence for other digits, and their index. Half of a number is no rival to it."""
    halves = [TEXTS.index(digit) for at in ways if len(TEXTS[at]) == 2 for digit in TEXTS[at]]
    support = seen.support.copy()
    support[[*ways, *halves]] = 0
    strongest = int(support.argmax())
    return float(support[strongest]), strongest


def digit_features(
    prints: Sequence[PrintEvidence], ways: Ways, outline: Outline, numbers: frozenset[int]
) -> dict[str, float]:
    """Return what speaks for and against some digits, whichever way up they are."""
    lead, *others = sorted(prints, key=lambda seen: -seen.support[ways[0]])
    way, text = max(((way, text) for way in (0, 1) for text in ways), key=lead.chances.__getitem__)
    by_judge = lead.judged.classes[way, Kind.NUMBER] * lead.by_judge[way, text]
    rival = max((rivals_to(ways, seen)[0] * _say(seen) for seen in others), default=0)
    part = evidence_of(max(seen.judged.kinds[Kind.PART] for seen in prints))
    is_lone = len(TEXTS[text]) == 1
    return {
        "base": 1,
        "clearest print": logit(lead.chances[way, text], MOST_EVIDENCE),
        "the judge alone": logit(by_judge, MOST_EVIDENCE),
        "second print": math.sqrt(others[0].support[ways[0]]) if others else 0,
        "another number": math.sqrt(rival),
        "one digit": is_lone,
        "one digit, and part of a number": is_lone * math.sqrt(part),
        "wrong letter": _surprise(_letter_chance(lead, ways) if max(numbers) <= LAST_BINGO_NUMBER else 1),
        "doubtful outline": _surprise(outline.belief),
    }


def way_features(prints: Sequence[PrintEvidence], ways: Ways) -> dict[str, float]:
    """Return what speaks for the first of the ways up against the second."""
    lead = max(prints, key=lambda seen: seen.support[ways[0]])
    least = min(LEGIBLE, lead.support[ways[0]]) / 2
    marks, shapes, letters = [], [], 0.0
    for seen in (seen for seen in prints if seen.support[ways[0]] >= least):
        (first, second), (turned_first, turned_second) = seen.chances[:, ways].tolist()
        up = 0 if first + turned_second > second + turned_first else 1  # the way that shows the first text
        marks.append(-seen.judged.mark_odds if up else seen.judged.mark_odds)
        shapes.append(_log_ratio(max(first, turned_first), max(second, turned_second)))
        letters += _log_ratio(seen.letter_chance(up, ways[0]), seen.letter_chance(1 - up, ways[1]))
    votes = [math.tanh(mark / 2) for mark in marks]
    opposed = min(max([0, *votes]), -min([0, *votes]))  # one of them is then a misprint, however clear it is
    zero_led = TEXTS[ways[0]].startswith("0") - TEXTS[ways[1]].startswith("0")
    return {
        "marks": sum(marks) * (1 - opposed),
        "marks that agree": sum(votes),
        "shapes of the digits": fmean(shapes),  # the prints are all in one font, so they do not add up
        "letter": letters,
        "leading zero": zero_led,  # 09 is rarer than 60
    }


def _say(seen: PrintEvidence) -> float:
    near, far = FAR_DEG
    return min(max((far - seen.judged.pose.tilt_deg) / (far - near), 0), 1)


def _letter_chance(lead: PrintEvidence, ways: Ways) -> float:
    shown = [(way, max(ways, key=lead.chances[way].__getitem__)) for way in lead.judged.likely_ways]
    return max((lead.letter_chance(way, text) for way, text in shown), default=1)


def _surprise(chance: float) -> float:
    return -math.log(max(chance, math.exp(-MOST_EVIDENCE)))


def _log_ratio(chance: float, other: float) -> float:
    slack = math.exp(-MOST_EVIDENCE / 2)
    return math.log((chance + slack) / (other + slack))
