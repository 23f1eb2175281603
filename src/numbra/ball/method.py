"""Pair a recognizer with a print network and the rules of the decision."""

from dataclasses import dataclass

from numbra.ball.decision import UNFITTED, Rules
from numbra.errors import UsageError
from numbra.model.cnn import OnnxRecognizer, shipped_model
from numbra.model.print_judge import PrintJudge
from numbra.model.recognizer import Recognizer
from numbra.numbers import ALL_NUMBERS


@dataclass(frozen=True)
class Method:
    """How balls are read. With `veto` the judge's opinion on the digits counts; with `nearest` only one print does.

    An `exhaustive` search goes on to every print, even when the first two have settled the number.
    """

    recognizer: Recognizer
    judge: PrintJudge
    veto: bool
    rules: Rules
    nearest: bool = False
    exhaustive: bool = False


def shipped_method() -> Method:
    return method_for(shipped_model(), ALL_NUMBERS)


def method_for(
    recognizer: Recognizer, numbers: frozenset[int], threshold: float | None = None, nearest: bool = False
) -> Method:
    """Return the recognizer with its own print network, or else with the shipped one.

    The judge has a say on the digits only beside a CNN, so that any other recognizer's results are its own.
    """
    if threshold is not None and not (isinstance(threshold, int | float) and 0 <= threshold <= 1):
        raise UsageError(f"threshold must be a number from 0 to 1, such as 0.999, not {threshold!r}")
    is_cnn, calibration = isinstance(recognizer, OnnxRecognizer), recognizer.calibration
    judge = recognizer.judge if isinstance(recognizer, OnnxRecognizer) else None
    if is_cnn and not judge:  # what a model of format 1 says of balls was fitted to another decision
        calibration = shipped_model().calibration
    judge = judge or shipped_model().judge
    assert judge
    rules = Rules(
        numbers, calibration.ball_weights or UNFITTED, calibration.ball_threshold if threshold is None else threshold
    )
    return Method(recognizer, judge, is_cnn, rules, nearest)
