"""A driver for stock grbl 1.1. Every reply is checked, and every wait has a time-out."""

import re
from collections.abc import Callable
from time import monotonic

import serial

from numbra.device.hardware.ports import PORT_ERRORS
from numbra.errors import HardwareError

RESET = b"\x18"
BANNER = re.compile(r"Grbl(?:HAL)? (\d+\.\d+)")
REMARK = re.compile(r"\[[A-Z ]+:.*\]")
STATUS = re.compile(
    r"<(?:Idle|Run|Hold|Jog|Alarm|Door|Check|Home|Sleep)(?::\d)?\|[MW]Pos:[-0-9.,]+(?:\|\w+:[-\w.,]*)*>"
)
PROBED = re.compile(r"\[PRB:[-0-9.,]+:([01])\]")
SETTING = re.compile(r"\$(\d+)=([ -~]*)")
POLL_S, QUIET_S = 0.05, 0.1
RESET_TRIES = 3  # opening the port restarts an Uno, which hears nothing while its bootloader runs
MEANINGS = {
    "error:9": "it is locked by an alarm",
    "error:20": "it does not know that command",
    "error:22": "no feed rate is set",
    "ALARM:1": "a limit switch was hit",
    "ALARM:2": "a soft limit was passed; set $20=0",
    "ALARM:3": "it was reset while moving",
    "ALARM:4": "the Hall sensor was on when a seek began",
}


class Grbl:
    """One connection, on a port whose reads give up after POLL_S. After any error, call `reset`."""

    def __init__(self, port: serial.Serial, timeout_s: float) -> None:
        self._port, self._timeout_s, self._pending = port, timeout_s, b""

    def close(self) -> None:
        self._port.close()

    def reset(self) -> str:
        """Stop all motion, unlock the board, and return its version."""
        for _ in range(RESET_TRIES):
            self._write(RESET)
            if version := self._await_banner():
                break
        else:
            raise HardwareError("the motor board does not greet as grbl; check its port, baud rate and firmware")
        if version != "1.1":
            raise HardwareError(f"the motor board runs grbl {version}; flash 1.1")
        greeted = monotonic() + QUIET_S
        while self._line(greeted) is not None:
            pass  # the rest of the greeting
        self.send("$X")
        self.send("G21 G91")
        return version

    def send(self, command: str, motion_s: float = 0) -> list[str]:
        """Send a line, wait for its `ok`, and return the remarks that came before that."""
        self._write(f"{command}\n".encode())
        return self._replies(command, motion_s, lambda line: line == "ok")[:-1]

    def settings(self) -> dict[int, float]:
        """Return the board's numeric settings."""
        matches = filter(None, map(SETTING.fullmatch, self.send("$$")))
        return {int(match[1]): float(match[2]) for match in matches if re.fullmatch(r"-?\d+\.?\d*", match[2])}

    def write_setting(self, number: int, value: float) -> None:
        self.send(f"${number}={value:.3f}".rstrip("0").rstrip("."))

    def move(self, axis: str, distance: float, feed: float) -> None:
        """Move by a distance, and return once the motion has ended: a move's own `ok` only says that it is queued."""
        self.send(f"G1 {axis}{distance:.3f} F{feed:.0f}")
        self.send("G4 P0.01", 60 * abs(distance) / feed)

    def seek(self, axis: str, distance: float, feed: float) -> bool:
        """Move until the probe pin is on, by at most a distance; return whether it came on."""
        command = f"G38.3 {axis}{distance:.3f} F{feed:.0f}"
        remarks = self.send(command, 60 * abs(distance) / feed)
        results = [match[1] for remark in remarks if (match := PROBED.fullmatch(remark))]
        if len(results) != 1:
            raise HardwareError(f"garbled reply from the motor board: no probe result for {command}")
        return results[0] == "1"

    def probe_is_on(self) -> bool:
        """Ask twice, as a report that loses its pin field on the wire is still well formed."""
        answers = set()
        for _ in range(2):
            self._write(b"?")
            status = self._replies("?", 0, lambda line: bool(STATUS.fullmatch(line)))[-1]
            if not status.startswith("<Idle"):
                raise HardwareError(f"the motor board should be idle, but reports {status[1:].split('|')[0]}")
            answers.add(bool(re.search(r"\|Pn:\w*P", status)))
        if len(answers) > 1:
            raise HardwareError("the Hall sensor flickers; check its wiring and its gap to the magnets")
        return answers.pop()

    def _replies(self, command: str, motion_s: float, is_last: Callable[[str], bool]) -> list[str]:
        lines, limit_s = [], self._timeout_s + 1.5 * motion_s
        deadline = monotonic() + limit_s
        while (line := self._line(deadline)) is not None:
            lines.append(line)
            if is_last(line):
                return lines
            if BANNER.match(line):
                raise HardwareError("the motor board reset and lost its position; check its power supply")
            if re.fullmatch(r"(error|ALARM):\d+", line):
                meaning = f" ({MEANINGS[line]})" if line in MEANINGS else ""
                raise HardwareError(f"the motor board answered {line} to {command}{meaning}")
            if not (REMARK.fullmatch(line) or SETTING.fullmatch(line)):
                raise HardwareError(f"garbled reply from the motor board to {command}: {line[:40]!a}")
        raise HardwareError(f"the motor board did not answer {command} within {limit_s:.1f} s")

    def _await_banner(self) -> str | None:
        deadline = monotonic() + self._timeout_s
        while (line := self._line(deadline)) is not None:
            if match := BANNER.search(line):
                return match[1]
        return None

    def _line(self, deadline: float) -> str | None:
        """Return the next line that is not empty, or None at the deadline."""
        while monotonic() < deadline:
            line, ended, rest = self._pending.partition(b"\n")
            if ended:
                self._pending = rest
                if line.strip():
                    return line.strip().decode("latin-1")
                continue
            try:
                self._pending += self._port.read(max(self._port.in_waiting, 1))
            except PORT_ERRORS as error:
                raise HardwareError(f"the motor board's port is gone; check its cable ({error})") from error
        return None

    def _write(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except PORT_ERRORS as error:
            raise HardwareError(f"the motor board's port is gone; check its cable ({error})") from error
