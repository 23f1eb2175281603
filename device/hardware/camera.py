"""Set a station's camera up through OpenCV. That of a carousel has a fixed exposure and focus."""

from typing import Protocol

import cv2

from numbra.addresses import public_name
from numbra.device.config import CameraSettings
from numbra.device.hardware.camera_controls import DIRECTSHOW, controls_of
from numbra.errors import HardwareError
from numbra.frontend.arrays import Picture
from numbra.frontend.video import Video, open_video, why_unopened

BUFFERS = 2  # with one, V4L2 drops every other frame


class Capture(Protocol):
    """The part of `cv2.VideoCapture` that the station uses."""

    def grab(self) -> bool: ...

    def read(self) -> tuple[bool, Picture]: ...

    def release(self) -> None: ...


class DirectShowCapture:
    """DirectShow's own `grab` takes no frame, so it would leave the stale ones in place."""

    def __init__(self, capture: Capture) -> None:
        self._capture = capture

    def grab(self) -> bool:
        return self._capture.read()[0]

    def read(self) -> tuple[bool, Picture]:
        return self._capture.read()

    def release(self) -> None:
        self._capture.release()


def open_capture(settings: CameraSettings) -> Capture:
    """Return a carousel's camera."""
    capture, name = open_video(settings.device), public_name(settings.device)
    if not capture.isOpened():
        raise HardwareError(f"the camera {name} {why_unopened(settings.device, 'check camera.device and the cable')}")
    if "://" not in str(settings.device) and (trouble := _set_up(capture, settings)):
        capture.release()
        raise HardwareError(f"the camera {name} {trouble}")
    return DirectShowCapture(capture) if controls_of(capture) is DIRECTSHOW else capture


def hall_camera(settings: CameraSettings, patient: bool) -> Video:
    """Return the camera of a station that has no carousel. A hall's light changes, so only what is given is fixed."""

    def set_up(capture: cv2.VideoCapture) -> None:
        _set_format(capture, settings)
        controls = controls_of(capture)
        if controls and settings.focus is not None:
            controls.fix_focus(capture, settings.focus)
        if controls and "exposure" in settings.model_fields_set:
            controls.fix_exposure(capture, settings.exposure)

    return Video(settings.device, settings.region, settings.mirror, set_up, patient)


def _set_format(capture: cv2.VideoCapture, settings: CameraSettings) -> None:
    size = [(cv2.CAP_PROP_FRAME_WIDTH, settings.width), (cv2.CAP_PROP_FRAME_HEIGHT, settings.height)]
    coding = [(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*settings.pixel_format))] if settings.pixel_format else []
    # In V4L2 each format has its own sizes, but DirectShow forgets the format when it is given a size.
    for key, value in size + coding if controls_of(capture) is DIRECTSHOW else coding + size:
        capture.set(key, value)
    capture.set(cv2.CAP_PROP_BUFFERSIZE, BUFFERS)


def _set_up(capture: cv2.VideoCapture, settings: CameraSettings) -> str | None:
    """Set the camera up, and return what is wrong with it."""
    _set_format(capture, settings)
    if not capture.grab():
        return (
            "opens, but gives no frames. A Raspberry Pi's ribbon camera does this, as OpenCV cannot drive it: "
            "a carousel needs a USB camera. If it is one, close any other program that uses it"
        )
    if settings.pixel_format and capture.get(cv2.CAP_PROP_FOURCC) != cv2.VideoWriter.fourcc(*settings.pixel_format):
        return f"does not offer {settings.pixel_format}; change camera.pixel_format, or leave it out"
    if not (controls := controls_of(capture)):
        return None
    capture.set(cv2.CAP_PROP_AUTO_WB, 0)
    return controls.fix_focus(capture, settings.focus) or controls.fix_exposure(capture, settings.exposure)


def fresh_frame(capture: Capture, stale_frames: int) -> Picture:
    """Return a frame that was exposed after this call: those in the driver's buffers show the lamps as they were."""
    if all(capture.grab() for _ in range(max(stale_frames, BUFFERS))):
        delivered, frame = capture.read()
        if delivered:
            return frame
    raise HardwareError("the camera gives no picture; check its cable")
