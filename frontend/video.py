"""Frames from a video file, a webcam or a stream. A live source gives only its newest frame, and reconnects."""

import os
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from numbers import Integral
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np

from numbra.addresses import public_name
from numbra.errors import ImageError, UsageError
from numbra.frontend.arrays import Array, Picture
from numbra.frontend.certificate import certificate_fault
from numbra.frontend.image import load_photo

Region: TypeAlias = tuple[int, int, int, int]  # x, y, width and height
VideoSource: TypeAlias = int | str | os.PathLike[str] | Iterable[Array | tuple[float, Array]]

TIMEOUT_MS = 5000  # for streams; V4L2 gives up by itself after ten seconds
FROZEN_S = 10  # a camera's noise never repeats, so a picture that does for this long is not live
RETRY_S, POLL_S = 0.5, 0.05
USUAL_FPS = 15  # of frames that come without times
SCHEMES = ("rtsp", "rtsps", "http", "https", "tcp", "udp")
NO_STREAM = "a stream's address must start with rtsp://, http://, https://, tcp:// or udp://"
WEBCAMS = ("/dev/video", "/dev/v4l/")
# Some builds of OpenCV would choose Media Foundation, whose controls the station does not know.
WEBCAM_DRIVER = cv2.CAP_DSHOW if sys.platform == "win32" else cv2.CAP_ANY
LISTING_DRIVER = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)


@dataclass(frozen=True)
class Frame:
    """`time_s` counts from the start. The pixels are those of `region` in the source, reversed if `mirrored`.

    `connection` changes whenever a live source has been opened again.
    """

    pixels: Picture
    time_s: float
    region: Region
    mirrored: bool = False
    connection: int = 0

    def to_source(self, x: float, y: float) -> tuple[float, float]:
        left, top, width, _ = self.region
        return round(left + (width - 1 - x if self.mirrored else x), 1), round(top + y, 1)


def cut_frame(whole: Frame, region: Region | None, mirror: bool) -> Frame:
    """Return a part of a source's whole frame, reversed if `mirror`."""
    height, width = whole.pixels.shape[:2]
    left, top, across, down = region = region or whole.region
    if left + across > width or top + down > height:
        raise UsageError(f"the region {','.join(map(str, region))} does not lie within the {width}×{height} frame")
    pixels = whole.pixels[top : top + down, left : left + across]
    return replace(whole, pixels=cv2.flip(pixels, 1) if mirror else pixels, region=region, mirrored=mirror)


def webcams() -> dict[int, str]:
    """Return the name of each webcam, by its number."""
    from cv2_enumerate_cameras import enumerate_cameras  # on macOS it loads AVFoundation

    return {camera.index: camera.name for camera in enumerate_cameras(LISTING_DRIVER)}


def open_video(device: int | str) -> cv2.VideoCapture:
    """Return a capture, which may have failed to open. Other back ends than FFmpeg print the address as they fail."""
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        if isinstance(device, int) or not ("://" in device or device.startswith("file:")):
            return cv2.VideoCapture(device, WEBCAM_DRIVER)
        limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, TIMEOUT_MS]
        return cv2.VideoCapture(device, cv2.CAP_FFMPEG, [*limits, cv2.CAP_PROP_N_THREADS, 1])
    finally:
        cv2.utils.logging.setLogLevel(level)


def why_unopened(device: int | str, usual_advice: str) -> str:
    """Return what to say of a camera that does not open."""
    fault = certificate_fault(str(device), TIMEOUT_MS / 1000)
    if not fault:
        return f"does not open; {usual_advice}"
    advice = "have this computer trust it, or use the camera's http:// or rtsp:// address"
    if sys.platform == "win32":  # FFmpeg may accept any certificate there
        advice = f"{usual_advice}; if they are right, {advice}"
    return f"does not open, and its certificate is not trusted ({fault}); {advice}"


class Video:
    """Yields each `Frame`, or None when a live source has had none for a moment. `trouble` then may say why.

    `set_up` is called on a webcam as it opens. A `patient` video waits for a live source that is not there at first.
    """

    def __init__(
        self,
        source: VideoSource,
        region: Region | None = None,
        mirror: bool = False,
        set_up: Callable[[cv2.VideoCapture], None] = lambda _: None,
        patient: bool = False,
    ) -> None:
        self._region, self._mirror, self._set_up, self._patient = _checked(region), mirror, set_up, patient
        self._source = _named(source) if isinstance(source, int | str | os.PathLike) else source
        if not isinstance(source, int | os.PathLike | Iterable) or isinstance(source, bytes):
            raise UsageError(f"expected a camera's number, a file, an address or frames, not {type(source).__name__}")
        self.trouble: str | None = None

    @property
    def is_live(self) -> bool:
        return isinstance(self._source, int | str)

    def __iter__(self) -> Generator[Frame | None, None, None]:
        source = self._source
        timed: Iterator[tuple[float, Picture] | tuple[float, Picture, int] | None]
        if isinstance(source, int | str):
            timed = self._live(source)
        else:
            timed = _from_file(source) if isinstance(source, Path) else _from_arrays(source)
        for each in timed:
            yield self._framed(*each) if each else None

    def frames(self, tell: Callable[[str], None]) -> Iterator[Frame]:
        """Yield the frames alone, and `tell` of each break."""
        told = None
        for frame in self:
            if bool(self.trouble) != bool(told):
                told = self.trouble
                tell(f"Trying again: {told}." if told else "The picture is back.")
            if frame:
                yield frame

    def _framed(self, time_s: float, pixels: Picture, connection: int = 0) -> Frame:
        height, width = pixels.shape[:2]
        whole = Frame(pixels, time_s, (0, 0, width, height), connection=connection)
        return cut_frame(whole, self._region, self._mirror)

    def _live(self, device: int | str) -> Iterator[tuple[float, Picture, int] | None]:
        with closing(_Receiver(device, self._set_up)) as receiver:
            while True:
                newest, self.trouble = receiver.take()
                if self.trouble and not (receiver.has_delivered or self._patient):
                    raise ImageError(self.trouble)
                yield newest


