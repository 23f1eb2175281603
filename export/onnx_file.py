"""Write the network as ONNX, and prove that ONNX Runtime computes the same."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from numbra.errors import ModelError
from numbra.frontend.arrays import Array, Crops
from numbra.frontend.crop import CROP_HEIGHT, CROP_WIDTH
from numbra.model.cnn import OnnxRecognizer
from numbra.model.description import METADATA_KEY, Description
from numbra.model.network import DigitNet

MAX_LOGIT_DIFFERENCE = 1e-3  # rounding gives about 1e-5


def to_onnx(network: nn.Module, example: Tensor, takes: str, gives: str, fold: bool = True) -> onnx.ModelProto:
    """Return a network's graph, for batches of any size. Unless they are to `fold`, its weights keep their names."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # torch's own deprecations
        program = torch.onnx.export(
            network,
            (example,),
            input_names=[takes],
            output_names=[gives],
            dynamic_shapes=({0: "count"},),
            opset_version=18,
            dynamo=True,
            optimize=fold,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with the exporting computer's paths
    return model


def write_onnx(network: DigitNet, description: Description, path: Path) -> None:
    example = torch.zeros((2, CROP_HEIGHT, CROP_WIDTH), dtype=torch.uint8)
    path.write_bytes(to_onnx(network, example, "crops", "logits").SerializeToString())
    describe(path, description)


def store_in_halves(path: Path) -> None:
    """Keep a model's large weights in 16 bits, which holds the file under a megabyte. It still computes in 32."""
    model = onnx.load_from_string(path.read_bytes())
    for tensor in model.graph.initializer:
        if len(tensor.dims) > 1:
            name = tensor.name
            tensor.CopyFrom(
                onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(tensor).astype(np.float16), f"{name}.half")
            )
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    path.write_bytes(model.SerializeToString())


def describe(path: Path, description: Description) -> None:
    """Replace the description in an ONNX file."""
    model = onnx.load_from_string(path.read_bytes())
    onnx.helper.set_model_props(model, {METADATA_KEY: description.model_dump_json()})
    path.write_bytes(model.SerializeToString())


def check_parity(network: DigitNet, path: Path, crops: Crops) -> float:
    """Return the largest difference between the logits of torch and ONNX Runtime; fail if it is more than rounding."""
    with torch.no_grad():
        expected = torch.cat([network(batch) for batch in torch.split(torch.from_numpy(crops), 256)]).numpy()
    difference = float(np.abs(OnnxRecognizer(path).logits(crops) - expected).max())
    if not difference <= MAX_LOGIT_DIFFERENCE:
        raise ModelError(f"ONNX Runtime disagrees with torch by {difference:.3g}, over {MAX_LOGIT_DIFFERENCE}")
    return difference


def fit_temperature(logits: Array, labels: Array) -> float:
    """Return the divisor of the logits that makes their probabilities fit the labels best."""
    outputs, truth = torch.from_numpy(logits), torch.from_numpy(labels)
    return float(min(np.geomspace(0.5, 3, 60), key=lambda divisor: float(cross_entropy(outputs / divisor, truth))))
