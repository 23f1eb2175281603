"""Signs that the station's loop is alive and keeps pace, for the monitor's health and metrics, and for systemd."""

import math
import os
import socket
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

from prometheus_client import Histogram

from numbra.frontend.video import Frame
from numbra.tracking.looks import Detecting, Detection, Look

TELL_SYSTEMD_S = 1.0
FRAME_RATE_S = 5  # over which frames are counted
MAX_FPS = 200
LOOK_BUCKETS_S = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5)


class Vitals:
    """Only the loop itself may `beat`: a thread of its own would go on when the loop had stalled."""

    def __init__(self) -> None:
        self.looks = Histogram("numbra_look_seconds", "The time of a look.", buckets=LOOK_BUCKETS_S, registry=None)
        self._frames: deque[float] = deque(maxlen=FRAME_RATE_S * MAX_FPS)
        self._beat_s = monotonic()
        self._told_s = -math.inf

    def beat(self) -> None:
        self._beat_s = monotonic()
        if self._beat_s - self._told_s >= TELL_SYSTEMD_S:
            self._told_s = self._beat_s
            _tell_systemd(b"READY=1\nWATCHDOG=1")

    def note_frame(self) -> None:
        self._frames.append(monotonic())

    @property
    def silent_s(self) -> float:
        return monotonic() - self._beat_s

    @property
    def frame_rate(self) -> float:
        since = monotonic() - FRAME_RATE_S
        return sum(time_s > since for time_s in self._frames.copy()) / FRAME_RATE_S


class TimedDetector:
    def __init__(self, detector: Detecting, vitals: Vitals) -> None:
        self._detector, self._vitals = detector, vitals

    def look(self, frame: Frame, sought: Sequence[Detection]) -> Look | None:
        with self._vitals.looks.time():
            return self._detector.look(frame, sought)

    def start_afresh(self) -> None:
        self._detector.start_afresh()


def _tell_systemd(message: bytes) -> None:
    """Send a message as `sd_notify` does, if systemd started the station and asks for them."""
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    if address.startswith("@"):  # Linux's abstract namespace
        address = "\0" + address[1:]
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.setblocking(False)
        systemd.sendto(message, address)
