"""Static quantisation to eight bits."""

import logging
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from numbra.errors import ModelError
from numbra.export.onnx_file import describe
from numbra.frontend.arrays import Array, Crops
from numbra.model.cnn import OnnxRecognizer

MAX_ACCURACY_DROP = 0.005
RANGE_CROPS = 1024


class _Batches(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, crops: Crops) -> None:
        self._batches = ({"crops": crops[at : at + 64]} for at in range(0, len(crops), 64))

    def get_next(self) -> dict[str, Crops] | None:
        return next(self._batches, None)


def quantise(path: Path, crops: Crops, labels: Array, max_drop: float = MAX_ACCURACY_DROP) -> float:
    """Replace a model by its int8 form, and return the accuracy that this costs; fail if that is too much."""
    before, small = OnnxRecognizer(path), path.with_suffix(".int8.onnx")
    layers = [node.name for node in onnx.load(path).graph.node if node.op_type in ("Conv", "Gemm", "Relu")]
    logging.disable(logging.WARNING)  # advice to preprocess, which the export has done
    try:
        # Without reduce_range, x86 and ARM give different logits.
        batches = _Batches(crops[:RANGE_CROPS])
        quantize_static(
            path,
            small,
            batches,
            per_channel=True,
            reduce_range=True,
            activation_type=QuantType.QUInt8,
            nodes_to_quantize=layers[2:],  # on one channel, the first convolution is slower in integers
        )
    finally:
        logging.disable(logging.NOTSET)
    describe(small, before.description)
    right_before, right_after = (
        np.mean(model.logits(crops).argmax(1) == labels) for model in (before, OnnxRecognizer(small))
    )
    if (drop := float(right_before - right_after)) > max_drop:
        raise ModelError(f"int8 costs {drop:.2%} of accuracy, over the limit of {max_drop:.2%}; export without --int8")
    small.replace(path)
    return drop
