"""A camera that is chosen, framed and tried on a page, while the station runs."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from itertools import count

from numbra.device.config import CameraSettings
from numbra.device.game.camera_station import Camera
from numbra.device.hardware.camera import hall_camera
from numbra.errors import UsageError
from numbra.frontend.arrays import Picture
from numbra.frontend.video import POLL_S, Frame, cut_frame

WEBCAM_SIZE = {"width": 1280, "height": 720}  # a ball in a holder is a small part of a webcam's view
SETTING_UP = "the camera is being set up"


def open_live(device: int | str) -> Camera:
    video = hall_camera(CameraSettings.model_validate({"device": device, **WEBCAM_SIZE}), patient=True)
    if not video.is_live:
        raise UsageError("a hall needs a webcam or a stream; to call the balls in a video file, use `numbra watch`")
    return video


class ChosenCamera:
    """Any thread may change `settings`. While it `is_setting_up`, the station gets no frames, and so calls nothing.

    `whole` is the camera's latest picture, and `view` the part of it that is looked at.
    """

    def __init__(self, settings: CameraSettings | None, open_device: Callable[[int | str], Camera]) -> None:
        self.settings, self.open_device = settings, open_device
        self.is_setting_up = settings is None
        self.whole: Picture | None = None
        self.view: Picture | None = None
        self.fault: str | None = "no camera is chosen" if settings is None else None

    @property
    def trouble(self) -> str | None:
        return SETTING_UP if self.is_setting_up else self.fault

    def __iter__(self) -> Generator[Frame | None, None, None]:
        connections, connection, watched = count(), 0, None
        for frame in self._frames():
            now = (frame.connection, frame.region, frame.mirrored) if frame and not self.is_setting_up else None
            if now and now != watched:
                connection = next(connections)
            if now or self.trouble:
                watched = now
            yield replace(frame, connection=connection) if frame and now else None

    def _frames(self) -> Generator[Frame | None, None, None]:
        while not self.settings:
            time.sleep(POLL_S)
            yield None
        while True:
            device = self.settings.device
            source = self.open_device(device)
            with closing(source.__iter__()) as frames:
                while (settings := self.settings).device == device:
                    yield self._cut(next(frames), settings, source.trouble)
            self.whole = self.view = None

    def _cut(self, frame: Frame | None, settings: CameraSettings, fault: str | None) -> Frame | None:
        if not frame:
            if fault:
                self.whole, self.view, self.fault = None, None, fault
            return None
        self.whole = frame.pixels
        try:
            frame = cut_frame(frame, settings.region, settings.mirror)
        except UsageError:
            self.view, self.fault = None, "the box lies outside the camera's picture; draw it again under Camera"
            return None
        self.view, self.fault = frame.pixels, fault
        return frame
