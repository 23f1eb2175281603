"""Measure recognizers: calibration, scores on labelled folders, and comparisons."""

from typing import TYPE_CHECKING

from numbra.lazy import lazy_names

__all__ = ["compare", "evaluate"]

if TYPE_CHECKING:
    from numbra.evaluation.folders import compare, evaluate
else:  # these need the `report` extra, and training and export use the rest of the package without it
    __getattr__ = lazy_names(__name__, dict.fromkeys(__all__, "folders"))
