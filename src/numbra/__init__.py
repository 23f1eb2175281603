"""Read printed digits on bingo balls and in Sudoku photos. A reading is right, or it is refused with the reason."""

import os
from typing import TYPE_CHECKING

from numbra.errors import FontError, ImageError, LabelError, ModelError, NumbraError, UsageError
from numbra.lazy import lazy_names
from numbra.progress import Progress
from numbra.results import BallReading, Code, SetCheck, SudokuReading

# ONNX Runtime reads this as it is imported. Otherwise it stores a device id and queues reports for its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # FFmpeg's own messages can quote a camera's password

__all__ = [
    "BallReading",
    "Calibration",
    "Code",
    "FontError",
    "ImageError",
    "LabelError",
    "ModelError",
    "NumbraError",
    "Progress",
    "Reader",
    "Recognizer",
    "Scores",
    "SetCheck",
    "SudokuReading",
    "UsageError",
    "check_set",
]

if TYPE_CHECKING:
    from numbra import datasets as datasets
    from numbra import drawing as drawing
    from numbra import evaluation as evaluation
    from numbra import export as export
    from numbra import service as service
    from numbra import train as train
    from numbra.ball.sets import check_set
    from numbra.model.recognizer import Calibration, Recognizer, Scores
    from numbra.reader import Reader
else:  # on first use, as they bring in OpenCV and ONNX Runtime, or an extra
    __getattr__ = lazy_names(
        __name__,
        {"Reader": "reader", "check_set": "ball.sets"}
        | dict.fromkeys(("Calibration", "Recognizer", "Scores"), "model.recognizer"),
        ("datasets", "drawing", "evaluation", "export", "service", "train"),
    )
