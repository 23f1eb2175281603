"""The carousel's motions and its two-lamp photograph. X turns the carousel, Y rolls the ball, Z moves the gate."""

import os
import zlib
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from numbra.device.config import Config
from numbra.device.hardware.board_settings import WrongSetting, wrong_settings
from numbra.device.hardware.camera import Capture, fresh_frame
from numbra.device.hardware.grbl import POLL_S, Grbl
from numbra.device.hardware.ports import PORT_ERRORS, make_port
from numbra.errors import HardwareError
from numbra.frontend.arrays import Picture
from numbra.frontend.ball.exposures import is_dark

LEAVE_DEG = 45  # clear of one magnet, and well short of the next
SEEK_DEG = 60  # past the next magnet, and well short of the one after
BACK_DEG = 88  # as far as the last magnet can be, and short of the one before
BACK_OFF_DEG, SEAT_DEG = 30, 40  # clear of the widest magnet, and on to it again


class Carousel:
    """The board and camera, each opened on first use and held until `stop`."""

    def __init__(self, config: Config, open_camera: Callable[[], Capture]) -> None:
        assert config.board
        self._config, self._open_camera, self.settings = config, open_camera, config.board
        self._board: Grbl | None = None
        self._settings_checked = False
        self._camera: Capture | None = None
        self._gate_open: bool | None = None  # it has no sensor
        self._recent_frames: deque[int] = deque(maxlen=4)

    @property
    def board(self) -> Grbl:
        if not self._board:
            settings = self.settings
            try:
                port = make_port(settings.port, settings.baud, POLL_S, settings.timeout_s, exclusive=True)
                port.open()
            except PORT_ERRORS as error:
                cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
                advice = "check board.port, the cable, and that no other program has it"
                raise HardwareError(
                    f"the motor board's port {settings.port} does not open ({cause}); {advice}"
                ) from error
            self._board, self._settings_checked = Grbl(port, settings.timeout_s), False
            self._board.reset()
            self._lamps_off()
        return self._board

    def wrong_settings(self) -> list[WrongSetting]:
        return wrong_settings(self.board.settings(), self._config.motors)

    @property
    def _motors(self) -> Grbl:
        """The board, once its settings are known to be right. Every move goes through here."""
        board = self.board
        if not self._settings_checked and (wrong := self.wrong_settings()):
            raise HardwareError(
                f"the motor board's settings are wrong, so nothing was moved: {'; '.join(map(str, wrong))}. "
                "`numbra station doctor` can write them; for geared motors, first set motors.steps_per_degree"
            )
        self._settings_checked = True
        return board

    @property
    def camera(self) -> Capture:
        self._camera = self._camera or self._open_camera()
        return self._camera

    def stop(self) -> None:
        """Halt the motors and put the lamps out, as far as the board still listens, and let go of both devices."""
        if self._board:
            with suppress(HardwareError):
                self._board.reset()
                self._lamps_off()
            self._board.close()
        if self._camera:
            self._camera.release()
        self._board = self._camera = self._gate_open = None

    def at_stop(self) -> bool:
        return self.board.probe_is_on()

    def leave_stop(self) -> None:
        self._leave(LEAVE_DEG)

    def seek_next_stop(self) -> None:
        self._seek(SEEK_DEG, "next")

    def seek_last_stop(self) -> None:
        """Turn back to a magnet. That halts at its far edge, so `seat` must follow."""
        self._seek(-BACK_DEG, "last")

    def seat(self) -> None:
        """Meet the magnet under the sensor again, going forward, so that the pocket stands where it always does."""
        self._leave(-BACK_OFF_DEG)
        self._seek(SEAT_DEG, "nearest")

    def finish_seating(self) -> bool:
        """Look for a magnet just ahead, and return whether there is one."""
        return self._motors.seek("X", SEAT_DEG, self._config.motors.seek_feed) and self.at_stop()

    def _leave(self, degrees: float) -> None:
        self._motors.move("X", degrees, self._config.motors.turn_feed)
        if self.at_stop():
            raise HardwareError("the carousel did not leave its stop: it is jammed, or the Hall sensor is stuck on")

    def _seek(self, degrees: float, which: str) -> None:
        if not self._motors.seek("X", degrees, self._config.motors.seek_feed):
            raise HardwareError(f"the {which} stop was not found: the carousel is jammed, or the Hall sensor missed it")
        if not self.at_stop():
            raise HardwareError("the carousel ran past the Hall sensor; lower motors.seek_feed, or use wider magnets")

    def roll(self) -> None:
        self._motors.move("Y", self._config.motors.roll, self._config.motors.roll_feed)

    def set_gate(self, opened: bool) -> None:
        """Drive the gate its whole travel against an end stop, which puts it right from anywhere."""
        if self._gate_open != opened:
            motors = self._config.motors
            self._motors.move("Z", motors.gate_travel if opened else -motors.gate_travel, motors.gate_feed)
            self._gate_open = opened

    def unlit_frame(self) -> Picture:
        self._lamps_off()
        return fresh_frame(self.camera, self._config.camera.stale_frames)

    def expose(self) -> tuple[Picture, Picture]:
        """Return one frame under each lamp bank."""
        lamps, frames = self._config.lamps, []
        for on, off in ((lamps.a_on, lamps.a_off), (lamps.b_on, lamps.b_off)):
            self.board.send(on)
            frames.append(fresh_frame(self.camera, self._config.camera.stale_frames))
            self.board.send(off)
        first, second = frames
        if is_dark(frames):
            banks = "both lamp banks are" if is_dark([first]) and is_dark([second]) else None
            banks = banks or f"lamp bank {'A' if first.mean() < second.mean() else 'B'} is"
            raise HardwareError(f"{banks} dark; check the lamps' supply, and the commands under [lamps]")
        for frame in frames:  # a live sensor never gives the same noise twice
            if (checksum := zlib.crc32(frame.tobytes())) in self._recent_frames:
                raise HardwareError("the camera is frozen: it gave the same frame twice")
            self._recent_frames.append(checksum)
        return first, second

    def _lamps_off(self) -> None:
        self.board.send(self._config.lamps.a_off)
        self.board.send(self._config.lamps.b_off)
