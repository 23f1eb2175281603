"""The camera's set-up, against stand-ins for the drivers of Linux, Windows and macOS."""

import re
import ssl
import subprocess

import cv2
import pytest

from numbra.device.config import CameraSettings
from numbra.device.hardware.camera import fresh_frame, open_capture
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


class DirectShow(Driver):
    """As OpenCV's cap_dshow.cpp: 1 means automatic, the focus reads back as flags, and `grab` takes no frame."""

    def __init__(self):
        super().__init__({cv2.CAP_PROP_BACKEND: cv2.CAP_DSHOW, cv2.CAP_PROP_AUTO_EXPOSURE: -1})
        self.frames_read = 0

    def set(self, key, value):
        if key == cv2.CAP_PROP_FRAME_HEIGHT:
            self.values[cv2.CAP_PROP_FOURCC] = YUYV
        if key == cv2.CAP_PROP_AUTOFOCUS:
            value = 3 if value == 1 else 2
        if key == cv2.CAP_PROP_EXPOSURE:
            value = min(max(int(value), -13), -1)
        return super().set(key, value)

    def read(self):
        self.frames_read += 1
        return True, self.frames_read


@pytest.mark.parametrize(("exposure", "step"), [(100, -7), (625, -4), (-5, -5)])
def test_a_windows_camera_is_fixed_in_its_own_units_and_gives_no_stale_frame(monkeypatch, exposure, step):
    driver = DirectShow()
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: driver)
    capture = open_capture(CameraSettings(pixel_format="MJPG", exposure=exposure))
    keys = (cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_FOURCC)
    assert [driver.values[key] for key in keys] == [0, step, 2, MJPG]
    assert fresh_frame(capture, stale_frames=4) == 5


def test_a_mac_camera_is_not_refused_for_controls_that_opencv_lacks_there(monkeypatch):
    driver = Driver({cv2.CAP_PROP_BACKEND: cv2.CAP_AVFOUNDATION, cv2.CAP_PROP_AUTO_EXPOSURE: 0})
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: driver)
    assert open_capture(CameraSettings()) is driver


def test_a_self_signed_camera_is_told_of_its_certificate_and_not_its_password(stream, command, tmp_path):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out camera.pem -subj /CN=camera"
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "camera.pem", tmp_path / "key.pem")
    address = stream.url.replace("http:", "https:")
    assert "check its address, password" in command("watch", address).stderr  # it does not speak TLS yet

    stream.get_request = lambda: (context.wrap_socket(stream.socket.accept()[0], server_side=True), ("", 0))
    done = command("watch", address)
    assert done.returncode == 2
    assert re.search(r"its certificate is not trusted \(self.signed certificate\)", done.stderr)
    assert "password" not in done.stderr
    assert "s3cret" not in done.stderr
