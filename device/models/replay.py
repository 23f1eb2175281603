"""Read a journal's own pictures with a candidate, and compare it with the calls as they finally stood."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from numbra.ball.pipeline import BallTrace
from numbra.device.config import ReadingSettings
from numbra.device.game.inspector import conclude, repeats_a_look
from numbra.device.journal.past import Call, PastBall
from numbra.device.models.kept import for_numbers
from numbra.errors import ImageError
from numbra.model.cnn import OnnxRecognizer
from numbra.reader import Reader

FINGERPRINT_DIGITS = 16  # of the SHA-256 by which a model records a picture


@dataclass(frozen=True)
class Replayed:
    """`number` is the candidate's call, or None for a hold. A ball `is_learned` if its picture trained the model."""

    ball: PastBall
    number: int | None
    is_learned: bool

    @property
    def call(self) -> Call:
        if self.number is None:
            return Call.HELD
        return Call.RIGHT if self.number == self.ball.number else Call.WRONG

    @property
    def is_saved(self) -> bool:
        """Whether the candidate reads a ball that the old model held or called wrong."""
        return self.call is Call.RIGHT and self.ball.old_call is not Call.RIGHT


@dataclass
class Score:
    calls: Counter[Call] = field(default_factory=Counter)
    old_calls: Counter[Call] = field(default_factory=Counter)
    saved: int = 0

    def add(self, replayed: Replayed) -> None:
        self.calls[replayed.call] += 1
        self.old_calls[replayed.ball.old_call] += 1
        self.saved += replayed.is_saved

    def to_dict(self) -> dict[str, int]:
        counts = {call.value: self.calls[call] for call in Call}
        old_counts = {f"old_{call}": self.old_calls[call] for call in (Call.HELD, Call.WRONG)}
        return {"balls": self.calls.total(), **counts, "saved": self.saved, **old_counts}


@dataclass
class Scores:
    """Of all balls, by who gave their labels, and of those on whose pictures the candidate was not trained."""

    overall: Score = field(default_factory=Score)
    person: Score = field(default_factory=Score)
    old_model: Score = field(default_factory=Score)
    unlearned: Score = field(default_factory=Score)

    def add(self, replayed: Replayed) -> None:
        self.overall.add(replayed)
        (self.person if replayed.ball.by_person else self.old_model).add(replayed)
        if not replayed.is_learned:
            self.unlearned.add(replayed)


def replay(balls: Iterable[PastBall], candidate: Reader, settings: ReadingSettings) -> Iterator[Replayed]:
    """Yield what a candidate makes of each ball. One whose pictures have gone is passed over.

    Example:
        >>> with open_journal("station.db") as journal:
        ...     for each in replay(past_balls(journal), Reader("new.onnx"), ReadingSettings()):
        ...         print(each.ball.number, each.call)
    """
    learned = _learned_pictures(candidate)
    for ball in balls:
        reader = for_numbers(candidate, ball.numbers or candidate.numbers)
        traces: list[BallTrace] = []
        is_learned = False
        for files in ball.looks:
            with suppress(ImageError, FileNotFoundError):  # a running station may trim them at any time
                trace = reader.trace_ball(*files)
                if len(files) == 1 or not repeats_a_look(trace, traces):
                    traces.append(trace)
                is_learned |= hashlib.sha256(files[0].read_bytes()).hexdigest()[:FINGERPRINT_DIGITS] in learned
        if traces:
            yield Replayed(ball, _number(ball, traces, settings), is_learned)


def _learned_pictures(reader: Reader) -> set[str]:
    model = reader.recognizer
    return set(model.description.recipe.get("real_pictures", ())) if isinstance(model, OnnxRecognizer) else set()


def _number(ball: PastBall, traces: list[BallTrace], settings: ReadingSettings) -> int | None:
    """Decide as a carousel does. Where a station would have looked again, the looks that are sure stand for that."""
    readings = [trace.reading for trace in traces]
    threshold = traces[0].method.rules.threshold
    if len(ball.looks[0]) == 2:
        for count in range(1, len(readings) + 1):
            if finding := conclude(readings[:count], settings.agreeing_looks, threshold):
                return finding.number
    sure = {reading.number for reading in readings if reading.accepted}
    return sure.pop() if len(sure) == 1 and not ball.ran_out else None
