"""Check a station that has only a camera. A ball must lie in the holder, with a print towards the camera."""

from collections.abc import Iterator
from contextlib import closing

from numbra.ball.holder import LEAST_RADIUS
from numbra.ball.watching import BallWatcher, Sighting
from numbra.device.config import Config
from numbra.device.hardware.checks import Check, Examiner, check_focus
from numbra.device.journal.journal import Journal
from numbra.errors import HardwareError
from numbra.frontend.video import Video
from numbra.results import Code

WATCHED_S, SILENT_POLLS = 2.5, 200  # the second is ten seconds
MIN_FPS, MIN_BALL_PX = 5, 70


class CameraDoctor(Examiner):
    def __init__(self, config: Config, camera: Video, journal: Journal) -> None:
        super().__init__(config, journal)
        self._camera = camera

    def examine(self) -> Iterator[Check]:
        return self._run(
            [
                ("camera", self._frames, ("model",)),
                ("framing", self._framing, ("camera",)),
                ("mirroring", self._mirroring, ("framing",)),
                ("focus", lambda: check_focus(self._seen.trace), ("framing",)),
                ("reading", self._reading, ("mirroring",)),
            ]
        )

    def _frames(self) -> str:
        watcher, times, silent = BallWatcher(self._reader.method), [], 0
        self._sightings: list[Sighting] = []
        with closing(self._camera.__iter__()) as frames:
            for frame in frames:
                silent += not frame
                if frame:
                    self._sightings += watcher.see(frame)
                    self._frame = frame
                    times.append(frame.time_s)
                if silent > SILENT_POLLS or (times and times[-1] - times[0] > WATCHED_S):
                    break
        self._sightings += watcher.finish()
        if len(times) < 2:
            raise HardwareError("the camera opens, but gives no picture; close any other program that uses it")
        if (fps := (len(times) - 1) / (times[-1] - times[0])) < MIN_FPS:
            advice = 'add light, lower its size, or set camera.pixel_format = "MJPG"'
            raise HardwareError(f"only {fps:.1f} frames a second get through, and {MIN_FPS} are needed; {advice}")
        return f"{self._frame.region[2]}x{self._frame.region[3]} pixels, {fps:.0f} frames a second"

    def _framing(self) -> str:
        if not self._sightings:
            least = max(2 * LEAST_RADIUS * min(self._frame.region[2:]), MIN_BALL_PX)
            raise HardwareError(
                f"no ball of {least:.0f} pixels or more rests in view; put one in the holder, "
                "and move the camera closer or set camera.region"
            )
        self._seen = self._sightings[0]
        if (across := 2 * (self._seen.reading.radius or 0)) < MIN_BALL_PX:
            raise HardwareError(f"the ball is only {across:.0f} pixels across; move the camera closer")
        return f"the ball is {across:.0f} pixels across"

    def _mirroring(self) -> str:
        if self._seen.reading.code is Code.MIRRORED:
            raise HardwareError(
                f"the picture is a mirror image; set camera.mirror = {str(not self._frame.mirrored).lower()}"
            )
        if set(str(self._seen.reading.guess)) <= set("018"):
            raise HardwareError("these digits look the same in a mirror; use another ball")
        return "the picture is the right way round"

    def _reading(self) -> str:
        if not (reading := self._seen.reading).accepted:
            raise HardwareError(
                f"the ball does not read: {reading.reason}; turn a print to the camera, away from glare"
            )
        return f"the ball reads {reading.number}, with confidence {reading.confidence:.4f}"
