"""Pair a recognizer with a cell network and the weights of a page's confidence."""

from collections.abc import Mapping
from dataclasses import dataclass

from numbra.model.cnn import OnnxRecognizer, shipped_model
from numbra.model.print_judge import Judge
from numbra.model.recognizer import Recognizer


@dataclass(frozen=True)
class PageMethod:
    """How puzzles are read. With `veto`, the cell network's opinion on the givens' digits counts."""

    recognizer: Recognizer
    judge: Judge
    veto: bool
    page_weights: Mapping[str, float]


def page_method_for(recognizer: Recognizer) -> PageMethod:
    """Return the recognizer with its own cell network, or else with the shipped one."""
    is_cnn = isinstance(recognizer, OnnxRecognizer)
    model = recognizer if isinstance(recognizer, OnnxRecognizer) and recognizer.cell_judge else shipped_model()
    assert model.cell_judge
    return PageMethod(recognizer, model.cell_judge, is_cnn, (model if is_cnn else recognizer).calibration.page_weights)