class _Receiver:
    """Reads a live source on a thread, as fast as it delivers, so that no frame waits in a buffer."""

    def __init__(self, device: int | str, set_up: Callable[[cv2.VideoCapture], None]) -> None:
        self._device, self._set_up = device, set_up
        self._start = time.perf_counter()  # on Windows, `monotonic` can give two frames the same time
        self._name = f"the camera {public_name(device)}"
        self._newest: tuple[float, Picture, int] | None = None
        self._arrived, self._closed = threading.Condition(), threading.Event()
        self._trouble: str | None = None
        self.has_delivered = False
        self._thread = threading.Thread(target=self._receive, daemon=True)
        self._thread.start()

    def take(self) -> tuple[tuple[float, Picture, int] | None, str | None]:
        """Return the newest frame with its time and connection, and any trouble."""
        with self._arrived:
            self._arrived.wait_for(lambda: self._newest is not None, POLL_S)
            newest, self._newest = self._newest, None
            return newest, self._trouble

    def close(self) -> None:
        self._closed.set()
        self._thread.join(TIMEOUT_MS / 1000 + 1)  # Python aborts if it exits while FFmpeg runs on a thread

    def _receive(self) -> None:
        for connection in count():
            capture = open_video(self._device)
            if capture.isOpened():
                if "://" not in str(self._device):
                    self._set_up(capture)
                self._deliver(capture, connection)
                self._trouble = f"{self._name} gives no picture; check its cable or network"
            else:
                self._trouble = f"{self._name} {why_unopened(self._device, 'check its address, password and cable')}"
            capture.release()
            if self._closed.wait(RETRY_S):
                return

    def _deliver(self, capture: cv2.VideoCapture, connection: int) -> None:
        last, changed_s = None, 0.0
        while not self._closed.is_set() and (read := capture.read())[0]:
            time_s, pixels = time.perf_counter() - self._start, read[1]
            if last is None or not np.array_equal(pixels, last):
                last, changed_s = pixels, time_s
            is_frozen = time_s - changed_s > FROZEN_S
            with self._arrived:
                self._newest = time_s, pixels, connection
                self._trouble = f"{self._name} repeats one picture; check it, or restart it" if is_frozen else None
                self.has_delivered = True
                self._arrived.notify()


def _checked(region: Region | None) -> Region | None:
    if region is None:
        return None
    whole = isinstance(region, tuple | list) and len(region) == 4 and all(isinstance(n, Integral) for n in region)
    if not whole or min(region) < 0 or min(region[2:]) < 32:
        raise UsageError(f"a region is x, y, width and height in pixels, with sides of 32 or more, not {region!r}")
    return region


def _named(source: int | str | os.PathLike[str]) -> int | str | Path:
    """Return a live source's number or name, or the path of a file."""
    name = str(source) if isinstance(source, int) else os.fspath(source)
    if "://" in name:
        if name.partition("://")[0].lower() not in SCHEMES:
            raise UsageError(f"{public_name(name)}: {NO_STREAM}")
        return name
    if name.isdecimal() and len(name) < 4 and (isinstance(source, int) or not Path(name).is_file()):
        return int(name)
    if Path(name).is_char_device() or name.startswith(WEBCAMS):
        return name
    if not Path(name).is_file():
        raise ImageError(f"{public_name(name)}: no such video file")
    return Path(name)


def _from_file(path: Path) -> Iterator[tuple[float, Picture]]:
    capture, time_s = open_video(f"file:{path.resolve()}"), -1.0
    try:
        fps = rate if 0 < (rate := capture.get(cv2.CAP_PROP_FPS)) <= 1000 else USUAL_FPS
        while (read := capture.read())[0]:
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            time_s = stamp if stamp > time_s else time_s + 1 / fps
            yield time_s, read[1]
        if time_s < 0:
            raise ImageError(f"{path}: not a video that can be read, or damaged")
        if time_s < 0.9 * (length_s := capture.get(cv2.CAP_PROP_FRAME_COUNT) / fps) - 2:
            raise ImageError(f"{path}: damaged or cut short after {time_s:.0f} of its {length_s:.0f} seconds")
    finally:
        capture.release()


def _from_arrays(frames: Iterable[Array | tuple[float, Array]]) -> Iterator[tuple[float, Picture]]:
    for index, frame in enumerate(frames):
        time_s, pixels = frame if isinstance(frame, tuple) else (index / USUAL_FPS, frame)
        yield time_s, load_photo(pixels, 2**15).pixels
