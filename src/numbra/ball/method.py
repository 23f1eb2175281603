"""Pair a recognizer with the networks for balls and the rules of the decision."""

from dataclasses import dataclass

from numbra.ball.decision import Rules
from numbra.ball.features import UNFITTED
from numbra.errors import UsageError
from numbra.model.cnn import OnnxRecognizer, model_with, shipped_model
from numbra.model.networks import Networks
from numbra.model.recognizer import Recognizer
from numbra.numbers import ALL_NUMBERS


@dataclass(frozen=True)
class Method:
    """How balls are read. With `veto` the judge's opinion on the digits counts; with `nearest` only one print does.

    An `exhaustive` search goes on to every print, even when the first two have settled the number.
    """

    recognizer: Recognizer
    networks: Networks
    veto: bool
    rules: Rules
    nearest: bool = False
    exhaustive: bool = False


def shipped_method() -> Method:
    return method_for(shipped_model(), ALL_NUMBERS)


def method_for(
    recognizer: Recognizer, numbers: frozenset[int], threshold: float | None = None, nearest: bool = False
) -> Method:
    """Return the recognizer with its own networks for balls, or else with the shipped ones.

    The judge has a say on the digits only beside a CNN, so that any other recognizer's results are its own.
    """
    if threshold is not None and not (isinstance(threshold, int | float) and 0 <= threshold <= 1):
        raise UsageError(f"threshold must be a number from 0 to 1, such as 0.999, not {threshold!r}")
    is_cnn = isinstance(recognizer, OnnxRecognizer)
    model = model_with("judge", recognizer)
    calibration = (model if is_cnn else recognizer).calibration  # that of format 1 was fitted to another decision
    weights = calibration.ball_weights or UNFITTED
    if is_cnn and weights.keys() != UNFITTED.keys():  # an earlier release fitted other features
        weights = shipped_model().calibration.ball_weights
    rules = Rules(numbers, weights, calibration.ball_threshold if threshold is None else threshold)
    return Method(recognizer, model.networks, is_cnn, rules, nearest)
