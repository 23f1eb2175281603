"""What a game is played for. A pattern is won by any of its ways: the cells of a card, counted row by row from 0."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import AfterValidator, Field, model_validator

from numbra.settings import Settings

Way: TypeAlias = tuple[int, ...]

SHAPES = {75: (5, 5), 90: (3, 9)}  # a card's rows and columns
FREE_CELL = 12
MAX_STAGES, MAX_NAME, MAX_PRIZE = 10, 30, 60


def _drawn(*pictures: str) -> tuple[Way, ...]:
    """Each picture is one way, with # for its cells and a space between its rows."""
    return tuple(tuple(cell for cell, mark in enumerate(each.replace(" ", "")) if mark == "#") for each in pictures)


def _any(count: int, lines: Iterable[Iterable[int]]) -> tuple[Way, ...]:
    return tuple(tuple(sorted(set[int]().union(*chosen))) for chosen in combinations(lines, count))


_ROWS_90 = [range(first, first + 9) for first in (0, 9, 18)]
_LINES_75 = [
    *(range(first, first + 5) for first in range(0, 25, 5)),
    *(range(first, 25, 5) for first in range(5)),
    range(0, 25, 6),
    range(4, 21, 4),
]
PATTERNS = {
    90: {"One line": _any(1, _ROWS_90), "Two lines": _any(2, _ROWS_90), "Full house": _any(3, _ROWS_90)},
    75: {
        "Any line": _any(1, _LINES_75),
        "Two lines": _any(2, _LINES_75),
        "Four corners": _drawn("#...# ..... ..... ..... #...#"),
        "Postage stamp": _drawn(
            "...## ...## ..... ..... .....",
            "..... ..... ..... ...## ...##",
            "..... ..... ..... ##... ##...",
            "##... ##... ..... ..... .....",
        ),
        "Letter X": _drawn("#...# .#.#. ..#.. .#.#. #...#"),
        "Letter T": _drawn("##### ..#.. ..#.. ..#.. ..#.."),
        "Letter L": _drawn("#.... #.... #.... #.... #####"),
        "Plus": _drawn("..#.. ..#.. ##### ..#.. ..#.."),
        "Diamond": _drawn("..#.. .#.#. #...# .#.#. ..#.."),
        "Frame": _drawn("##### #...# #...# #...# #####"),
        "Blackout": _drawn("##### ##### ##### ##### #####"),
    },
}
USUAL_STAGES = {90: ("One line", "Two lines", "Full house"), 75: ("Any line",)}


@dataclass(frozen=True)
class Stage:
    """`stage` counts from 1 in each game."""

    stage: int
    balls: int
    name: str
    prize: str
    ways: tuple[Way, ...]


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    if any(character < " " for character in line):
        raise ValueError("it must be plain text")
    return line


class PlannedStage(Settings):
    """A pattern that is built in, by its name, or one of 75 balls whose `cells` are drawn."""

    name: Annotated[str, Field(max_length=MAX_NAME), AfterValidator(_one_line)]
    prize: Annotated[str, Field(max_length=MAX_PRIZE), AfterValidator(_one_line)] = ""
    cells: tuple[Annotated[int, Field(ge=0, lt=25)], ...] | None = None

    def numbered(self, stage: int, balls: int) -> Stage:
        if self.cells is None:
            name = next((name for name in PATTERNS[balls] if name.lower() == self.name.lower()), None)
            if not name:
                raise ValueError(f"{balls} balls have no stage {self.name!r}; choose from {', '.join(PATTERNS[balls])}")
            return Stage(stage, balls, name, self.prize, PATTERNS[balls][name])
        if balls != 75:
            raise ValueError("only a game of 75 balls has drawn patterns")
        if not self.name or not set(self.cells) - {FREE_CELL}:
            raise ValueError(f"the pattern of stage {stage} needs a name, and a square besides the free one")
        return Stage(stage, balls, self.name, self.prize, (tuple(sorted(set(self.cells))),))


class Plan(Settings):
    """A game that is to be played. If it names no stages, it has the usual ones."""

    balls: Literal[75, 90]
    stages: Annotated[tuple[PlannedStage, ...], Field(max_length=MAX_STAGES)] = ()

    @model_validator(mode="after")
    def _has_sound_stages(self) -> Self:
        self.numbered_stages()
        return self

    def numbered_stages(self) -> list[Stage]:
        planned = self.stages or [PlannedStage(name=name) for name in USUAL_STAGES[self.balls]]
        return [stage.numbered(number, self.balls) for number, stage in enumerate(planned, 1)]
