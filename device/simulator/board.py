"""A stand-in for grbl 1.1h, byte for byte as far as a carousel uses it. It moves the modelled carousel."""

import math
import re
from collections import deque
from dataclasses import dataclass

from numbra.device.simulator.mechanics import Mechanics

BANNER = "\r\nGrbl 1.1h ['$' for help]"
BUFFERED_S = 0.0485  # of steps, which run before a probe move begins to brake
STEPS_A_DEGREE = 8.889  # of the modelled motors
MAX_SHOWN = 2147483.648  # a position prints no higher
FACTORY = {0: 10, 1: 25, 2: 0, 3: 0, 4: 0, 5: 0, 6: 0, 10: 1, 11: 0.01, 12: 0.002, 13: 0, 20: 0, 21: 0, 22: 0, 23: 0}
FACTORY |= {24: 25.0, 25: 500.0, 26: 250, 27: 1.0, 30: 1000, 31: 0, 32: 0}
FACTORY |= {
    first + axis: value for first, value in ((100, 250.0), (110, 500.0), (120, 10.0), (130, 200.0)) for axis in range(3)
}
SET_UP = FACTORY | {1: 255}
SET_UP |= {
    first + axis: value for first, value in ((100, STEPS_A_DEGREE), (110, 12000.0), (120, 300.0)) for axis in range(3)
}
STEP_DEG = 0.5
KNOWN = {"G0", "G1", "G4", "G21", "G38.2", "G38.3", "G90", "G91", "M3", "M4", "M5", "M8", "M9"}


@dataclass
class Motion:
    axis: int
    remaining: float
    feed: float
    probe: str | None = None
    contact: str | None = None  # the position at which the probe pin came on
    grip: float = math.inf  # how far the carousel follows before it jams
    blind: bool = False  # the sensor misses the magnet


