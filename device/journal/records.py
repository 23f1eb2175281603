"""What the journal's rows mean."""

from dataclasses import dataclass
from enum import StrEnum


class Phase(StrEnum):
    """Where the carousel is in relation to the journal's last stop. Each is written before its move is sent."""

    STOPPED = "stopped"  # at it
    LEAVING = "leaving"  # at it, or short of the next
    SEEKING = "seeking"  # past it: a magnet under the sensor is the next one
    UNKNOWN = "unknown"  # a magnet under the sensor may be either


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


OPERATOR = "operator"


@dataclass(frozen=True)
class Pocket:
    """What stood under the reading camera at one stop."""

    stop: int
    game: int | None
    state: State
    number: int | None = None
    confidence: float | None = None
    source: str | None = None
    model: str | None = None


@dataclass(frozen=True)
class Game:
    game: int
    paused: bool


@dataclass(frozen=True)
class Hold:
    id: int
    stop: int
    code: HoldCode
    reason: str


@dataclass(frozen=True)
class Draw:
    game: int
    sequence: int
    number: int
    time: str
    confidence: float | None
    looks: int
    source: str
    model: str | None
