"""The camera's set-up, against a stand-in for a V4L2 driver."""

import cv2
import pytest

from numbra.device.config import CameraSettings
from numbra.device.hardware.camera import open_capture
from numbra.errors import HardwareError

MJPG, YUYV = cv2.VideoWriter.fourcc(*"MJPG"), cv2.VideoWriter.fourcc(*"YUYV")


class Driver:
    """It accepts every value, but keeps those in `stuck`."""

    def __init__(self, stuck=None, frames=True):
        self.stuck, self.frames, self.released = stuck or {}, frames, False
        self.values = {cv2.CAP_PROP_AUTOFOCUS: 1, cv2.CAP_PROP_AUTO_EXPOSURE: 3}

    def isOpened(self):  # noqa: N802
        return True

    def set(self, key, value):
        self.values[key] = value
        return True

    def get(self, key):
        return (self.values | self.stuck).get(key, -1)

    def grab(self):
        return self.frames

    def release(self):
        self.released = True


def test_focus_and_exposure_are_fixed_with_mjpg_and_two_buffers(monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: Driver({cv2.CAP_PROP_EXPOSURE: 98}))
    values = open_capture(CameraSettings(pixel_format="MJPG", focus=30)).values
    keys = (cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_FOCUS, cv2.CAP_PROP_FOURCC, cv2.CAP_PROP_BUFFERSIZE)
    assert [values[key] for key in keys] == [0, 30, MJPG, 2]


@pytest.mark.parametrize(
    ("driver", "cause"),
    [
        (Driver(frames=False), "ribbon camera"),
        (Driver({cv2.CAP_PROP_EXPOSURE: 156}), "set to exposure 100, but reports 156"),
        (Driver({cv2.CAP_PROP_AUTO_EXPOSURE: 3}), "automatic exposure"),
        (Driver({cv2.CAP_PROP_AUTOFOCUS: 1}), "autofocus"),
        (Driver({cv2.CAP_PROP_FOURCC: YUYV}), "does not offer MJPG"),
    ],
)
def test_a_camera_that_ignores_its_settings_is_refused_with_the_cause(monkeypatch, driver, cause):
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: driver)
    with pytest.raises(HardwareError, match=cause):
        open_capture(CameraSettings(pixel_format="MJPG"))
    assert driver.released