class Board:
    """Give it bytes with `receive` and time with `advance`; its answers gather in `output`."""

    def __init__(self, mechanics: Mechanics) -> None:
        self.mechanics, self.output = mechanics, bytearray()
        self.settings = dict(SET_UP)
        self.jam_after: float | None = None  # these two apply to the next moves that they can
        self.missed_seeks = 0
        self.power_on()

    def power_on(self) -> None:
        self.position, self.lamp_b, self._alarm, self._probed = [0.0, 0.0, 0.0], False, False, "0.000,0.000,0.000"
        self._restart()

    def _restart(self) -> None:
        self.lamp_a = self._relative = self._held = False
        self._feed, self._partial, self._reports = 0.0, bytearray(), 0
        self._lines: deque[str] = deque()
        self.motions: deque[Motion] = deque()
        self._say(BANNER, *["[MSG:'$H'|'$X' to unlock]"] * self._alarm)

    def raise_alarm(self, code: int) -> None:
        self._alarm = True
        self._say(f"ALARM:{code}")
        self._restart()

    def receive(self, data: bytes) -> None:
        for byte in data:
            if byte == 0x18 and self.motions and not self._held:
                self.raise_alarm(3)
            elif byte == 0x18:
                self._restart()
            elif byte == ord("?"):
                self._say(self._status())
            elif byte in b"!~":
                self._held = byte == ord("!") and not self._alarm
            elif byte in b"\r\n":
                self._lines.append(self._partial.decode("latin-1").upper().replace(" ", ""))
                self._partial.clear()
                self._execute()
            else:
                self._partial.append(byte)

    def advance(self, seconds: float) -> None:
        while self.motions and seconds > 0 and not self._held:
            motion = self.motions[0]
            degrees = min(STEP_DEG, self.mechanics.to_next_edge(motion.remaining) + 1e-6) if motion.probe else STEP_DEG
            units = min(abs(motion.remaining), degrees / self._degrees_a_unit(motion), seconds * motion.feed / 60)
            step = math.copysign(units, motion.remaining)
            seconds -= max(abs(step) * 60 / motion.feed, 1e-9)
            self._move(motion, step)
            if abs(motion.remaining) < 1e-9:
                self._finish(self.motions.popleft())
                self._execute()

    def _degrees_a_unit(self, motion: Motion) -> float:
        return self.settings[100 + motion.axis] / STEPS_A_DEGREE

    def _move(self, motion: Motion, step: float) -> None:
        motion.remaining -= step
        self.position[motion.axis] += step
        if motion.axis == 0 and motion.grip > 0:
            motion.grip -= abs(step)
            self.mechanics.turn(step * self._degrees_a_unit(motion))
        elif motion.axis == 2:
            self.mechanics.move_gate(step * self._degrees_a_unit(motion))
        if motion.probe and not motion.contact and not motion.blind and self.mechanics.at_magnet:
            motion.contact, speed = self._place(), motion.feed / 60
            overshoot = speed * BUFFERED_S + speed**2 / (2 * self.settings[120 + motion.axis])
            motion.remaining = math.copysign(min(abs(motion.remaining), overshoot), step)

    def _finish(self, motion: Motion) -> None:
        if motion.axis == 1:
            self.mechanics.roll()
        if motion.probe:
            if not motion.contact and motion.probe == "G38.2":
                self._alarm = True
                self._say("ALARM:5")
            else:
                self._probed = motion.contact or self._place()
            self._say(f"[PRB:{self._probed}:{bool(motion.contact):d}]", "ok")

    def _execute(self) -> None:
        """Run the waiting lines, up to one that must wait for the motion to end."""
        while self._lines and not any(motion.probe for motion in self.motions):
            if self.motions and re.search(r"G4(?!\d)|G38|M[34589](?!\d)", self._lines[0]):
                return
            line = self._lines.popleft()
            self._say(*(self._system(line) if line.startswith("$") else self._gcode(line)))

    def _system(self, line: str) -> list[str]:
        if line == "$X":
            was_locked, self._alarm = self._alarm, False
            return [*["[MSG:Caution: Unlocked]"] * was_locked, "ok"]
        if self.motions:
            return ["error:8"]
        if line == "$I":
            return ["[VER:1.1h.20190830:]", "[OPT:V,15,128]", "ok"]
        if line == "$H":
            self._alarm = True
            return ["ALARM:9", "ok", BANNER]
        if line == "$$":
            shown = {
                number: f"{value:.3f}" if isinstance(FACTORY[number], float) else f"{value:.0f}"
                for number, value in self.settings.items()
            }
            return [*(f"${number}={value}" for number, value in shown.items()), "ok"]
        if (setting := re.fullmatch(r"\$(\d+)=(\d+\.?\d*)", line)) and int(setting[1]) in self.settings:
            self.settings[int(setting[1])] = float(setting[2])
            return ["ok"]
        return ["error:3"]

    def _gcode(self, line: str) -> list[str]:
        if line and self._alarm:
            return ["error:9"]
        if not re.fullmatch(r"([A-Z]-?\d+\.?\d*)*", line):
            return ["error:1"]
        words = [(letter, float(value)) for letter, value in re.findall(r"([A-Z])(-?[\d.]+)", line)]
        codes, values = {f"{letter}{value:g}" for letter, value in words if letter in "GM"}, dict(words)
        if codes - KNOWN:
            return ["error:20"]
        self._feed = values.get("F", self._feed)
        self._relative = "G91" in codes or (self._relative and "G90" not in codes)
        self.lamp_a = "M8" in codes or (self.lamp_a and "M9" not in codes)
        self.lamp_b = "M4" in codes or (self.lamp_b and "M3" not in codes)  # M5 leaves the direction pin as it is
        axes = [axis for axis in "XYZ" if axis in values]
        probe = next((code for code in codes if code.startswith("G38")), None)
        if axes and not self._feed and "G0" not in codes:
            return ["error:22"]
        if probe and self.mechanics.at_magnet:
            self._alarm = True
            return ["ALARM:4", "ok"]
        for axis in axes:
            self._queue("XYZ".index(axis), values[axis], probe)
        return [] if probe and axes else ["ok"]

    def _queue(self, axis: int, value: float, probe: str | None) -> None:
        planned = self.position[axis] + sum(motion.remaining for motion in self.motions if motion.axis == axis)
        feed = min(self._feed or math.inf, self.settings[110 + axis])
        motion = Motion(axis, value if self._relative else value - planned, feed, probe)
        if axis == 0 and self.jam_after is not None:
            motion.grip, self.jam_after = self.jam_after, None
        if probe:
            motion.blind, self.missed_seeks = self.missed_seeks > 0, max(self.missed_seeks - 1, 0)
        self.motions.append(motion)

    def _place(self) -> str:
        return ",".join(f"{min(value, MAX_SHOWN):.3f}" for value in self.position)

    def _status(self) -> str:
        state = "Alarm" if self._alarm else "Hold:0" if self._held else "Run" if self.motions else "Idle"
        self._reports += 1
        occasional = {1: "|WCO:0.000,0.000,0.000", 2: "|Ov:100,100,100"}.get(self._reports % 10, "")
        feed = self.motions[0].feed if state == "Run" else 0
        return f"<{state}|MPos:{self._place()}|FS:{feed:g},0{'|Pn:P' * self.mechanics.at_magnet}{occasional}>"

    def _say(self, *lines: str) -> None:
        self.output += "".join(f"{line}\r\n" for line in lines).encode()
