"""Fix a webcam's focus and exposure. OpenCV passes values on as they are, and each system reads them in its own way."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2

EXPOSURE_TOLERANCE = 0.1  # a driver rounds to the steps that its sensor has
UNITS_PER_S = 10_000  # `camera.exposure` counts tenths of a millisecond, as V4L2 does


@dataclass(frozen=True)
class Controls:
    """What one driver's values mean. Drivers accept values that they ignore, so each is read back."""

    manual_exposure: int
    reports_exposure_mode: bool
    autofocus_on: tuple[int, ...]
    to_exposure: Callable[[float], float]

    def fix_focus(self, capture: cv2.VideoCapture, focus: float | None) -> str | None:
        """Turn the autofocus off, move the lens if there is a `focus`, and return what went wrong."""
        capture.set(cv2.CAP_PROP_AUTOFOCUS, 0)
        is_focused = focus is None or capture.set(cv2.CAP_PROP_FOCUS, focus)
        if capture.get(cv2.CAP_PROP_AUTOFOCUS) in self.autofocus_on:
            return "keeps its autofocus on, which hunts when the lamps change; use one whose focus can be fixed"
        if not is_focused:
            return f"does not take the focus {focus:g}; change camera.focus, or leave it out"
        return None

    def fix_exposure(self, capture: cv2.VideoCapture, exposure: float) -> str | None:
        """Set a manual exposure, and return what went wrong."""
        wanted = self.to_exposure(exposure)
        is_manual = capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, self.manual_exposure)
        capture.set(cv2.CAP_PROP_EXPOSURE, wanted)
        if self.reports_exposure_mode:
            is_manual = capture.get(cv2.CAP_PROP_AUTO_EXPOSURE) == self.manual_exposure
        if not is_manual:
            return "keeps its automatic exposure on; use a camera with manual exposure"
        found = capture.get(cv2.CAP_PROP_EXPOSURE)
        if not math.isclose(found, wanted, rel_tol=EXPOSURE_TOLERANCE, abs_tol=0.5):
            return f"was set to exposure {wanted:g}, but reports {found:g}; change camera.exposure"
        return None


def _log2_seconds(exposure: float) -> float:
    """Return DirectShow's nearest step. A value that is not positive is one of its steps already."""
    return round(math.log2(exposure / UNITS_PER_S) if exposure > 0 else exposure)


V4L2 = Controls(manual_exposure=1, reports_exposure_mode=True, autofocus_on=(1,), to_exposure=float)
# It reports the focus as flags: 1 for automatic, and 2 for manual.
DIRECTSHOW = Controls(manual_exposure=0, reports_exposure_mode=False, autofocus_on=(1, 3), to_exposure=_log2_seconds)


def controls_of(capture: cv2.VideoCapture) -> Controls | None:
    """Return None on macOS, where OpenCV can set neither focus nor exposure."""
    driver = capture.get(cv2.CAP_PROP_BACKEND)
    if driver == cv2.CAP_AVFOUNDATION:
        return None
    return DIRECTSHOW if driver == cv2.CAP_DSHOW else V4L2
