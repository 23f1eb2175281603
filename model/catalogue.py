"""Recognizers by name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from numbra.errors import ModelError, UsageError
from numbra.model.cnn import OnnxRecognizer
from numbra.model.matchers.floodfill import FloodFillRecognizer
from numbra.model.matchers.histogram import HistogramRecognizer
from numbra.model.recognizer import Recognizer
from numbra.model.sessions import CPU, checked_providers
from numbra.model.weights import SHIPPED_MODEL, SHIPPED_TABLES

BUILT_IN = ("cnn", "histogram", "floodfill")
NEAREST = ":nearest"


@dataclass(frozen=True)
class Named:
    """A recognizer as it is typed: a built-in `name` or a file's, which `:nearest` and `@THRESHOLD` may follow."""

    name: str
    nearest: bool = False
    threshold: float | None = None

    @classmethod
    def parse(cls, typed: str) -> "Named":
        name, has_threshold, threshold = typed.removesuffix(NEAREST).rpartition("@")
        if not has_threshold or re.search(r"[/\\]|\.[a-zA-Z]+$", threshold):  # the @ is part of a file's name
            return cls(typed.removesuffix(NEAREST), typed.endswith(NEAREST))
        if not re.fullmatch(r"[0-9]*\.?[0-9]+", threshold) or float(threshold) > 1:
            raise UsageError(f"{typed}: the threshold after @ must be a number from 0 to 1, as in {name}@0.99")
        nearest = typed.endswith(NEAREST) or name.endswith(NEAREST)
        return cls(name.removesuffix(NEAREST), nearest, float(threshold))

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN

    def __str__(self) -> str:
        name = self.name + NEAREST if self.nearest else self.name
        return name if self.threshold is None else f"{name}@{self.threshold:.15f}".rstrip("0").rstrip(".")


def load_recognizer(name: str, threads: int = 1, providers: str | Sequence[str] = CPU) -> Recognizer:
    """Return a built-in recognizer, or the one in a file: an ONNX model, or histogram tables (.npz)."""
    if threads < 1:
        raise UsageError(f"threads must be 1 or more, not {threads}")
    providers = checked_providers(providers)
    if name == "floodfill":
        return FloodFillRecognizer()
    path = {"cnn": SHIPPED_MODEL, "histogram": SHIPPED_TABLES}.get(name, Path(name))
    if not path.suffix and not path.exists():
        raise ModelError(f"no recognizer is called {name!r}; use cnn, histogram, floodfill, or an .onnx or .npz file")
    if path.suffix.lower() == ".npz":
        return HistogramRecognizer(path)
    return OnnxRecognizer(path, threads, providers=providers)
