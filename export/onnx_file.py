"""Write the network as ONNX, and prove that ONNX Runtime computes the same."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch.nn.functional import cross_entropy

from numbra.errors import ModelError
from numbra.frontend.arrays import Array, Crops
from numbra.frontend.crop import CROP_HEIGHT, CROP_WIDTH
from numbra.model.cnn import OnnxRecognizer
from numbra.model.description import METADATA_KEY, Description
from numbra.model.network import DigitNet

MAX_LOGIT_DIFFERENCE = 1e-3  # rounding gives about 1e-5


def write_onnx(network: DigitNet, description: Description, path: Path) -> None:
    example = torch.zeros((2, CROP_HEIGHT, CROP_WIDTH), dtype=torch.uint8)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # torch's own deprecations
        program = torch.onnx.export(
            network,
            (example,),
            input_names=["crops"],
            output_names=["logits"],
            dynamic_shapes=({0: "count"},),
            opset_version=18,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        del part.metadata_props[:]  # stack traces, with the exporting computer's paths
    path.write_bytes(model.SerializeToString())
    describe(path, description)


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
