"""A camera through OpenCV, at a fixed exposure."""

from typing import Protocol

import cv2

from numbra.device.config import CameraSettings
from numbra.errors import HardwareError
from numbra.frontend.arrays import Picture

MANUAL_EXPOSURE = 1  # V4L2's value
TIMEOUT_MS = 5000  # for streams; V4L2 gives up by itself after ten seconds


class Capture(Protocol):
    """The part of `cv2.VideoCapture` that the station uses."""

    def grab(self) -> bool: ...

    def read(self) -> tuple[bool, Picture]: ...

    def release(self) -> None: ...


def open_capture(settings: CameraSettings) -> Capture:
    streamed = "://" in str(settings.device)
    limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, TIMEOUT_MS]
    capture = cv2.VideoCapture(settings.device, cv2.CAP_ANY, limits if streamed else [])
    if not capture.isOpened():
        raise HardwareError(f"the camera {settings.device} does not open; check camera.device and the cable")
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
    capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)
    capture.set(cv2.CAP_PROP_AUTO_WB, 0)
    fixed = capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, MANUAL_EXPOSURE) and capture.set(
        cv2.CAP_PROP_EXPOSURE, settings.exposure
    )
    if not fixed and not streamed:
        capture.release()
        raise HardwareError(f"the camera {settings.device} does not take the fixed exposure {settings.exposure:g}")
    return capture


def fresh_frame(capture: Capture, stale_frames: int) -> Picture:
    """Return a frame that was exposed after this call: those in the driver's buffers show the lamps as they were."""
    if all(capture.grab() for _ in range(stale_frames)):
        delivered, frame = capture.read()
        if delivered:
            return frame
    raise HardwareError("the camera gives no picture; check its cable")
