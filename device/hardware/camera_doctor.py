"""Check a station that has only a camera. A ball must lie in the holder, with a print towards the camera."""

from collections.abc import Iterator
from contextlib import closing

from numbra.device.config import Config
from numbra.device.hardware.checks import Check, Examiner, check_focus
from numbra.device.journal.journal import Journal
from numbra.errors import HardwareError
from numbra.frontend.video import Frame, Video
from numbra.results import Code
from numbra.tracking.deciding import SYMMETRIC_DIGITS
from numbra.tracking.detecting import least_radius
from numbra.tracking.news import Sighting
from numbra.tracking.watcher import watch

WATCHED_S, SILENT_POLLS = 2.5, 200  # the second is ten seconds
MIN_FPS, MIN_BALL_PX = 5, 70


def is_symmetric(number: int | None) -> bool:
    """Return whether a number's digits look the same in a mirror."""
    return set(str(number)) <= SYMMETRIC_DIGITS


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
                ("focus", self._focus, ("framing",)),
                ("reading", self._reading, ("mirroring",)),
            ]
        )

    def _watched(self, times: list[float]) -> Iterator[Frame]:
        """Yield the frames of a few seconds, and note their times."""
        silent = 0
        with closing(self._camera.__iter__()) as frames:
            for frame in frames:
                if frame:
                    self._frame = frame
                    times.append(frame.time_s)
                    yield frame
                else:
                    silent += 1
                if silent > SILENT_POLLS or (times and times[-1] - times[0] > WATCHED_S):
                    break

    def _frames(self) -> str:
        times: list[float] = []
        self._sightings: list[Sighting] = list(watch(self._watched(times), self._reader.method))
        if len(times) < 2:
            raise HardwareError("the camera opens, but gives no picture; close any other program that uses it")
        if (fps := (len(times) - 1) / (times[-1] - times[0])) < MIN_FPS:
            advice = 'add light, lower its size, or set camera.pixel_format = "MJPG"'
            raise HardwareError(f"only {fps:.1f} frames a second get through, and {MIN_FPS} are needed; {advice}")
        return f"{self._frame.region[2]}x{self._frame.region[3]} pixels, {fps:.0f} frames a second"

    def _framing(self) -> str:
        if not self._sightings:
            least = max(2 * least_radius(self._frame.pixels.shape), MIN_BALL_PX)
            raise HardwareError(
                f"no ball of {least:.0f} pixels or more rests in view; put one in the holder, "
                "and move the camera closer or set camera.region"
            )
        self._seen = max(self._sightings, key=lambda sighting: sighting.place.radius)
        if (across := 2 * (self._seen.reading.radius or 0)) < MIN_BALL_PX:
            raise HardwareError(f"the ball is only {across:.0f} pixels across; move the camera closer")
        return f"the ball is {across:.0f} pixels across"

    def _mirroring(self) -> str:
        if self._seen.reading.code is Code.MIRRORED:
            raise HardwareError(
                f"the picture is a mirror image; set camera.mirror = {str(not self._frame.mirrored).lower()}"
            )
        if is_symmetric(self._seen.reading.guess):
            raise HardwareError("these digits look the same in a mirror; use another ball")
        return "the picture is the right way round"

    def _focus(self) -> str:
        assert self._seen.trace
        return check_focus(self._seen.trace)

    def _reading(self) -> str:
        if not (reading := self._seen.reading).accepted:
            raise HardwareError(
                f"the ball does not read: {reading.reason}; turn a print to the camera, away from glare"
            )
        return f"the ball reads {reading.number}, with confidence {reading.confidence:.4f}"
