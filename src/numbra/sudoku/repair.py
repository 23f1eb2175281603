"""Use the rules as evidence: of the likely ways to read the doubtful cells, which make a proper puzzle?"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from numbra.rules import Solver, conflicts

MAX_CHANGES = 4
MAX_BOARDS, MAX_SOLVED = 400, 40  # looked at for duplicates; handed to the solver
NEGLIGIBLE = 0.005  # a board this much less likely than a proper one cannot change the verdict
HIDDEN_GIVEN = 0.25  # a proper board less likely than this, against one with several solutions, is a coincidence


@dataclass(frozen=True)
class Doubt:
    """A cell that may hold `other` (0 for no given) instead; `ratio`, at most 1, is how likely that is."""

    cell: int
    other: int
    ratio: float


@dataclass(frozen=True)
class Settled:
    """The likeliest proper puzzle, its share of the likelihood of all proper ones, and the cells where they differ."""

    board: list[int]
    share: float
    contested: list[int]


def settle(board: list[int], doubts: list[Doubt], solver: Solver) -> Settled | None:
    """Return the likeliest proper puzzle among the ways to read the doubtful cells, if there is one.

    A reading with several solutions breaks no rule: a given may just be hidden. So it is never a reason to change or
    drop a digit, and a proper puzzle must be nearly as likely as it to take its place.
    """
    proper: list[tuple[float, list[int]]] = []
    incomplete: list[tuple[float, set[Doubt]]] = []
    solved = 0
    for likelihood, changes in islice(_likeliest_first(doubts), MAX_BOARDS):
        least = NEGLIGIBLE * proper[0][0] if proper else HIDDEN_GIVEN * incomplete[0][0] if incomplete else 0
        if solved >= MAX_SOLVED or likelihood < least:
            break
        altered = {doubt for doubt in changes if board[doubt.cell]}
        if not proper and any(fewer <= changes and altered - fewer for _, fewer in incomplete):
            continue
        changed = board.copy()
        for doubt in changes:
            changed[doubt.cell] = doubt.other
        if len({doubt.cell for doubt in changes}) == len(changes) and not conflicts(changed):
            solved += 1
            if solver.is_proper(changed):
                proper.append((likelihood, changed))
            elif solver.solutions(changed):
                incomplete.append((likelihood, changes))
    if not proper:
        return None
    likelihood, best = proper[0]
    contested = [cell for cell in range(81) if any(other[cell] != best[cell] for _, other in proper[1:2])]
    return Settled(best, likelihood / sum(weight for weight, _ in proper), contested)


def _likeliest_first(doubts: list[Doubt]) -> Iterator[tuple[float, set[Doubt]]]:
    """Yield the sets of changes in falling order of likelihood, starting with none."""
    doubts = sorted(doubts, key=lambda doubt: -doubt.ratio)
    heap: list[tuple[float, tuple[int, ...]]] = [(-1.0, ())]
    while heap:
        likelihood, chosen = heapq.heappop(heap)
        yield -likelihood, {doubts[index] for index in chosen}
        following = chosen[-1] + 1 if chosen else 0
        if following < len(doubts):
            for more in {(*chosen, following), (*chosen[:-1], following)}:
                if len(more) <= MAX_CHANGES:
                    heapq.heappush(heap, (-math.prod(doubts[index].ratio for index in more), more))
