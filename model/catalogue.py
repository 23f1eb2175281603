"""Recognizers by name."""

from pathlib import Path

from numbra.errors import ModelError, UsageError
from numbra.model.cnn import SHIPPED_MODEL, OnnxRecognizer
from numbra.model.recognizer import Recognizer


def load_recognizer(name: str, threads: int = 1) -> Recognizer:
    """Return a built-in recognizer, or the one in an ONNX file."""
    if threads < 1:
        raise UsageError(f"threads must be 1 or more, not {threads}")
    if name == "cnn":
        return OnnxRecognizer(SHIPPED_MODEL, threads)
    if not Path(name).suffix and not Path(name).exists():
        raise ModelError(f"no recognizer is called {name!r}; use cnn, or the path of an .onnx file")
    return OnnxRecognizer(Path(name), threads)
