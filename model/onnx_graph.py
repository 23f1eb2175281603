"""Turn a torch network into an ONNX graph. Only training and export import this."""

import logging
import warnings

import onnx
import torch
from torch import Tensor, nn


def to_onnx(
    network: nn.Module, example: Tensor, takes: str, gives: str, fold: bool = True, free: int = 1
) -> onnx.ModelProto:
    """Return a network's graph, with its first `free` axes of any size.

    Unless they are to `fold`, its weights keep their names.
    """
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # torch's own deprecations
        program = torch.onnx.export(
            network,
            (example,),
            input_names=[takes],
            output_names=[gives],
            dynamic_shapes=(dict.fromkeys(range(free), torch.export.Dim.DYNAMIC) if free > 1 else {0: "count"},),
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
