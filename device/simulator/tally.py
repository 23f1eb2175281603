"""Count a station's calls against the simulator's truth."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher


@dataclass(frozen=True)
class Summary:
    """A simulated run's calls against the balls that were really shown. `faults` counts those injected, by kind.

    `wrong` counts the calls as they finally stand, and `corrected` those that the operator changed. `no_ball` counts
    the holds at which there was no ball, and `dropped` the balls that fell out of a carousel uncalled. Those that were
    not put back are also `lost`.
    """

    balls: int
    held: int
    wrong: int
    lost: int
    duplicated: int
    faults: dict[str, int]
    corrected: int = 0
    no_ball: int = 0
    dropped: int = 0


def count_errors(shown: Sequence[int], calls: Sequence[tuple[int, int]]) -> dict[str, int]:
    """Line up the balls that were really shown with the calls, each a game and a number."""
    numbers = [number for _, number in dict.fromkeys(calls)]
    counts = {"wrong": 0, "lost": 0, "duplicated": len(calls) - len(numbers)}
    for kind, start, stop, called_start, called_stop in SequenceMatcher(
        None, shown, numbers, autojunk=False
    ).get_opcodes():
        if kind != "equal":
            counts["wrong"] += called_stop - called_start
            counts["lost"] += max((stop - start) - (called_stop - called_start), 0)
    return counts
