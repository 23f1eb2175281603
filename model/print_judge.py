"""The print network under ONNX Runtime."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
import onnxruntime

from numbra.frontend.arrays import Array
from numbra.frontend.ball.digits import VIEW_PX
from numbra.frontend.ball.glyphs import FAN
from numbra.frontend.ball.outline import RING

INPUT_SHAPES = {"rings": (*RING.shape, 3), "fans": FAN.shape, "views": (VIEW_PX, VIEW_PX)}
BATCH = 64  # larger batches fall out of the cache, and ONNX Runtime keeps their memory


def open_session(graph: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Judge(Protocol):
    """The print network, in torch or under ONNX Runtime."""

    def run(self, part: str, inputs: Array) -> Array: ...


class PrintJudge:
    """Runs the parts of `PrintNetwork`, each of which is named after what it takes."""

    def __init__(self, graphs: Mapping[str, bytes], threads: int = 1) -> None:
        self.graphs = dict(graphs)
        self._sessions = {part: open_session(graphs[part], threads) for part in INPUT_SHAPES}

    def run(self, part: str, inputs: Array) -> Array:
        """Return the outputs for a batch, which must not be empty."""
        batches = (inputs[at : at + BATCH] for at in range(0, len(inputs), BATCH))
        return np.concatenate([self._sessions[part].run(None, {part: batch})[0] for batch in batches])
