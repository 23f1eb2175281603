"""What the journal's rows mean."""

from dataclasses import dataclass
from enum import StrEnum

OPERATOR, SERVER, STATION = "operator", "server", "station"  # who gave a number, or ended a game


class Phase(StrEnum):
    """Where the carousel is in relation to the magnet from which a move starts. It is written before the move."""

    STOPPED = "stopped"  # on it
    LEAVING = "leaving"  # on it, or short of the next
    SEEKING = "seeking"  # past it: a magnet under the sensor is the next one
    UNKNOWN = "unknown"  # on it, or up to a quarter turn to either side
    SEATING = "seating"  # on it, or backed off a little to meet it going forward


@dataclass(frozen=True)
class Position:
    """The last confirmed stop. The magnet that `phase` speaks of is one from `stop + least` to `stop + most`."""

    stop: int
    phase: Phase
    least: int = 0
    most: int = 0


class State(StrEnum):
    EMPTY = "empty"
    HELD = "held"
    READ = "read"
    ANNOUNCED = "announced"
    VOID = "void"


class HoldCode(StrEnum):
    UNREADABLE = "unreadable"
    DUPLICATE = "duplicate"
    POSITION = "position"


@dataclass(frozen=True)
class Pocket:
    """What stood under the reading camera at one stop. `model` is the SHA-256 of the one that read at `threshold`."""

    stop: int
    game: int | None
    state: State
    number: int | None = None
    confidence: float | None = None
    source: str | None = None
    model: str | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class Game:
    """`stage` is the one that it is played for, if it has any. While it is `checking` a claim, it is paused too."""

    game: int
    paused: bool
    stage: int | None = None
    checking: bool = False


@dataclass(frozen=True)
class Hold:
    id: int
    stop: int
    code: HoldCode
    reason: str


@dataclass(frozen=True)
class Look:
    """One photograph of a ball.

    `pictures` names its files, while they are kept, and `circle` is x, y and radius there.
    """

    id: int
    stop: int | None
    number: int | None
    reason: str | None
    pictures: tuple[str, ...]
    circle: tuple[float, float, float] | None = None


@dataclass(frozen=True)
class Draw:
    """One call. `stop` is that at which its ball was read, and `pictures` names the kept files of its looks.

    `corrected_from` is the number as which it was first called, if it has been corrected.
    `threshold` is that of its `model`.
    """

    game: int
    sequence: int
    number: int
    time: str
    confidence: float | None
    looks: int
    source: str
    model: str | None
    stop: int
    pictures: tuple[str, ...]
    corrected_from: int | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class Notice:
    id: int
    time: str
    text: str


@dataclass(frozen=True)
class Event:
    time: str
    stop: int | None
    kind: str
    detail: str


def picture_names(name: str | None, exposures: int = 2) -> tuple[str, ...]:
    """Return the files of a look."""
    return (f"{name}_a.png", f"{name}_b.png")[:exposures] if name else ()
