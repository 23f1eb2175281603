"""Check an installation part by part, and say what to fix."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from numbra.ball.pipeline import BallTrace
from numbra.device.config import Config
from numbra.device.hardware.carousel import Machine
from numbra.device.journal.journal import Journal
from numbra.device.link.serial_link import Link
from numbra.errors import HardwareError, NumbraError, RefusedError
from numbra.frontend.ball.exposures import has_moved, whiteness
from numbra.reader import Reader

BUDGET_MS = 500
TIMED_LOOKS = 5
MAX_STRAY_LIGHT = 0.35  # of the lit level: more would hide a dead lamp bank
MAX_CLIPPED = 0.05
MIN_BALL_PX, MIN_FILL = 120, 0.4
MIN_SHARPNESS = 0.19  # the steepest edges of the ink, in full contrasts per pixel of a flattened print


@dataclass(frozen=True)
class Check:
    check: str
    passed: bool
    detail: str


class Doctor:
    """`confirm` asks the installer whether the gate is open (True) or shut. A ball must lie in the reading pocket."""

    def __init__(self, config: Config, machine: Machine, journal: Journal, confirm: Callable[[bool], bool]) -> None:
        self._config, self._machine, self._journal, self._confirm = config, machine, journal, confirm

    def examine(self) -> Iterator[Check]:
        """Run each check whose needs have passed."""
        if game := self._journal.game():
            raise RefusedError(
                f"game {game.game} is in progress, and the checks would turn its balls out; end it first"
            )
        plan: list[tuple[str, Callable[[], str], tuple[str, ...]]] = [
            ("model", self._model, ()),
            ("link", self._link, ()),
            ("board", self._board, ()),
            ("camera", self._camera, ("board",)),
            ("lamps", self._lamps, ("camera",)),
            ("framing", self._framing, ("lamps", "model")),
            ("focus", self._focus, ("framing",)),
            ("timing", self._timing, ("framing",)),
            ("roller", self._roller, ("framing",)),
            ("gate", self._gate, ("board",)),
            ("carousel and sensor", self._carousel, ("board",)),
        ]
        passed: set[str] = set()
        try:
            for name, check, needs in plan:
                if lacking := [need for need in needs if need not in passed]:
                    yield Check(name, False, f"not checked; fix the {lacking[0]} first")
                    continue
                try:
                    yield Check(name, True, check())
                    passed.add(name)
                except NumbraError as error:
                    yield Check(name, False, str(error))
        finally:
            self._machine.stop()

    def _model(self) -> str:
        self._reader = Reader(self._config.reading.recognizer, numbers=self._config.reading.numbers)
        return f"{self._reader.name}, SHA-256 {self._reader.recognizer.sha256[:12]}"

    def _link(self) -> str:
        if not (settings := self._config.link):
            return "none is configured"

        def refuse(_: str) -> None:
            raise RefusedError("the station is being checked")

        link, until = Link(settings, self._journal, refuse), time.monotonic() + 3 * settings.resend_s
        while not link.is_up and time.monotonic() < until:
            link.pump()
            time.sleep(0.02)
        link.close()
        if not link.is_up:
            raise HardwareError(f"no server answers on {settings.url}; check the cable, link.baud and the server")
        return f"the server answers on {settings.url}"

    def _board(self) -> str:
        return f"{' '.join(self._machine.board.send('$I')[:1])} on {self._config.board.port}"

    def _camera(self) -> str:
        self._unlit = self._machine.unlit_frame()
        return f"{self._unlit.shape[1]}x{self._unlit.shape[0]} pixels"

    def _lamps(self) -> str:
        frames = self._machine.expose()
        if self._unlit.mean() > MAX_STRAY_LIGHT * min(frame.mean() for frame in frames):
            raise HardwareError(
                "the pocket is bright with the lamps off; shade it, and check lamps.a_off and lamps.b_off"
            )
        if np.mean(np.minimum(*frames) > 250) > MAX_CLIPPED:
            raise HardwareError("the picture is overexposed; lower camera.exposure")
        return "both banks light the pocket, and it is dark without them"

    def _look(self) -> BallTrace:
        return self._reader.trace_ball(*self._machine.expose())

    def _framing(self) -> str:
        trace = self._look()
        if not trace.view:
            raise HardwareError("no ball shows; put one in the reading pocket, and aim the camera at it")
        ball, (height, width) = trace.view.outline, trace.merged.shape[:2]
        if min(ball.x, ball.y, width - ball.x, height - ball.y) < 0.97 * ball.radius:
            raise HardwareError("the frame cuts the ball off; centre the camera, or move it back")
        if 2 * ball.radius < max(MIN_BALL_PX, MIN_FILL * min(height, width)):
            raise HardwareError(f"the ball is only {2 * ball.radius:.0f} pixels across; move the camera closer")
        return f"the ball is whole, and {2 * ball.radius:.0f} pixels across"

    def _focus(self) -> str:
        view = self._look().view
        if not view or not view.faces:
            raise HardwareError("no print shows on the ball; turn the lens until its digits are sharp")
        ink = cv2.GaussianBlur(view.faces[0].ink, (3, 3), 0)
        if (sharpness := np.percentile(np.hypot(*np.gradient(ink)), 98)) < MIN_SHARPNESS:
            raise HardwareError(
                f"the print is blurred (sharpness {sharpness:.2f}, under {MIN_SHARPNESS}); turn the lens"
            )
        return f"sharpness {sharpness:.2f}"

    def _timing(self) -> str:
        times, readings = [], []
        for _ in range(TIMED_LOOKS):
            self._machine.roll()
            start = time.perf_counter()
            readings.append(self._look().reading)
            times.append(1e3 * (time.perf_counter() - start))
        if (median := statistics.median(times)) > BUDGET_MS:
            advice = "lower camera.stale_frames or the frame size"
            raise HardwareError(f"capture and reading take {median:.0f} ms, over the budget of {BUDGET_MS}; {advice}")
        numbers = [reading.number for reading in readings if reading.accepted]
        if len(set(numbers)) != 1:
            cause = f"it read as {sorted(set(map(str, numbers)))}" if numbers else readings[-1].reason
            raise HardwareError(f"the ball does not read steadily: {cause}; see `numbra ball --explain`")
        return f"a look takes {median:.0f} ms of {BUDGET_MS}; {len(numbers)} of {TIMED_LOOKS} read {numbers[0]}"

    def _roller(self) -> str:
        before = self._look().merged
        self._machine.roll()
        if not has_moved(whiteness(before), whiteness(self._look().merged)):
            raise HardwareError("the ball does not roll; check the Y motor and the roller's grip, or raise motors.roll")
        return "the ball rolls"

    def _gate(self) -> str:
        for opened, word in ((True, "open"), (False, "shut")):
            self._machine.set_gate(opened)
            if not self._confirm(opened):
                self._machine.set_gate(False)
                raise HardwareError(f"the gate was not confirmed {word}; check the Z motor, $3 and motors.gate_travel")
        return "the installer saw it open and shut"

    def _carousel(self) -> str:
        if not self._machine.at_stop():
            self._machine.seek_last_stop()
        for _ in range(4):
            self._machine.leave_stop()
            self._machine.seek_next_stop()
        return "a full turn found all four magnets"
