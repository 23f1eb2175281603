"""The grbl settings on which a unit is a degree, and a move takes the time that the driver allows for it."""

import math
from dataclasses import dataclass

from numbra.device.config import Motors

STEP_TOLERANCE = 0.002  # grbl prints three decimals
LEAST_ACCELERATION, ACCELERATION = 100, 300  # degrees a second squared; with less, a roll outlasts its time-out


@dataclass(frozen=True)
class WrongSetting:
    number: int
    found: float | None
    wanted: float
    meaning: str

    def __str__(self) -> str:
        found = "missing" if self.found is None else f"{self.found:g}"
        return f"${self.number} ({self.meaning}) is {found}, not {self.wanted:g}"


def wrong_settings(found: dict[int, float], motors: Motors) -> list[WrongSetting]:
    """Return those of the board's settings with which it must not move, each with the value to write."""
    feeds = (max(motors.turn_feed, motors.seek_feed), motors.roll_feed, motors.gate_feed)
    rules: list[tuple[int, str, float, float, float]] = [  # the setting, its meaning, least, most, the value to write
        (1, "motors hold", 255, 255, 255),
        (20, "soft limits", 0, 0, 0),
        (21, "hard limits", 0, 0, 0),
        (22, "homing", 0, 0, 0),
    ]
    for at, (axis, steps, feed) in enumerate(zip("XYZ", motors.steps_per_degree, feeds, strict=True)):
        rules += [
            (100 + at, f"{axis} steps a degree", steps - STEP_TOLERANCE, steps + STEP_TOLERANCE, steps),
            (110 + at, f"{axis} top speed", round(feed), math.inf, round(max(feeds))),
            (120 + at, f"{axis} acceleration", LEAST_ACCELERATION, math.inf, ACCELERATION),
        ]
    return [
        WrongSetting(number, found.get(number), wanted, meaning)
        for number, meaning, least, most, wanted in sorted(rules)
        if not least <= found.get(number, math.nan) <= most
    ]
