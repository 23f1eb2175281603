"""Recognizers by name."""

from pathlib import Path

from numbra.errors import ModelError, UsageError
from numbra.model.cnn import OnnxRecognizer
from numbra.model.matchers.floodfill import FloodFillRecognizer
from numbra.model.matchers.histogram import HistogramRecognizer
from numbra.model.recognizer import Recognizer
from numbra.model.weights import SHIPPED_MODEL, SHIPPED_TABLES


def load_recognizer(name: str, threads: int = 1) -> Recognizer:
    """Return a built-in recognizer, or the one in a file: an ONNX model, or histogram tables (.npz)."""
    if threads < 1:
        raise UsageError(f"threads must be 1 or more, not {threads}")
    if name == "floodfill":
        return FloodFillRecognizer()
    path = {"cnn": SHIPPED_MODEL, "histogram": SHIPPED_TABLES}.get(name, Path(name))
    if not path.suffix and not path.exists():
        raise ModelError(f"no recognizer is called {name!r}; use cnn, histogram, floodfill, or an .onnx or .npz file")
    return HistogramRecognizer(path) if path.suffix.lower() == ".npz" else OnnxRecognizer(path, threads)
