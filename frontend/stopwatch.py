"""Time the stages of one reading, for `--explain`."""

from collections import defaultdict
from time import perf_counter


class Stopwatch:
    def __init__(self) -> None:
        self.milliseconds: dict[str, float] = defaultdict(float)
        self._last = perf_counter()

    def lap(self, stage: str) -> None:
        """Charge the time since the last lap to a stage."""
        now = perf_counter()
        self.milliseconds[stage] += (now - self._last) * 1e3
        self._last = now
