"""Pair a recognizer with the networks for Sudoku and the weights of a page's confidence."""

from collections.abc import Mapping
from dataclasses import dataclass

from numbra.model.cnn import OnnxRecognizer, model_with
from numbra.model.networks import Networks
from numbra.model.recognizer import Recognizer


@dataclass(frozen=True)
class PageMethod:
    """How puzzles are read. With `veto`, the cell network's opinion on the givens' digits counts."""

    recognizer: Recognizer
    networks: Networks
    veto: bool
    page_weights: Mapping[str, float]


def page_method_for(recognizer: Recognizer) -> PageMethod:
    """Return the recognizer with its own networks for Sudoku, or else with the shipped ones."""
    is_cnn = isinstance(recognizer, OnnxRecognizer)
    model = model_with("cells", recognizer)
    return PageMethod(recognizer, model.networks, is_cnn, (model if is_cnn else recognizer).calibration.page_weights)
