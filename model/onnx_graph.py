"""Turn a torch network into an ONNX graph. Only training and export import this."""

import logging
import warnings

import onnx
import torch
from torch import nn

from numbra.frontend.arrays import Array
from numbra.model.checkpoint import Frozen
from numbra.model.modules import torch_networks
from numbra.model.signatures import SIGNATURES

OPSET = 18


def freeze(name: str, module: nn.Module, inputs: Array) -> Frozen:
    """Return a module on the CPU as the graph of the network of that name, with torch's outputs for some inputs."""
    inputs = inputs.astype(SIGNATURES[name].dtype)
    outputs = torch_networks({name: module}).run(name, inputs)
    return Frozen(to_onnx(name, module).SerializeToString(), inputs, outputs)


def to_onnx(name: str, module: nn.Module, fold: bool = True) -> onnx.ModelProto:
    """Return the graph of a module, with the signature of that name. Unless they `fold`, weights keep their names."""
    signature = SIGNATURES[name]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # torch's own deprecations
        program = torch.onnx.export(
            module.eval(),
            (torch.from_numpy(signature.blank(3)),),
            input_names=[signature.takes],
            output_names=[signature.gives],
            dynamic_shapes=(dict.fromkeys(range(1 + signature.free_axes), torch.export.Dim.DYNAMIC),),
            opset_version=OPSET,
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
