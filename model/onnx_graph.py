"""Turn a torch network into an ONNX graph. Only training and export import this."""

import logging
import warnings

import onnx
import torch
from torch import Tensor, nn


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
