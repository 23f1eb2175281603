"""What a `Reader` returns."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, TypeAlias

Grid: TypeAlias = tuple[tuple[int, ...], ...]  # 9×9, upright, 0 for empty
Cell: TypeAlias = tuple[int, int]  # row and column from 0, as they index a Grid


class Code(StrEnum):
    """Why a reading was refused. These values are stable; the wording of `reason` is not."""

    DARK_FRAME = "dark_frame"
    NO_BALL = "no_ball"
    NO_PRINT = "no_print"
    MOVED = "moved"
    SEVERAL_BALLS = "several_balls"
    DIFFERENT_BALLS = "different_balls"
    MIRRORED = "mirrored"
    THREE_DIGITS = "three_digits"
    LETTERS = "letters"
    HALF_NUMBER = "half_number"
    UNSURE = "unsure"
    DISAGREEMENT = "disagreement"
    AMBIGUOUS = "ambiguous"
    OUT_OF_RANGE = "out_of_range"
    NO_GRID = "no_grid"
    NO_PUZZLE = "no_puzzle"
    OTHER_SIZE = "other_size"
    JIGSAW = "jigsaw"
    KILLER = "killer"
    COVERED = "covered"
    CONFLICT = "conflict"
    NO_SOLUTION = "no_solution"
    SEVERAL_SOLUTIONS = "several_solutions"
    SEARCH_LIMIT = "search_limit"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """Accepted, or refused with a `code` and a `reason`.

    `page` counts the pages of a PDF or TIFF from 1. `time_s` is when the reading was made in a video, from its start.
    """

    confidence: float = 0.0
    code: Code | None = None
    reason: str | None = None
    page: int | None = None
    time_s: float | None = None

    @property
    def accepted(self) -> bool:
        return self.code is None


@dataclass(frozen=True)
class PrintReading:
    """What one print says by itself. `text` is `?` if it shows no whole, legible number."""

    text: str
    tilt_deg: float
    evidence: float


@dataclass(frozen=True, kw_only=True)
class BallReading(Reading):
    """One look at a ball. `alternatives` names the numbers between which a refusal could not choose.

    `centre` (x and y) and `radius` are in the picture's pixels, or None where no ball was found.
    """

    guess: int | None = None
    alternatives: tuple[int, ...] = ()
    prints: tuple[PrintReading, ...] = ()
    centre: tuple[float, float] | None = None
    radius: float | None = None

    @property
    def number(self) -> int | None:
        """The ball's number, or None unless the reading is accepted."""
        return self.guess if self.accepted else None

    def to_dict(self) -> dict[str, Any]:
        """Return the `--json` form."""
        return {"accepted": self.accepted, "number": self.number, **_plain(asdict(self))}


@dataclass(frozen=True)
class SetCheck:
    """A tray of balls against the numbers in play. `foreign` are clear but not in play; `unread` counts the rest."""

    missing: tuple[int, ...]
    doubled: tuple[int, ...]
    foreign: tuple[int, ...]
    unread: int

    @property
    def complete(self) -> bool:
        return not (self.missing or self.doubled or self.foreign or self.unread)

    def to_dict(self) -> dict[str, Any]:
        """Return the `--json` form."""
        return {"complete": self.complete, **_plain(asdict(self))}


@dataclass(frozen=True)
class Repair:
    """A doubtful cell that took its runner-up, because that alone makes a proper puzzle."""

    cell: Cell
    read: int
    taken: int


@dataclass(frozen=True, kw_only=True)
class SudokuReading(Reading):
    """One puzzle. `corners` are x and y in the picture, clockwise from the puzzle's own top left."""

    guess: Grid | None = None
    solution: Grid | None = None
    corners: tuple[tuple[float, float], ...] | None = None
    cell_confidence: tuple[tuple[float, ...], ...] | None = None
    doubtful: tuple[Cell, ...] = ()
    repairs: tuple[Repair, ...] = ()
    faults: tuple[Cell, ...] = ()  # the cells that a refusal blames
    written: tuple[Cell, ...] = ()  # handwriting and pencil notes, left out of the givens
    entries: tuple[Cell, ...] = ()  # digits typed by a player, left out of the givens
    filled: Grid | None = None  # the givens and the player's entries, with 0 for empty or unsure
    mistakes: tuple[Cell, ...] = ()  # the entries that contradict the solution
    by_hand: tuple[Cell, ...] = ()  # the cells that the caller has settled

    @property
    def digits(self) -> Grid | None:
        """The givens, or None unless the reading is accepted."""
        return self.guess if self.accepted else None

    @property
    def line(self) -> str | None:
        """The givens as the usual 81 characters, with dots for empty cells, or None unless accepted."""
        return grid_line(self.digits) if self.digits else None

    def to_dict(self) -> dict[str, Any]:
        """Return the `--json` form."""
        return {"accepted": self.accepted, "line": self.line, "digits": _plain(self.digits), **_plain(asdict(self))}


def grid_line(grid: Grid) -> str:
    return "".join(str(digit or ".") for row in grid for digit in row)


def _plain(value: Any) -> Any:
    """Return a value as JSON would give it back."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.value if isinstance(value, Code) else value


def name_cells(cells: tuple[Cell, ...]) -> str:
    """Return cells as solvers name them: r1c1 is the top left."""
    return ", ".join(f"r{row + 1}c{column + 1}" for row, column in cells)
