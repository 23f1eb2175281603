"""Whether a card wins a stage. `calls` always gives the sequence of each number that has been called."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from numbra.device.hall.cards import NUMBERS_IN_A_ROW, Rows
from numbra.device.hall.stages import FREE_CELL, SHAPES, Stage, Way
from numbra.numbers import BINGO, bingo_letter


@dataclass(frozen=True)
class Verdict:
    """A win came with the `number` of one `call`, and `calls_since` have followed it.

    Otherwise some numbers are `missing`, or those that were read out are `short` of the pattern by so many.
    `way` has the cells of a card that won, or that came nearest.
    """

    call: int | None = None
    number: int | None = None
    calls_since: int = 0
    missing: tuple[int, ...] = ()
    short: int = 0
    way: Way = ()

    @property
    def wins(self) -> bool:
        return self.call is not None

    @property
    def words(self) -> str:
        if self.missing:
            verb = "has" if len(self.missing) == 1 else "have"
            return f"No win: {', '.join(map(str, self.missing))} {verb} not been called."
        if self.short:
            return f"No win: these numbers are {self.short} short of the pattern."
        later = f" That was {self.calls_since} before the last call." if self.calls_since else ""
        return f"A win on call {self.call}, with {self.number}.{later}"


def judge_card(rows: Rows, stage: Stage, calls: Mapping[int, int]) -> Verdict:
    """Return the earliest win, or else the way that lacks the fewest numbers."""
    cells = [number for row in rows for number in row]
    verdicts = [replace(_judge([cells[at] for at in way if cells[at]], calls), way=way) for way in stage.ways]
    return min(verdicts, key=lambda verdict: (len(verdict.missing), verdict.call or 0))


def judge_numbers(numbers: Collection[int], stage: Stage, calls: Mapping[int, int]) -> Verdict:
    """Judge the numbers that are read out from a bought card. All must be called, and be enough for the pattern."""
    verdict = _judge(numbers, calls)
    short = min(_short_of(way, numbers, stage.balls) for way in stage.ways)
    return Verdict(short=short) if short and verdict.wins else verdict


def _judge(numbers: Collection[int], calls: Mapping[int, int]) -> Verdict:
    if missing := sorted(number for number in numbers if number not in calls):
        return Verdict(missing=tuple(missing))
    last = max(numbers, key=calls.__getitem__)
    return Verdict(calls[last], last, sum(sequence > calls[last] for sequence in calls.values()))


def _short_of(way: Way, numbers: Collection[int], balls: int) -> int:
    """A number of 75 gives its column. Makers of 90-ball tickets differ on the columns, so those are only counted."""
    _, columns = SHAPES[balls]
    if balls == 90:
        return max(len(way) // columns * NUMBERS_IN_A_ROW - len(numbers), 0)
    needed = Counter(BINGO[cell % columns] for cell in way if cell != FREE_CELL)
    return (needed - Counter(map(bingo_letter, numbers))).total()
