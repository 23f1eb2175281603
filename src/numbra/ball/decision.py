"""Combine the prints: first which digits they show, then which way is up, then whether that number is in play."""

from dataclasses import dataclass

import numpy as np

from numbra.ball.evidence import LEGIBLE, TEXTS, PrintEvidence
from numbra.frontend.arrays import Array
from numbra.model.recognizer import Calibration
from numbra.numbers import half_turned, spell_numbers
from numbra.results import BallReading, Code

DISSENT = 2.5  # a print that speaks against the winner counts this many times over
CLEAR_UP = 0.6  # the votes of marks and letters (1 for each clear one) that settle which way is up
FAINT_UP = 0.3  # below this they are noise, and the range may rule a turned reading out
PLAIN_UP = 0.95
AGAINST_DIGITS = 0.45  # marks cannot choose a way up whose digits have less than this share of the other's evidence
MANY_PRINTS = 3  # with more in view, one mark alone is never enough
SEEN_TILT_DEG = 60  # a print nearer than this is expected to show its mark


@dataclass(frozen=True)
class Verdict:
    """`margin` is the evidence by which the guess beats its closest rival, or beats reading nothing.

    `marked` says that marks or letters, and not only the digits, show which way is up.
    `text` is the index of the guess in TEXTS.
    """

    reading: BallReading
    margin: float
    marked: bool
    text: int


def decide(prints: list[PrintEvidence], numbers: frozenset[int], calibration: Calibration) -> Verdict:
    summaries = tuple(evidence.summary for evidence in prints)
    support = np.array([evidence.support for evidence in prints])
    best = int(support.sum(0).argmax())
    turned = half_turned(TEXTS[best])
    ways = [best] if turned in (None, TEXTS[best]) else [best, TEXTS.index(str(turned))]
    margin, rival, contested = _margin(support, ways)
    votes = _votes(prints, ways)
    possible = _ways_up(ways, support.take(ways, 1), votes, numbers) if len(ways) == 2 else ways
    guess = int(TEXTS[possible[0]])
    confidence = calibration.ball_confidence(margin)

    code, reason = None, None
    alternatives: tuple[int, ...] = ()
    if support.max() < LEGIBLE:
        unread = BallReading(code=Code.UNSURE, reason="no print on the ball is legible", prints=summaries)
        return Verdict(unread, margin, False, best)
    if confidence < calibration.ball_threshold:
        code, reason = Code.UNSURE, f"the best guess, {guess}, is not sure enough"
        if contested and int(TEXTS[rival]) != guess:
            alternatives = (guess, int(TEXTS[rival]))
            code, reason = Code.DISAGREEMENT, f"the prints disagree: {guess} or {alternatives[1]}"
    elif len(possible) == 2:
        alternatives, confidence = tuple(sorted(int(TEXTS[way]) for way in possible)), confidence / 2
        sides = {vote > 0 for vote, _ in votes.values() if abs(vote) > FAINT_UP}
        cause = "the marks disagree on" if len(sides) == 2 else "the marks do not settle"
        code, reason = Code.AMBIGUOUS, f"{alternatives[0]} or {alternatives[1]}: {cause} which way is up"
    elif guess not in numbers:
        code, reason = Code.OUT_OF_RANGE, f"the ball reads {guess}, which is not in play ({spell_numbers(numbers)})"
    reading = BallReading(
        guess=guess, confidence=confidence, code=code, reason=reason, alternatives=alternatives, prints=summaries
    )
    # Digits that read both ways up need a second mark, as any one may be a misprint. A far smear is none.
    marks = sum(abs(vote) > (FAINT_UP if tilt < SEEN_TILT_DEG else PLAIN_UP) for vote, tilt in votes.values())
    marked = len(possible) == 1 and abs(sum(vote for vote, _ in votes.values())) >= CLEAR_UP and marks >= len(ways)
    return Verdict(reading, margin, marked, possible[0])


def _margin(support: Array, ways: list[int]) -> tuple[float, int, bool]:
    """Return the winner's lead over its closest rival, that rival, and whether some print prefers it."""
    lead = support.take(ways, 1).max(1, keepdims=True) - support
    against = np.maximum(-lead, 0).sum(0)
    lead[:, ways] = np.inf
    margins = lead.sum(0) - (DISSENT - 1) * against
    rival = int(margins.argmin())
    # Some print must show the whole number: the tens of one and the units of a misprint make a third.
    whole = float(lead.min(1).max())
    margin = float(margins[rival]) if whole >= LEGIBLE else min(float(margins[rival]), whole)
    # The closest rival may be a blend of two prints; name the number that the dissenting print itself shows.
    shown = int(support[lead[:, rival].argmin()].argmax())
    return margin, rival if shown in ways else shown, bool(against[rival] > LEGIBLE)


def _votes(prints: list[PrintEvidence], ways: list[int]) -> dict[int, tuple[float, float]]:
    """Return, for each print that shows the winning digits, its vote for the first way up and its tilt."""
    votes = {}
    for index, evidence in enumerate(prints):
        shown = evidence.table.take(ways, 1).tolist()
        if (best := max(map(max, shown), default=0)) > LEGIBLE / 2:
            # A mark shows best at the exact angle, which need not be where the digits score best.
            signs = [
                (-1) ** way * candidate.upright
                for candidate, row in zip(evidence.candidates, shown, strict=True)
                for way, amount in enumerate(row)
                if amount > best / 2
            ]
            votes[index] = (max(0, *signs) + min(0, *signs), evidence.flat.place.tilt_deg)
    return votes


def _ways_up(
    ways: list[int], support: Array, votes: dict[int, tuple[float, float]], numbers: frozenset[int]
) -> list[int]:
    """Return the one or two readings that the marks and the range leave possible."""
    # "09" is a number only where marks say so; otherwise it is 60 upside down.
    in_play = [way for way in ways if int(TEXTS[way]) in numbers and TEXTS[way] == str(int(TEXTS[way]))]
    leads, totals = [], support.sum(0).tolist()
    for way, sign, total in zip(ways, (1, -1), totals, strict=True):
        ayes = [sign * vote for vote, _ in votes.values() if sign * vote > 0]
        lead = sum(ayes) - DISSENT * sum(-sign * vote for vote, _ in votes.values() if sign * vote < 0)
        # One mark alone may be a misprint or a smear, unless no other print is near enough to show its own.
        silent = any(sign * vote <= FAINT_UP and tilt < SEEN_TILT_DEG for vote, tilt in votes.values())
        seconded = not (silent or len(support) > MANY_PRINTS) or sum(aye > FAINT_UP for aye in ayes) > 1
        # Faint signs do not add up to a clear one: the stems of worn Ts all look a little like letters.
        plain = max(ayes, default=0) >= (CLEAR_UP if TEXTS[way] == str(int(TEXTS[way])) else PLAIN_UP)
        if lead >= CLEAR_UP and seconded and plain and total > AGAINST_DIGITS * max(totals):
            return [way]
        leads.append(lead)
    if len(in_play) == 1 and leads[1 - ways.index(in_play[0])] < FAINT_UP:
        return in_play
    return ways
