"""The doctor's method, and the checks that every kind of station needs."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from numbra.ball.pipeline import BallTrace
from numbra.device.config import Config
from numbra.device.journal.journal import Journal
from numbra.device.link.choice import open_link
from numbra.device.models.in_use import first_reader
from numbra.device.models.kept import describe
from numbra.errors import HardwareError, NumbraError, RefusedError
from numbra.frontend.ball.digits import FLAT_PX, flat_ink

MIDDLE = slice(FLAT_PX // 6, -FLAT_PX // 6)  # of a flattened print, clear of its ring
MIN_SHARPNESS = 0.24  # the steepest edges of the ink, in full contrasts per pixel of a flattened print

Plan = list[tuple[str, Callable[[], str], tuple[str, ...]]]  # each check's name, itself, and those that it needs


@dataclass(frozen=True)
class Check:
    check: str
    passed: bool
    detail: str


class Examiner:
    def __init__(self, config: Config, journal: Journal) -> None:
        self._config, self._journal = config, journal

    def _run(self, plan: Plan, after_failure: Callable[[], None] = lambda: None) -> Iterator[Check]:
        """Check the model and the link, and then all in the plan whose needs have passed."""
        passed: set[str] = set()
        for name, check, needs in [("model", self._model, ()), ("link", self._link, ()), *plan]:
            if lacking := [need for need in needs if need not in passed]:
                yield Check(name, False, f"not checked; fix the {lacking[0]} first")
                continue
            try:
                yield Check(name, True, check())
                passed.add(name)
            except NumbraError as error:
                after_failure()
                yield Check(name, False, str(error))

    def _model(self) -> str:
        self._reader = first_reader(self._journal, self._config.reading)
        return describe(self._reader)

    def _link(self) -> str:
        if not (settings := self._config.link):
            return "none is configured"

        def refuse(_command: str, _game: int | None) -> None:
            raise RefusedError("the station is being checked")

        link, until = open_link(settings, self._journal, refuse), time.monotonic() + 3 * settings.resend_s
        while not link.is_up and time.monotonic() < until:
            link.pump()
            time.sleep(0.02)
        link.close()
        if not link.is_up:
            raise HardwareError(link.trouble)
        return f"the server answers on {link.name}"


def sharpness_of(trace: BallTrace) -> float | None:
    """Return None if no print shows."""
    view = trace.view
    prints = [seen.judged for seen in view.prints if seen.judged.is_print] if view else []
    if not view or not prints:
        return None
    ink = cv2.GaussianBlur(flat_ink(view.sphere, prints[0].pose, prints[0].light), (3, 3), 0)[MIDDLE, MIDDLE]
    return float(np.percentile(np.hypot(*np.gradient(ink)), 98)) / max(float(np.percentile(ink, 96)), 1e-3)


def check_focus(trace: BallTrace) -> str:
    if (sharpness := sharpness_of(trace)) is None:
        raise HardwareError("no print shows on the ball; turn the lens until its digits are sharp")
    if sharpness < MIN_SHARPNESS:
        raise HardwareError(f"the print is blurred (sharpness {sharpness:.2f}, under {MIN_SHARPNESS}); turn the lens")
    return f"sharpness {sharpness:.2f}"
