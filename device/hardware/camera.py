"""Set a station's camera up through OpenCV. That of a carousel has a fixed exposure and focus."""

import math
from typing import Protocol

import cv2

from numbra.addresses import public_name
from numbra.device.config import CameraSettings
from numbra.errors import HardwareError
from numbra.frontend.arrays import Picture
from numbra.frontend.video import Video, open_video

MANUAL_EXPOSURE = 1  # V4L2's value
EXPOSURE_TOLERANCE = 0.1  # a driver rounds to the steps that its sensor has
BUFFERS = 2  # with one, V4L2 drops every other frame


class Capture(Protocol):
    """The part of `cv2.VideoCapture` that the station uses."""

    def grab(self) -> bool: ...

    def read(self) -> tuple[bool, Picture]: ...

    def release(self) -> None: ...


def open_capture(settings: CameraSettings) -> Capture:
    """Return a carousel's camera."""
    capture, name = open_video(settings.device), public_name(settings.device)
    if not capture.isOpened():
        raise HardwareError(f"the camera {name} does not open; check camera.device and the cable")
    if "://" not in str(settings.device) and (trouble := _set_up(capture, settings)):
        capture.release()
        raise HardwareError(f"the camera {name} {trouble}")
    return capture


def hall_camera(settings: CameraSettings, patient: bool) -> Video:
    """Return the camera of a station that has no carousel. A hall's light changes, so only what is given is fixed."""

    def set_up(capture: cv2.VideoCapture) -> None:
        _set_format(capture, settings)
        if settings.focus is not None:
            capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)
            capture.set(cv2.CAP_PROP_FOCUS, settings.focus)
        if "exposure" in settings.model_fields_set:
            capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, MANUAL_EXPOSURE)
            capture.set(cv2.CAP_PROP_EXPOSURE, settings.exposure)

    return Video(settings.device, settings.region, settings.mirror, set_up, patient)


def _set_format(capture: cv2.VideoCapture, settings: CameraSettings) -> None:
    if settings.pixel_format:  # before the size, as each format has its own sizes
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*settings.pixel_format))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
    capture.set(cv2.CAP_PROP_BUFFERSIZE, BUFFERS)


def _set_up(capture: cv2.VideoCapture, settings: CameraSettings) -> str | None:
    """Set the camera up, and return what is wrong with it. Drivers accept values that they ignore, so read back."""
    _set_format(capture, settings)
    if not capture.grab():
        return (
            "opens, but gives no frames. A Raspberry Pi's ribbon camera does this, as OpenCV cannot drive it: "
            "use a USB camera. If it is one, close any other program that uses it"
        )
    if settings.pixel_format and capture.get(cv2.CAP_PROP_FOURCC) != cv2.VideoWriter.fourcc(*settings.pixel_format):
        return f"does not offer {settings.pixel_format}; change camera.pixel_format, or leave it out"

    capture.set(cv2.CAP_PROP_AUTO_WB, 0)
    capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)
    if capture.get(cv2.CAP_PROP_AUTOFOCUS) > 0:  # a camera with no autofocus gives -1
        return "keeps its autofocus on, which hunts when the lamps change; use one whose focus can be fixed"
    if settings.focus is not None and not capture.set(cv2.CAP_PROP_FOCUS, settings.focus):
        return f"does not take the focus {settings.focus:g}; change camera.focus, or leave it out"

    capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, MANUAL_EXPOSURE)
    capture.set(cv2.CAP_PROP_EXPOSURE, settings.exposure)
    if capture.get(cv2.CAP_PROP_AUTO_EXPOSURE) != MANUAL_EXPOSURE:
        return "keeps its automatic exposure on; use a camera with manual exposure"
    exposure = capture.get(cv2.CAP_PROP_EXPOSURE)
    if not math.isclose(exposure, settings.exposure, rel_tol=EXPOSURE_TOLERANCE, abs_tol=0.5):
        return f"was set to exposure {settings.exposure:g}, but reports {exposure:g}; change camera.exposure"
    return None


def fresh_frame(capture: Capture, stale_frames: int) -> Picture:
    """Return a frame that was exposed after this call: those in the driver's buffers show the lamps as they were."""
    if all(capture.grab() for _ in range(max(stale_frames, BUFFERS))):
        delivered, frame = capture.read()
        if delivered:
            return frame
    raise HardwareError("the camera gives no picture; check its cable")
