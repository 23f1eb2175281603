"""Read printed digits on bingo balls and in Sudoku photos. A reading is right, or it is refused with the reason."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from numbra.errors import FontError, ImageError, LabelError, ModelError, NumbraError, UsageError
from numbra.results import BallReading, Code, SudokuReading

if TYPE_CHECKING:
    from numbra.reader import Reader

# ONNX Runtime reads this as it is imported. Otherwise it stores a device id and queues reports for its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "BallReading",
    "Code",
    "FontError",
    "ImageError",
    "LabelError",
    "ModelError",
    "NumbraError",
    "Reader",
    "SudokuReading",
    "UsageError",
]


def __getattr__(name: str) -> object:
    if name == "Reader":  # on first use, as it brings in OpenCV and ONNX Runtime
        return import_module("numbra.reader").Reader
    raise AttributeError(f"module 'numbra' has no attribute {name!r}")
