"""The print network and the cell network under ONNX Runtime."""

import zlib
from collections.abc import Mapping
from typing import Protocol

import numpy as np
import onnxruntime

from numbra.frontend.arrays import Array
from numbra.frontend.ball.digits import VIEW_COLUMNS, VIEW_ROWS
from numbra.frontend.ball.glyphs import FAN
from numbra.frontend.ball.outline import RING
from numbra.frontend.sudoku.content import FEATURES
from numbra.frontend.sudoku.patches import PATCH_PX

PRINT_INPUTS: dict[str, Array] = {  # a batch of one blank input for each part
    name: np.zeros((1, *shape), np.uint8)
    for name, shape in {"rings": (*RING.shape, 3), "fans": FAN.shape, "views": (VIEW_ROWS, VIEW_COLUMNS)}.items()
}
CELL_INPUTS: dict[str, Array] = {
    "cells": np.zeros((1, PATCH_PX, PATCH_PX), np.uint8),
    "pages": np.zeros((1, 81, len(FEATURES) + 81), np.float32),
}
BATCH = 64  # larger batches fall out of the cache, and ONNX Runtime keeps their memory


def open_session(graph: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Judge(Protocol):
    """Either network, in torch or under ONNX Runtime."""

    def run(self, part: str, inputs: Array) -> Array: ...


class PrintJudge:
    """Runs the parts of either network, each of which is named after what it takes."""

    def __init__(self, graphs: Mapping[str, bytes], threads: int = 1) -> None:
        self._sessions = {part: open_session(zlib.decompress(graph), threads) for part, graph in graphs.items()}

    def run(self, part: str, inputs: Array) -> Array:
        """Return the outputs for a batch, which must not be empty."""
        batches = (inputs[at : at + BATCH] for at in range(0, len(inputs), BATCH))
        return np.concatenate([self._sessions[part].run(None, {part: batch})[0] for batch in batches])
