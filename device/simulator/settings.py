"""What a simulation is to do."""

from collections.abc import Sequence
from dataclasses import dataclass

from numbra.device.simulator.mechanics import MAGNET_DEG
from numbra.device.simulator.room import Situation
from numbra.errors import UsageError
from numbra.numbers import DEFAULT_NUMBERS

FAULTS = ("jam", "sensor", "reset", "alarm", "garble", "unplug", "freeze", "lamp", "disk")
DROP = "drop"  # the one fault of a camera alone


@dataclass(frozen=True)
class RigSettings:
    """`speed` is a multiple of real time, and 0 is no waiting at all. `fault_rate` is about faults per ball."""

    seed: int = 0
    make: str = "ring-t"
    numbers: str = DEFAULT_NUMBERS
    wear: float = 0.5  # the most; each ball has its own
    speed: float = 0.0
    faults: tuple[str, ...] = ()
    fault_rate: float = 0.05
    magnet_deg: float = MAGNET_DEG
    room: frozenset[Situation] = frozenset()  # for a camera alone


def parse_faults(names: Sequence[str], camera_only: bool = False) -> tuple[str, ...]:
    return _choose(names, (DROP,) if camera_only else FAULTS, "fault")


def parse_room(names: Sequence[str]) -> frozenset[Situation]:
    return frozenset(map(Situation, _choose(names, tuple(Situation), "situation")))


def _choose(names: Sequence[str], known: tuple[str, ...], kind: str) -> tuple[str, ...]:
    chosen = [name.strip() for item in names for name in item.split(",")]
    if unknown := set(chosen) - {*known, "all"}:
        raise UsageError(f"no {kind} is called {min(unknown)!r}; choose from {', '.join(known)}, or all")
    return known if "all" in chosen else tuple(chosen)
