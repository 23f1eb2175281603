"""Finish an ONNX file, and prove that ONNX Runtime computes the same."""

import math
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch.nn.functional import cross_entropy

from numbra.errors import ModelError
from numbra.frontend.arrays import Array, Crops
from numbra.model.cnn import OnnxRecognizer
from numbra.model.description import METADATA_KEY, Description

MAX_LOGIT_DIFFERENCE = 1e-3  # rounding gives about 1e-5
LEAST_PACKED = 2000  # weights in a tensor; smaller ones stay in floats


def store_in_bytes(graph: onnx.GraphProto, least: int) -> None:
    """Keep each tensor of at least so many weights as whole numbers, with a scale for each output.

    ONNX Runtime multiplies them out once, when it loads, so the network still computes in floats.
    """
    weights = {node.input[1] for node in graph.node if node.op_type in ("Conv", "Gemm", "MatMul")}
    weights |= {node.input[0] for node in graph.node if node.op_type == "Transpose"}
    for tensor in [each for each in graph.initializer if each.name in weights and math.prod(each.dims) >= least]:
        name, values = tensor.name, numpy_helper.to_array(tensor)
        scale = np.maximum(np.abs(values).max(tuple(range(1, values.ndim)), keepdims=True), 1e-12) / 127
        graph.initializer.remove(tensor)
        graph.initializer.append(numpy_helper.from_array(np.rint(values / scale).astype(np.int8), f"{name}.steps"))
        graph.initializer.append(numpy_helper.from_array(scale, f"{name}.scale"))
        graph.node.insert(0, helper.make_node("Mul", [f"{name}.floats", f"{name}.scale"], [name]))
        graph.node.insert(0, helper.make_node("Cast", [f"{name}.steps"], [f"{name}.floats"], to=onnx.TensorProto.FLOAT))
    del graph.value_info[:]


def shrink_file(path: Path) -> None:
    """Store a model's large weights in bytes, which holds the file under a megabyte."""
    model = onnx.load_from_string(path.read_bytes())
    store_in_bytes(model.graph, LEAST_PACKED)
    path.write_bytes(model.SerializeToString())


def describe(path: Path, description: Description) -> None:
    """Replace the description in an ONNX file."""
    model = onnx.load_from_string(path.read_bytes())
    onnx.helper.set_model_props(model, {METADATA_KEY: description.model_dump_json()})
    path.write_bytes(model.SerializeToString())


def check_parity(path: Path, crops: Crops, expected: Array) -> float:
    """Return the largest difference between the logits of torch and ONNX Runtime; fail if it is more than rounding."""
    difference = float(np.abs(OnnxRecognizer(path).logits(crops) - expected).max())
    if not difference <= MAX_LOGIT_DIFFERENCE:
        raise ModelError(f"ONNX Runtime disagrees with torch by {difference:.3g}, over {MAX_LOGIT_DIFFERENCE}")
    return difference


def fit_temperature(logits: Array, labels: Array) -> float:
    """Return the divisor of the logits that makes their probabilities fit the labels best."""
    outputs, truth = torch.from_numpy(logits), torch.from_numpy(labels)
    return float(min(np.geomspace(0.5, 3, 60), key=lambda divisor: float(cross_entropy(outputs / divisor, truth))))
