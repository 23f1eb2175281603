"""Check a carousel part by part, and say what to fix."""

import statistics
import time
from collections.abc import Callable, Iterator
from enum import Enum

import numpy as np

from numbra.ball.pipeline import BallTrace, has_rolled
from numbra.device.config import Config
from numbra.device.hardware.carousel import Carousel
from numbra.device.hardware.checks import Check, Examiner, Plan, check_focus
from numbra.device.hardware.empty_pockets import EmptyPockets
from numbra.device.journal.journal import Journal
from numbra.errors import HardwareError, RefusedError
from numbra.results import Code

BUDGET_MS = 500
TIMED_LOOKS = 5
POCKETS = 4
MAX_STRAY_LIGHT = 0.35  # of the lit level: more would hide a dead lamp bank
MAX_CLIPPED = 0.05
MIN_BALL_PX, MIN_FILL = 120, 0.4


class Question(Enum):
    WRITE_SETTINGS = "Write the right values to the board?"
    GATE_OPEN = "Is the gate fully open?"
    GATE_SHUT = "Is the gate fully shut?"
    POCKETS_EMPTY = "Are all four pockets empty?"


class Doctor(Examiner):
    """`confirm` puts a question to the installer, after the reason for it. A ball must lie in the reading pocket."""

    def __init__(
        self, config: Config, carousel: Carousel, journal: Journal, confirm: Callable[[Question, str], bool]
    ) -> None:
        super().__init__(config, journal)
        self._carousel, self._confirm = carousel, confirm

    def examine(self) -> Iterator[Check]:
        """Run each check whose needs have passed."""
        if game := self._journal.game():
            raise RefusedError(
                f"game {game.game} is in progress, and the checks would turn its balls out; end it first"
            )
        plan: Plan = [
            ("board", self._board, ()),
            ("settings", self._settings, ("board",)),
            ("camera", self._camera, ("board",)),
            ("lamps", self._lamps, ("camera",)),
            ("framing", self._framing, ("lamps", "model")),
            ("focus", lambda: check_focus(self._look()), ("framing",)),
            ("timing", self._timing, ("framing", "settings")),
            ("roller", self._roller, ("framing", "settings")),
            ("gate", self._gate, ("settings",)),
            ("carousel and sensor", self._full_turn, ("settings",)),
            ("empty pockets", self._empty_pockets, ("lamps", "model", "gate", "carousel and sensor")),
        ]
        try:
            yield from self._run(plan, self._carousel.stop)  # the board may still be moving, or locked by an alarm
        finally:
            self._carousel.stop()

    def _board(self) -> str:
        return f"{' '.join(self._carousel.board.send('$I')[:1])} on {self._carousel.settings.port}"

    def _settings(self) -> str:
        if not (wrong := self._carousel.wrong_settings()):
            return "one unit is one degree, and the speeds are within reach"
        faults = "; ".join(map(str, wrong))
        if not self._confirm(
            Question.WRITE_SETTINGS, f"{faults}. For geared motors, first set motors.steps_per_degree."
        ):
            raise HardwareError(f"{faults}; let the doctor write them, or set motors.steps_per_degree")
        for setting in wrong:
            self._carousel.board.write_setting(setting.number, setting.wanted)
        if still := self._carousel.wrong_settings():
            raise HardwareError(f"the board did not keep what was written: {'; '.join(map(str, still))}")
        return f"wrote {', '.join(f'${setting.number}={setting.wanted:g}' for setting in wrong)}"

    def _camera(self) -> str:
        self._unlit = self._carousel.unlit_frame()
        return f"{self._unlit.shape[1]}x{self._unlit.shape[0]} pixels"

    def _lamps(self) -> str:
        frames = self._carousel.expose()
        if self._unlit.mean() > MAX_STRAY_LIGHT * min(frame.mean() for frame in frames):
            raise HardwareError(
                "the pocket is bright with the lamps off; shade it, and check lamps.a_off and lamps.b_off"
            )
        if np.mean(np.minimum(*frames) > 250) > MAX_CLIPPED:
            raise HardwareError("the picture is overexposed; lower camera.exposure")
        return "both banks light the pocket, and it is dark without them"

    def _look(self) -> BallTrace:
        return self._reader.trace_ball(*self._carousel.expose())

    def _framing(self) -> str:
        trace = self._look()
        if not trace.view or trace.reading.code is Code.NO_BALL:
            raise HardwareError("no ball shows; put one in the reading pocket, and aim the camera at it")
        ball, (height, width) = trace.view.outline, trace.merged.shape[:2]
        if min(ball.x, ball.y, width - ball.x, height - ball.y) < 0.97 * ball.radius:
            raise HardwareError("the frame cuts the ball off; centre the camera, or move it back")
        if 2 * ball.radius < max(MIN_BALL_PX, MIN_FILL * min(height, width)):
            raise HardwareError(f"the ball is only {2 * ball.radius:.0f} pixels across; move the camera closer")
        return f"the ball is whole, and {2 * ball.radius:.0f} pixels across"

    def _timing(self) -> str:
        times, readings = [], []
        for _ in range(TIMED_LOOKS):
            self._carousel.roll()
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
        before = self._look()
        for _ in range(TIMED_LOOKS):  # one roll may bring up a side with no print
            self._carousel.roll()
            if has_rolled(before, self._look()):
                return "the ball rolls"
        raise HardwareError("the ball does not roll; check the Y motor and the roller's grip, or raise motors.roll")

    def _gate(self) -> str:
        for opened, question in ((True, Question.GATE_OPEN), (False, Question.GATE_SHUT)):
            self._carousel.set_gate(opened)
            if not self._confirm(question, ""):
                self._carousel.set_gate(False)
                word = "open" if opened else "shut"
                raise HardwareError(f"the gate was not confirmed {word}; check the Z motor, $3 and motors.gate_travel")
        return "the installer saw it open and shut"

    def _turn(self) -> None:
        self._carousel.leave_stop()
        self._carousel.seek_next_stop()

    def _full_turn(self) -> str:
        if not self._carousel.at_stop():
            self._carousel.seek_last_stop()
        self._carousel.seat()
        for _ in range(POCKETS):
            self._turn()
        return "a full turn found all four magnets"

    def _empty_pockets(self) -> str:
        """Photograph the pockets, which the full turn has emptied."""
        pockets = []
        for _ in range(POCKETS):
            self._turn()
            pockets.append(self._carousel.expose())
        mistaken = sum(self._reader.read_ball(*frames).code is not Code.NO_BALL for frames in pockets)
        if mistaken and not self._confirm(Question.POCKETS_EMPTY, f"The camera sees something in {mistaken} of them."):
            raise HardwareError("the pockets were not confirmed empty; take every ball out, and check the exit")
        empty = EmptyPockets(self._config.journal)
        empty.record(pockets)
        return f"recorded in {empty.folder}"
